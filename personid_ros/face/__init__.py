"""Pixels in, face tracks and n-best lists out."""
