"""Memrefs that share memory with others, by routes that hide it more or less well."""

from __future__ import annotations

from collections.abc import Callable

from fuzz_programs_writer import INDEX, Type, Value, Writer, listed

Route = Callable[[Writer, Value, Value], Value]
"""Gives one of two memrefs of one type, under a new name."""

_CONDITION = Type("scalar", "i1")


def _selected(w: Writer, a: Value, b: Value) -> Value:
    return w.op(f"arith.select {w.like(_CONDITION)}, {a}, {b} : {a.type}", a.type, a.memory)


def _branched(w: Writer, a: Value, b: Value) -> Value:
    branches = f"{{ scf.yield {a} : {a.type} }} else {{ scf.yield {b} : {a.type} }}"
    return w.op(f"scf.if {w.like(_CONDITION)} -> {a.type} {branches}", a.type, a.memory)


def _swapped(w: Writer, a: Value, b: Value) -> Value:
    first, second, result, other = (w.fresh(a.type, root=a.memory) for _ in range(4))
    bounds = f"{w.fresh(INDEX)} = {w.number(0)} to {w.number(w.random.randint(0, 3))} step {w.number(1)}"
    types = listed([a.type] * 2)
    loop = f"scf.for {bounds} iter_args({first} = {a}, {second} = {b}) -> ({types})"
    w.line(f"{result}, {other} = {loop} {{ scf.yield {second}, {first} : {types} }}")
    return result


def _returned(w: Writer, a: Value, b: Value) -> Value:
    type, chosen = a.type, w.random.choice("ab")
    name = w.declare("func.func private", f"(%a: {type}, %b: {type}) -> {type} {{ return %{chosen} : {type} }}")
    return w.op(f"func.call {name}({a}, {b}) : ({type}, {type}) -> {type}", type, a.memory)


_ROUTES: list[Route] = [_selected, _branched, _swapped, _returned]


def window(w: Writer, whole: Value, shape: tuple[int, ...]) -> Value:
    """A view of that shape, somewhere in `whole`."""
    type = Type("memref", whole.type.element, shape, is_strided=True)

    def subview() -> Value:
        offsets = w.indices([limit - size + 1 for limit, size in zip(whole.type.shape, shape)])
        box = f"[{offsets}] [{listed(shape)}] [{listed([w.number(1)] * len(shape))}]"
        return w.op(f"memref.subview {whole}{box} : {whole.type} to {type}", type, whole.memory)

    return w.random.choice(_ROUTES)(w, subview(), subview()) if w.chance(0.75) else subview()


def overlapping_views(w: Writer) -> None:
    """Two or three windows on one memref, nearly as large as it is, for later ops to use together."""
    whole = w.any("memref", w.random.randint(1, 2))
    shape = tuple(max(size - w.random.randint(0, 2), 1) for size in whole.type.shape)
    if w.chance(0.3):
        shape = (min(shape),) * len(shape)
    wholes = [whole] * w.random.randint(2, 3)
    if len(w.scopes) == 1 and w.chance(0.25):
        wholes = _in_a_global(w, whole, len(wholes))
    w.offer(*[window(w, each, shape) for each in wholes])


def _in_a_global(w: Writer, contents: Value, count: int) -> list[Value]:
    """Several names for a global that holds a copy. The first is returned, so what is written there is seen."""
    type = contents.type.shaped(contents.type.shape)
    name = w.declare('memref.global "private"', f" : {type} = uninitialized")
    first = w.result(f"memref.get_global {name} : {type}", type)
    w.line(f"memref.copy {contents}, {first} : {contents.type} to {type}")
    return [w.op(f"memref.get_global {name} : {type}", type, first.memory) for _ in range(count)]
