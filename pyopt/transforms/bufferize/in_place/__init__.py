"""The decisions of `-one-shot-bufferize`: which operands use their tensor's own buffer, and which get a copy.

They are MLIR's wherever those are safe. `graph` collects what the models say, `analysis` takes the operands one by one
and merges `alias_sets` unless that leads to one of the `conflicts`, and `copies` writes the outcome into the IR.
"""
