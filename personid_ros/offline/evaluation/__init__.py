"""Scores every layer on staged visits or labelled bags."""
