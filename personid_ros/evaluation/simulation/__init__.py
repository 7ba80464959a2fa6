"""Visits staged from photos and recordings, and conversations composed of videos."""
