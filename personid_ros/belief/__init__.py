"""Names, the belief network and encounters."""
