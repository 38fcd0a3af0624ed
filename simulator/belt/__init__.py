"""Chests, the way a belt is worn on them, and the virtual belt."""
