"""The older spellings of ops, a module for each dialect. Ops that had no prefix were in `std`."""
