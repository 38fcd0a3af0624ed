"""The Sciospec EIT32 on its serial port. It has not been tried on hardware; docs/sciospec.md says more."""
