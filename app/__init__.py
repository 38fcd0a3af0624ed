"""The pipeline, alarms, command line and window."""
