"""Shortcuts that make large files quick to read and print. Parser and printer can be understood without them."""
