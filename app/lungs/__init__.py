"""Watching a patient: from lung images to measures, trends and alarm conditions."""
