"""Phantoms, scenarios, data sets, and virtual devices that speak the wire protocol."""
