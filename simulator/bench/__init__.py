"""Breast phantoms and the virtual ring scanner."""
