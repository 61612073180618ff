"""Runs a function in the interpreter, which notices a use after free and a double free, and looks for leaks."""

from pyopt.interpreter import Machine, MemRef
from pyopt.interpreter.memory import CALLER, HEAP
from pyopt.interpreter.ops.memref.access import buffer_with
from pyopt.ir import Symbols, is_memref


class CountingMachine(Machine):
    def __init__(self):
        super().__init__()
        self.buffers = []

    def allocate(self, count, type, owner):
        self.buffers.append(super().allocate(count, type, owner))
        return self.buffers[-1]

    def live(self, owner):
        return [buffer for buffer in self.buffers if buffer.owner == owner and buffer.ended_by is None]


def run(module, arguments, name="main"):
    """Gives the results as lists, the number of leaks, and whether the results are on the heap, and distinct."""
    machine, function = CountingMachine(), Symbols().table(module)[name]
    machine.op = function
    data = [each.astype(object) if hasattr(each, "shape") else each for each in arguments]
    for at, type in enumerate(function.argument_types):
        if is_memref(type):
            data[at] = buffer_with(machine, type, data[at], CALLER)
    lent = machine.live(CALLER)
    results = machine.call(function, data)
    assert machine.live(CALLER) == lent, "an argument is freed"
    returned = [result.buffer for result in results if isinstance(result, MemRef)]
    values = [each.contents() if isinstance(each, MemRef) else each for each in results]
    leaks = len(set(machine.live(HEAP)) - set(returned))
    are_owned = all(buffer.owner == HEAP for buffer in returned)
    are_distinct = len(set(returned)) == len(returned)
    return [each.tolist() if hasattr(each, "shape") else each for each in values], leaks, are_owned, are_distinct
