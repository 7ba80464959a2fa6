"""Fuses lists over time and across modalities, and chooses the speaker and the user."""
