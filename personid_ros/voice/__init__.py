"""Audio samples in, turns and n-best lists out."""
