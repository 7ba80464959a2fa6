"""Scores an embedding against the enrolled people, and turns scores into likelihood ratios."""
