"""The finite-element core that every instrument shares."""
