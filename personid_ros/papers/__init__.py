"""The two papers' published methods, which parameters can choose in place of the default."""
