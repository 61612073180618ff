"""Passes on the functions of the func dialect."""
