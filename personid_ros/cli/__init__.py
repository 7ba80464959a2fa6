"""The `personid` command."""
