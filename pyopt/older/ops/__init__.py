"""The older spellings of ops, a module for each group of dialects. `catalog.MODULES` says which."""
