"""Which pass lowers which op."""

from pyopt.conversion.tosa_common.lowering import Lowerings

GENERIC, NAMED = Lowerings(), Lowerings()

lowers = GENERIC.register
lowers_to_named = NAMED.register
