"""Turns branches between blocks into `scf.if`, `scf.index_switch` and `scf.while`, without copying any op.

The method is that of Bahmann, Reissmann, Jahre and Meyer, "Perfect Reconstructability of Control Flow from Demand
Dependence Graphs". `graph` gives each loop one way in and one way round, and each branch one point to meet at.
`lifting` then writes the ops.
"""
