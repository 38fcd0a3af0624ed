"""Frames from anywhere: serial devices, recordings and other systems' files."""
