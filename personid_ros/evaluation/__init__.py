"""Measures the product on simulated or labelled recordings, and fits its coefficients."""
