"""Confidence features, the logit, and fusion over time and across modalities."""
