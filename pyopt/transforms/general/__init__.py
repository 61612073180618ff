"""Passes that know no dialect."""
