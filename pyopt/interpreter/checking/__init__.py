"""`--check-passes`: runs each function before and after a pass, and compares what it does."""
