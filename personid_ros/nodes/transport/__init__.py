"""How values travel between nodes: messages, topics, services and network settings."""
