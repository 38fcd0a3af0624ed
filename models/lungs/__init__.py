"""Breaths and measures of ventilation, from past samples only."""
