"""The breast view."""
