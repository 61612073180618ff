"""Writes a function of one tosa op, and a program that calls such functions and prints their results."""

import math
import re
import struct
from dataclasses import dataclass, field, replace

from pyopt import parse_type


def is_float(element):
    return element[0] in "fb"


def is_unsigned(element):
    return element.startswith("ui") or "<u" in element


def signless(element):
    return element if is_float(element) else "i" + re.search(r"\d+", element)[0]


def limits(element):
    width = int(signless(element)[1:])
    least = 0 if is_unsigned(element) or width == 1 else -(2 ** (width - 1))
    return least, least + 2**width - 1


@dataclass
class Tensor:
    """A result has no data. `hidden` are the dimensions whose sizes the type leaves open."""

    shape: tuple
    element: str
    data: list = None
    is_constant: bool = False
    hidden: tuple = ()

    def type(self, element=None, is_static=False):
        sizes = ("?" if dim in self.hidden and not is_static else size for dim, size in enumerate(self.shape))
        return f"tensor<{''.join(f'{size}x' for size in sizes)}{element or self.element}>"

    def literal(self, element):
        if is_float(element):
            texts = [hex(parse_type(element).format.encode(x)) for x in self.data]
        else:
            texts = [str(bool(x)).lower() if element == "i1" else str(x) for x in self.data]
        for size in reversed(self.shape):
            texts = [f"[{', '.join(texts[at : at + size])}]" for at in range(0, len(texts), size)]
        return f"dense<{texts[0]}> : {self.type(element, is_static=True)}"

    def hiding(self, *dims):
        return replace(self, hidden=dims)


@dataclass
class Case:
    """An operand is a `Tensor`, or a list for a `!tosa.shape`. With a `body`, that is the text in place of the op."""

    op: str
    operands: list
    results: list
    attrs: dict = field(default_factory=dict)
    mlir_fault: str = None
    """Why MLIR's lowering is no reference for it."""
    body: str = None
    globals: str = ""
    name: str = "f"

    @property
    def arguments(self):
        return {f"%v{at}": x for at, x in enumerate(self.operands) if isinstance(x, Tensor) and not x.is_constant}

    def function(self, has_signless_edges=False):
        def edge(tensor):
            return tensor.type(signless(tensor.element) if has_signless_edges else None)

        def cast(new, old, source, target):
            lines.append(f"{new} = builtin.unrealized_conversion_cast {old} : {source} to {target}")
            return new

        lines, types, parameters = [], [], []
        for at, x in enumerate(self.operands):
            types.append(x.type() if isinstance(x, Tensor) else f"!tosa.shape<{len(x)}>")
            if not isinstance(x, Tensor):
                values = f"dense<{x or ''}> : tensor<{len(x)}xindex>"
                lines.append(f"%v{at} = tosa.const_shape {{values = {values}}} : () -> {types[-1]}")
            elif x.is_constant:
                values = x.literal("u" * is_unsigned(x.element) + signless(x.element))
                lines.append(f'%v{at} = "tosa.const"() <{{values = {values}}}> : () -> {types[-1]}')
            else:
                is_cast = edge(x) != x.type()
                parameters.append(f"%{'a' if is_cast else 'v'}{at}: {edge(x)}")
                if is_cast:
                    cast(f"%v{at}", f"%a{at}", edge(x), x.type())
        names = [f"%r{at}" for at in range(len(self.results))]
        attrs = ", ".join(f"{key} = {_spell(value)}" for key, value in self.attrs.items())
        operands = ", ".join(f"%v{at}" for at in range(len(types)))
        signature = f"({', '.join(types)}) -> ({', '.join(x.type() for x in self.results)})"
        lines.append(self.body or f"{', '.join(names)} = tosa.{self.op} {operands} {{{attrs}}} : {signature}")
        names = [n if edge(x) == x.type() else cast(f"{n}s", n, x.type(), edge(x)) for n, x in zip(names, self.results)]
        returned = ", ".join(map(edge, self.results))
        lines.append(f"return {', '.join(names)} : {returned}")
        head = f"{self.globals}func.func @{self.name}({', '.join(parameters)}) -> ({returned})"
        return head + " {\n  " + "\n  ".join(lines) + "\n}\n"


def _spell(value):
    if isinstance(value, list):
        return f"array<i64: {', '.join(map(str, value))}>"
    return str(value).lower() if isinstance(value, bool) else f"{value} : i32" if isinstance(value, int) else value


def _printer(rank, element):
    """Prints the sizes of a tensor, and then each element as an i64: a float's as the bits of an f64."""
    type = f"tensor<{'?x' * rank}{element}>"
    lines = [f"%c{dim} = arith.constant {dim} : index" for dim in range(max(rank, 2))]
    lines += [f"%n{dim} = tensor.dim %t, %c{dim} : {type}\nvector.print %n{dim} : index" for dim in range(rank)]
    lines += [f"scf.for %i{dim} = %c0 to %n{dim} step %c1 {{" for dim in range(rank)]
    lines.append(f"%x = tensor.extract %t[{', '.join(f'%i{dim}' for dim in range(rank))}] : {type}")
    wide, widen = ("f64", "extf") if is_float(element) else ("i64", "extui" if element == "i1" else "extsi")
    lines.append(f"%w = arith.{'bitcast' if element == wide else widen} %x : {element} to {wide}")
    lines.append(f"%bits = arith.bitcast %w : {wide} to i64\nvector.print %bits : i64" + "\n}" * rank)
    return f"func.func private @print{rank}{element}(%t: {type}) {{\n" + "\n".join(lines) + "\nreturn\n}\n"


def program(cases):
    lines, printers = [], {}

    def value(text):
        lines.append(f"%{len(lines)} = {text}")
        return f"%{len(lines) - 1}"

    for case in cases:
        arguments, types = [], []
        for x in case.arguments.values():
            element = signless(x.element)
            types.append(x.type(element))
            constant = value(f"arith.constant {x.literal(element)}")
            arguments.append(value(f"tensor.cast {constant} : {x.type(element, is_static=True)} to {types[-1]}"))
        returned = [x.type(signless(x.element)) for x in case.results]
        call = f"call @{case.name}({', '.join(arguments)}) : ({', '.join(types)}) -> ({', '.join(returned)})"
        lines.append(f"%{case.name}:{len(returned)} = {call}")
        for at, x in enumerate(case.results):
            rank, element = key = len(x.shape), signless(x.element)
            printers[key], type = _printer(*key), f"tensor<{'?x' * rank}{element}>"
            shown = value(f"tensor.cast %{case.name}#{at} : {returned[at]} to {type}")
            lines.append(f"call @print{rank}{element}({shown}) : ({type}) -> ()")
    functions = [case.function(has_signless_edges=True) for case in cases]
    return "".join([*functions, *printers.values()]) + "func.func @main() {\n" + "\n".join(lines) + "\nreturn\n}\n"


def read_results(cases, printed):
    """For each case by name, the numbers of each result."""
    words, found = map(int, printed.split()), {}
    for case in cases:
        for x in case.results:
            assert tuple(next(words) for _ in x.shape) == x.shape, case.function()
            bits = [next(words) for _ in range(math.prod(x.shape))]
            floats = struct.unpack(f"{len(bits)}d", struct.pack(f"{len(bits)}q", *bits))
            found.setdefault(case.name, []).append(list(floats) if is_float(x.element) else bits)
    return found
