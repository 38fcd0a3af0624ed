"""Ringscope's own serial protocol; docs/wire-protocol.md specifies it."""
