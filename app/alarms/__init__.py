"""Alarm conditions, their limits, and the engine that raises them on frame time."""
