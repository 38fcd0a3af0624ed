"""The .ring format; docs/file-formats.md specifies it."""
