"""What every stage is built from: its protocols, its parameters and a few small helpers."""
