"""Tells a robot who it is talking to, from face, voice and dialogue."""
