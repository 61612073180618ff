"""The parser as an editor needs it: it records where things are, and goes on after an error."""
