"""Fits every layer's coefficients on staged visits."""
