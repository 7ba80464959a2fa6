"""Visits staged from folders of photos and recordings: stills are moved, never animated."""
