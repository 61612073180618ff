"""The `pyopt` command."""
