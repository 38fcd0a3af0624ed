"""How well the methods and alarms work, and how fast."""
