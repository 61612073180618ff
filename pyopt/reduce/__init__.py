"""Shrinks IR and a command line for as long as the command fails in the same way. MLIR: mlir-reduce."""
