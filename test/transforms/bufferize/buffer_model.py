"""Runs small programs on NumPy arrays. Tensors are values; buffers are checked for every misuse of memory."""

import numpy as np

from pyopt.ir import DYNAMIC, DenseElements

GARBAGE = -77777


class Allocation:
    def __init__(self, is_writable=True):
        self.is_live, self.is_writable = True, is_writable


class Buffer:
    def __init__(self, array, allocation):
        self.array, self.allocation = array, allocation

    def read(self):
        assert self.allocation.is_live, "use after free"
        return self.array

    def write(self):
        assert self.allocation.is_writable, "write to an argument or a constant"
        return self.read()


def elements(value):
    return value.read() if isinstance(value, Buffer) else value


def as_array(attr):
    return np.array(attr.integers(), np.int32).reshape(attr.type.shape)


class Model:
    def __init__(self, module):
        self.symbols = {op.sym_name: op for op in module.body}
        self.allocations = []
        self.computed = []
        """What was computed from other elements, in order, so that a fault shows even if no result depends on it."""

    def call(self, name, arguments):
        return self.region(self.symbols[name].body, arguments, {})

    def region(self, region, arguments, values):
        block = region.entry
        while True:
            values.update(zip(block.args, arguments, strict=True))
            *ops, end = block
            for op in ops:
                results = self.op(op, [values[each] for each in op.operands], values)
                values.update(zip(op.results, results or (), strict=True))
            if not end.successors:
                return [values[each] for each in end.operands]
            way = int(end.name == "cf.cond_br" and not values[end.condition])
            block, arguments = end.successors[way], [values[each] for each in end.successor_operands(way)]

    def op(self, op, x, values):
        def view(array):
            return Buffer(array, x[0].allocation) if op.dialect == "memref" else array

        def box():
            lists = [[each if isinstance(each, int) else values[each] for each in items] for items in op.box]
            return tuple(slice(start, start + (size - 1) * step + 1, step) for start, size, step in zip(*lists))

        def update(dest, where, new):
            array = dest.write() if isinstance(dest, Buffer) else dest.copy()
            array[where] = new
            return [array] if op.results else []

        match op.name.split(".")[1]:
            case "constant":
                return [as_array(op.value) if isinstance(op.value, DenseElements) else op.value.value]
            case "get_global":
                return [Buffer(as_array(self.symbols[op.global_name].initial_value), Allocation(False))]
            case "addi" | "andi" | "ori" | "xori" | "remui" as name:
                a, b = map(int, x)
                return [{"addi": a + b, "andi": a & b, "ori": a | b, "xori": a ^ b, "remui": a % (b or 1)}[name]]
            case "cmpi":
                return [x[0] == x[1] if op.predicate == "eq" else x[0] < x[1]]
            case "select":
                return [x[1] if x[0] else x[2]]
            case "dim":
                return [getattr(x[0], "array", x[0]).shape[x[1]]]
            case "empty" | "alloc":
                sizes = iter(x)
                shape = [next(sizes) if size == DYNAMIC else size for size in op.result.type.shape]
                array = np.full(shape, GARBAGE, np.int32)
                if op.dialect == "tensor":
                    return [array]
                self.allocations.append(Allocation())
                return [Buffer(array, self.allocations[-1])]
            case "dealloc":
                assert x[0].allocation in self.allocations, "free of what was not allocated"
                assert x[0].allocation.is_live, "double free"
                x[0].allocation.is_live = False
            case "extract_aligned_pointer_as_index":
                return [id(x[0].allocation)]
            case "cast":
                return x
            case "extract" | "load":
                self.computed.append(int(elements(x[0])[tuple(x[1:])]))
                return self.computed[-1:]
            case "insert" | "store":
                return update(x[1], tuple(x[2:]), x[0])
            case "extract_slice" | "subview":
                part = getattr(x[0], "array", x[0])[box()]
                return [view(part.squeeze(tuple(op.dropped_dims)))]
            case "insert_slice":
                return update(x[1], box(), x[0].reshape(x[1][box()].shape))
            case "collapse_shape" | "expand_shape":
                array = getattr(x[0], "array", x[0])
                reshaped = array.reshape(op.result.type.shape)
                assert op.dialect == "tensor" or np.shares_memory(array, reshaped), "reshape of a view with gaps"
                return [view(reshaped)]
            case "copy" | "fill" | "add" | "transpose" | "matmul" as name:
                # One element at a time, so that an input that overlaps the output does harm.
                *inputs, dest = x
                out = dest.write() if isinstance(dest, Buffer) else dest.copy()
                a, b = elements(inputs[0]), elements(inputs[-1])
                compute = {
                    "copy": lambda at: a[at],
                    "fill": lambda at: a,
                    "add": lambda at: (int(a[at]) + int(b[at]) + 2**31) % 2**32 - 2**31,
                    "transpose": lambda at: a[at[::-1]],
                    "matmul": lambda at: np.append(a[at[0]] * b[:, at[1]], out[at]).sum(dtype=np.int32),
                }[name]
                for at in np.ndindex(out.shape):
                    out[at] = compute(at)
                if name not in ("copy", "fill"):
                    self.computed.append(out.tolist())
                return [out] if op.results else []
            case "call":
                return self.call(op.callee, x)
            case "if":
                region = op.regions[0 if x[0] else 1]
                return self.region(region, [], values) if region.blocks else []
            case "execute_region":
                return self.region(op.region, [], values)
            case "for":
                carried = x[3:]
                for trip in range(*x[:3]):
                    carried = self.region(op.regions[0], [trip, *carried], values)
                return carried
            case "while":
                while (passed := self.region(op.regions[0], x, values))[0]:
                    x = self.region(op.regions[1], passed[1:], values)
                return passed[1:]
            case _:
                raise NotImplementedError(op.name)
        return []
