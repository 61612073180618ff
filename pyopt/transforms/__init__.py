"""Passes that stay within their dialects: the general ones, and then a package for each dialect."""
