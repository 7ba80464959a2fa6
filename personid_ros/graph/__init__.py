"""How the stages are wired together, and how they are run."""
