"""Connections to the running graph, for commands that are not nodes themselves."""
