"""The thorax view."""
