"""Calibration sessions, and the files that they make."""
