"""The language server. Only `server` and `answers` know the protocol; the rest works on offsets into a text."""
