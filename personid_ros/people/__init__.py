"""The store of known people, and how they get into it."""
