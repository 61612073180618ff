"""What the ops of each dialect do. A module is imported when an op of its dialect first runs."""
