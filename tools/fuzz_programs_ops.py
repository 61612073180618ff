"""The statements that random programs are made of. Each function writes one, and whatever operands it lacks."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence

from fuzz_programs_vectors import VECTOR_STATEMENTS
from fuzz_programs_views import overlapping_views
from fuzz_programs_writer import (
    FLOATS,
    INDEX,
    MAX_ELEMENTS,
    Program,
    Type,
    Value,
    Writer,
    listed,
    spell_map,
    typed,
    width_of,
)

_INTEGER_OPS = (
    "addi addi subi subi muli muli andi ori xori maxsi minsi maxui minui shli shrsi shrui "
    "divsi divui remsi remui ceildivsi ceildivui floordivsi"
)
_BIT_OPS = "addi subi muli andi ori xori maxsi minsi maxui minui"
_FLOAT_OPS = "addf addf subf mulf mulf divf maximumf minimumf maxnumf minnumf"

# arith


def arithmetic(w: Writer, a: Value, b: Value | None = None) -> Value:
    type, is_float = a.type, a.type.element in FLOATS
    if b is None and w.chance(0.12):
        name = w.random.choice(("arith.negf", "math.absf", "math.floor") if is_float else ("math.absi", "math.ctpop"))
        return w.result(f"{name} {a} : {type}", type)
    if b is None and w.chance(0.15):
        return w.result(
            f"arith.select {w.exactly(type.of('i1'))}, {a}, {w.exactly(type)} : {type.of('i1')}, {type}", type
        )
    name = w.random.choice((_FLOAT_OPS if is_float else _BIT_OPS if type.element == "i1" else _INTEGER_OPS).split())
    b = b or w.exactly(type)
    if not is_float and ("div" in name or "rem" in name or "sh" in name):
        guard, number = ("andi", 7) if "sh" in name else ("ori", 1)
        b = w.op(f"arith.{guard} {b}, {w.cast(w.constant(type.shaped(type.shape), number), type)} : {type}", type)
    elif w.chance(0.5):
        a, b = b, a
    flags = (
        f" overflow<{w.random.choice(('nsw', 'nuw'))}>" if name in ("addi", "subi", "muli") and w.chance(0.1) else ""
    )
    return w.result(f"arith.{name} {a}, {b}{flags} : {type}", type)


def converted(w: Writer, value: Value, element: str) -> Value:
    source, target = value.type, value.type.of(element)
    if source == target:
        return value
    if source.element == "index":
        return converted(w, w.op(f"arith.index_cast {value} : index to i64", source.of("i64")), element)
    is_wider = width_of(element) > width_of(source.element)
    if source.element in FLOATS:
        names = ("extf" if is_wider else "truncf") if element in FLOATS else "fptosi"
    else:
        names = "sitofp sitofp uitofp" if element in FLOATS else "extsi extui" if is_wider else "trunci"
    return w.result(f"arith.{w.random.choice(names.split())} {value} : {source} to {target}", target)


def elementwise(w: Writer) -> None:
    value = w.any(w.random.choice(("scalar", "scalar", "vector", "tensor")))
    for _ in range(w.random.randint(1, 3)):
        w.used.add(value.name)
        value = (
            converted(w, value, w.random.choice((*w.elements, "i8", "i64"))) if w.chance(0.25) else arithmetic(w, value)
        )


# scf


def _carried(w: Writer) -> list[Value]:
    return [w.any(w.random.choice(("scalar", "tensor", "tensor", "vector"))) for _ in range(w.random.randint(1, 2))]


def _body(w: Writer, types: Sequence[Type], terminator: str = "scf.yield") -> None:
    if len(w.scopes) < 4:
        w.write(w.random.randint(0, 2))
    yielded = [w.exactly(type) for type in types]
    w.line(f"{terminator} {typed([arithmetic(w, each) if w.chance(0.3) else each for each in yielded])}")


def _assigned(arguments: Sequence[Value], values: Sequence[Value]) -> str:
    return listed([f"{argument} = {value}" for argument, value in zip(arguments, values)])


def counted_loop(w: Writer) -> None:
    inits, lower, step = _carried(w), w.random.randint(0, 1), w.random.choice((1, 1, 2))
    upper, types = w.random.choice((0, 1, 2, 3, w.sizes[0], w.sizes[1])), [each.type for each in inits]
    counter, arguments, results = w.fresh(INDEX, (0, upper - 1)), list(map(w.fresh, types)), list(map(w.fresh, types))
    bounds = f"{counter} = {w.number(lower)} to {w.number(upper)} step {w.number(step)}"
    head = f"{listed(results)} = scf.for {bounds} iter_args({_assigned(arguments, inits)}) -> ({listed(types)}) {{"
    with w.region(head, [counter, *arguments]):
        _body(w, types)
    w.offer(*results)


def conditional(w: Writer) -> None:
    types, condition = [each.type for each in _carried(w)], w.like(Type("scalar", "i1"))
    results = list(map(w.fresh, types))
    with w.region(f"{listed(results)} = scf.if {condition} -> ({listed(types)}) {{"):
        _body(w, types)
    with w.region("else {"):
        _body(w, types)
    w.offer(*results)


def switch(w: Writer) -> None:
    types = [each.type for each in _carried(w)]
    results = list(map(w.fresh, types))
    w.line(f"{listed(results)} = scf.index_switch {w.index(3)} -> {listed(types)}")
    for label in (f"case {w.random.randint(0, 2)}", "default"):
        with w.region(f"{label} {{"):
            _body(w, types)
    w.offer(*results)


def while_loop(w: Writer) -> None:
    inits, limit, one = [w.number(0), *_carried(w)], w.number(w.random.randint(0, 3)), w.constant(INDEX, 1)
    types = [each.type for each in inits]
    before, after, results = (list(map(w.fresh, types)) for _ in range(3))
    signature = f"({listed(types)}) -> ({listed(types)})"
    with w.region(f"{listed(results)} = scf.while ({_assigned(before, inits)}) : {signature} {{"):
        goes_on = w.op(f"arith.cmpi slt, {before[0]}, {limit} : index", Type("scalar", "i1"))
        w.line(f"scf.condition({goes_on}) {typed(before)}")
    with w.region(f"do {{ ^bb0({listed([f'{each}: {each.type}' for each in after])}):", after[1:]):
        w.write(1 if len(w.scopes) < 4 else 0)
        counter = w.op(f"arith.addi {after[0]}, {one} : index", INDEX)
        w.line(f"scf.yield {typed([counter, *map(w.exactly, types[1:])])}")
    w.offer(*results[1:])


def forall(w: Writer) -> None:
    whole = w.any("tensor")
    type, counter = whole.type, w.fresh(INDEX, (0, whole.type.shape[0] - 1))
    shared, result, row = w.fresh(type), w.fresh(type), type.shaped((1, *type.shape[1:]))
    box = f"[{listed([counter] + [0] * (type.rank - 1))}] [{listed(row.shape)}] [{listed([1] * type.rank)}]"
    trips = min(type.shape[0], w.random.randint(1, 4))
    with w.region(f"{result} = scf.forall ({counter}) in ({trips}) shared_outs({shared} = {whole}) -> ({type}) {{"):
        part = w.result(f"tensor.extract_slice {w.random.choice((shared, whole))}{box} : {type} to {row}", row)
        update = f"tensor.parallel_insert_slice {arithmetic(w, part)} into {shared}{box} : {row} into {type}"
        w.line(f"scf.forall.in_parallel {{ {update} }}")
    w.offer(result)


# tensor and memref


def _box(w: Writer, type: Type, is_static: bool = True) -> tuple[str, Type]:
    """A slice as ops write it, and its type. Unless it `is_static`, its offsets and strides are operands."""
    offsets, sizes, strides, shape, dynamic = list[object](), list[object](), list[object](), list[int](), set[int]()
    for limit in type.shape:
        size = w.random.choice([size for size in (*w.sizes, 1, limit) if size <= limit])
        stride = 2 if 2 * size - 1 <= limit and w.chance(0.25) else 1
        room = limit - (size - 1) * stride
        offsets.append(w.random.randrange(room) if is_static and w.chance(0.6) else w.index(room))
        strides.append(stride if is_static else w.number(stride))
        sizes.append(w.number(size) if w.chance(w.dynamic_share) else size)
        if isinstance(sizes[-1], Value):
            dynamic.add(len(shape))
        elif size == 1 and is_static and (shape or len(sizes) < type.rank) and w.chance(0.5):
            continue
        shape.append(size)
    part = Type(type.kind, type.element, tuple(shape), frozenset(dynamic), not is_static)
    return f"[{listed(offsets)}] [{listed(sizes)}] [{listed(strides)}]", part


def read_element(w: Writer) -> None:
    source = w.tensor_or_memref()
    name = "tensor.extract" if source.type.kind == "tensor" else "memref.load"
    w.result(f"{name} {source}[{w.indices(source.type.shape)}] : {source.type}", source.type.scalar)


def write_element(w: Writer) -> None:
    target = w.tensor_or_memref()
    value, place = w.like(target.type.scalar), f"{target}[{w.indices(target.type.shape)}] : {target.type}"
    if target.type.kind == "tensor":
        w.result(f"tensor.insert {value} into {place}", target.type)
    else:
        w.line(f"memref.store {value}, {place}")


def extract_slice(w: Writer) -> None:
    whole = w.tensor_or_memref()
    box, type = _box(w, whole.type, whole.type.kind == "tensor")
    if type.kind == "memref":
        w.result(f"memref.subview {whole}{box} : {whole.type} to {type}", type, whole.memory)
        return
    part = w.result(f"tensor.extract_slice {whole}{box} : {whole.type} to {type}", type)
    if w.chance(0.4):
        w.used.add(part.name)
        w.result(f"tensor.insert_slice {arithmetic(w, part)} into {whole}{box} : {type} into {whole.type}", whole.type)


def insert_slice(w: Writer) -> None:
    whole = w.any("tensor")
    box, type = _box(w, whole.type)
    w.result(f"tensor.insert_slice {w.exactly(type)} into {whole}{box} : {type} into {whole.type}", whole.type)


def pad(w: Writer) -> None:
    source = w.any("tensor", w.random.randint(1, 2))
    low, high = ([w.random.choice((0, 0, 1, 2)) for _ in source.type.shape] for _ in range(2))
    type, value = (
        source.type._replace(shape=tuple(map(sum, zip(low, source.type.shape, high)))),
        w.like(source.type.scalar),
    )
    body = f"^bb0({listed([f'{w.fresh(INDEX)}: index' for _ in low])}): tensor.yield {value} : {value.type}"
    w.result(
        f"tensor.pad {source} low[{listed(low)}] high[{listed(high)}] {{ {body} }} : {source.type} to {type}", type
    )


def concat(w: Writer) -> None:
    first = w.any("tensor")
    second, dim = w.exactly(first.type), w.random.randrange(first.type.rank)
    if math.prod(first.type.shape) <= MAX_ELEMENTS // 2:
        type = first.type._replace(shape=tuple(size << (at == dim) for at, size in enumerate(first.type.shape)))
        w.result(f"tensor.concat dim({dim}) {first}, {second} : ({first.type}, {second.type}) -> {type}", type)


def reshape(w: Writer) -> None:
    source = w.any("tensor")
    shape, dynamic = source.type.shape, source.type.dynamic
    collapses = len(shape) > 2 or (len(shape) == 2 and w.chance(0.6))
    dim = w.random.randrange(len(shape) - collapses)
    groups = (
        [[at] for at in range(dim)] + [[dim, dim + 1]] + [[at] for at in range(dim + 2, len(shape) + 1 - collapses)]
    )
    if collapses:
        sizes = tuple(math.prod(shape[at] for at in group) for group in groups)
        unknown = frozenset(at for at, group in enumerate(groups) if dynamic & set(group))
        type = source.type._replace(shape=sizes, dynamic=unknown)
        w.result(f"tensor.collapse_shape {source} {groups} : {source.type} into {type}", type)
        return
    inner = w.random.choice([size for size in range(1, shape[dim] + 1) if shape[dim] % size == 0])
    sizes = (*shape[:dim], shape[dim] // inner, inner, *shape[dim + 1 :])
    type = source.type._replace(shape=sizes, dynamic=frozenset(at + (at > dim) for at in dynamic))
    output = listed([w.number(size) if at in type.dynamic else size for at, size in enumerate(sizes)])
    w.result(f"tensor.expand_shape {source} {groups} output_shape [{output}] : {source.type} into {type}", type)


def create_tensor(w: Writer) -> None:
    type = Type("tensor", w.element(), (w.random.choice(w.sizes[:2]),))
    if w.chance(0.3):
        w.result(f"tensor.splat {w.like(type.scalar)} : {type}", type)
    elif w.chance(0.4):
        w.result(f"tensor.from_elements {listed([w.like(type.scalar) for _ in range(type.shape[0])])} : {type}", type)
    else:
        result, counter = w.fresh(type), w.fresh(INDEX)
        with w.region(f"{result} = tensor.generate {{ ^bb0({counter}: index):", tail=f"}} : {type}"):
            w.line(f"tensor.yield {typed([arithmetic(w, converted(w, counter, type.element))])}")
        w.offer(result)


def copy(w: Writer) -> None:
    source = w.any("memref")
    if w.chance(0.5):
        target = w.like(source.type, [source])
    else:
        target = w.result(
            f"memref.alloc() : {source.type.shaped(source.type.shape)}", source.type.shaped(source.type.shape)
        )
    w.line(f"memref.copy {source}, {target} : {source.type} to {target.type}")


# linalg


def _output(w: Writer, type: Type, inputs: Sequence[Value], is_read: bool = True) -> Value:
    if type.kind == "memref" or w.chance(0.5):
        return w.like(type, () if w.overlaps else inputs)
    empty = w.empty(type)
    return (
        w.op(f"linalg.fill ins({typed([w.like(type.scalar)])}) outs({typed([empty])}) -> {type}", type)
        if is_read
        else empty
    )


def _structured(w: Writer, name: str, inputs: Sequence[Value], output: Value, tail: str | None = None) -> None:
    text = f"linalg.{name} ins({typed(inputs)}) outs({typed([output])})"
    if output.type.kind == "memref":
        w.line(f"{text} {tail or ''}")
    else:
        w.result(f"{text} {tail or f'-> {output.type}'}", output.type)


def _combiner(w: Writer, element: str) -> str:
    return w.random.choice(
        ("addf addf maximumf minnumf" if element in FLOATS else "addi addi muli maxsi minui xori").split()
    )


def generic(w: Writer) -> None:
    first = w.tensor_or_memref()
    shape, loops, element = first.type.shape, first.type.rank, first.type.element
    picks = [w.random.sample(range(loops), w.random.randint(0, loops) if w.chance(0.4) else loops) for _ in range(3)]
    *others, written = (sorted(pick) if w.chance(0.7) else pick for pick in picks[w.random.randint(0, 2) :])
    inputs = [first, *(w.like(first.type.shaped([shape[dim] for dim in dims])) for dims in others)]
    reduces = len(written) < loops
    is_read = reduces or w.chance(0.3)
    output = _output(w, first.type.shaped([shape[dim] for dim in written]), inputs, is_read)
    maps = listed([spell_map(loops, dims) for dims in (range(loops), *others, written)])
    iterators = listed(['"parallel"' if loop in written else '"reduction"' for loop in range(loops)])
    arguments, result = [w.fresh(first.type.scalar) for _ in range(len(inputs) + 1)], w.fresh(output.type)
    is_tensor = output.type.kind == "tensor"
    head = f"{f'{result} = ' * is_tensor}linalg.generic {{indexing_maps = [{maps}], iterator_types = [{iterators}]}}"
    parameters = listed([f"{each}: {element}" for each in arguments])
    head += f" ins({typed(inputs)}) outs({typed([output])}) {{ ^bb0({parameters}):"
    with w.region(head, arguments[:-1], f"}} -> {output.type}" if is_tensor else "}"):
        value = arguments[0]
        for other in arguments[1:-1]:
            value = arithmetic(w, value, other)
        if w.chance(0.2):
            counter = w.op(f"linalg.index {w.random.randrange(loops)} : index", INDEX)
            value = arithmetic(w, value, converted(w, counter, element))
        if w.chance(0.5):
            value = arithmetic(w, value)
        if is_read:
            value = w.op(f"arith.{_combiner(w, element)} {arguments[-1]}, {value} : {element}", value.type)
        w.line(f"linalg.yield {value} : {element}")
    w.offer(*[result] * is_tensor)


def contraction(w: Writer) -> None:
    a = w.tensor_or_memref(w.random.choice((1, 2, 2, 2, 2, 3)))
    (*outer, k), n = a.type.shape, w.random.choice(w.sizes)
    n = n if n * math.prod(a.type.shape) <= 20 * MAX_ELEMENTS else 3
    name, b, c = w.random.choice(
        {
            1: [("dot", [k], []), ("vecmat", [k, n], [n]), ("conv_1d", [min(k, 3)], [k - min(k, 3) + 1])],
            2: [("matmul", [k, n], [*outer, n])] * 3 + [("matvec", [k], outer)],
            3: [("batch_matmul", [*outer[:1], k, n], [*outer, n])],
        }[a.type.rank]
    )
    inputs = [a, w.like(a.type.shaped(b))]
    _structured(w, name, inputs, _output(w, a.type.shaped(c), inputs))


def rearrangement(w: Writer) -> None:
    source = w.tensor_or_memref()
    type, choice, dim = source.type, w.random.random(), w.random.randrange(source.type.rank)
    if choice < 0.35:
        order = w.random.sample(range(type.rank), type.rank)
        name, shape, tail = "transpose", [type.shape[at] for at in order], f"permutation = {order}"
    elif choice < 0.55 and type.rank < 3:
        name, shape, tail = "broadcast", [*type.shape[:dim], w.sizes[0], *type.shape[dim:]], f"dimensions = [{dim}]"
    else:
        name, tail = f"reduce {{ arith.{_combiner(w, type.element)} }}", f"dimensions = [{dim}]"
        shape = [*type.shape[:dim], *type.shape[dim + 1 :]]
    output = _output(w, type.shaped(shape), [source], name.startswith("reduce"))
    source, output = (w.cast(each, each.type._replace(dynamic=frozenset())) for each in (source, output))
    _structured(w, name, [source], output, tail)


def named_elementwise(w: Writer) -> None:
    first = w.tensor_or_memref()
    name = w.random.choice(("fill", "copy", "add", "mul") + ("sub", "max") * (first.type.element != "i1"))
    inputs = (
        [w.like(first.type.scalar)] if name == "fill" else [first] if name == "copy" else [first, w.like(first.type)]
    )
    _structured(w, name, inputs, first if name == "fill" else _output(w, first.type, inputs, False))


def accumulating_loop(w: Writer) -> None:
    """Updates one place in every trip, which is worth keeping in a register unless the rest of the body sees it."""
    target = w.any("memref")
    type = Type("vector", target.type.element, (min(target.type.shape[-1], w.random.choice((1, 2, 4))),))
    place, padding = f"{target}[{listed([w.constant(INDEX, 0)] * target.type.rank)}]", w.like(type.scalar)
    bounds = f"{w.fresh(INDEX)} = {w.number(0)} to {w.number(w.random.randint(1, 3))} step {w.number(1)}"
    with w.region(f"scf.for {bounds} {{"):
        value = w.op(f"vector.transfer_read {place}, {padding} {{in_bounds = [true]}} : {target.type}, {type}", type)
        w.write(1 if len(w.scopes) < 3 else 0)
        w.line(f"vector.transfer_write {arithmetic(w, value)}, {place} {{in_bounds = [true]}} : {type}, {target.type}")


def pack(w: Writer) -> None:
    source = w.any("tensor", 2)
    type, dim, tile, order = source.type, w.random.randrange(2), w.random.choice((1, 2, 4)), w.random.sample((0, 1), 2)
    outer = [-(-type.shape[at] // tile) if at == dim else type.shape[at] for at in order]
    packed = type._replace(shape=(*outer, tile), dynamic=frozenset(map(order.index, type.dynamic)))
    layout = f"outer_dims_perm = {order} inner_dims_pos = [{dim}] inner_tiles = [{tile}]"
    padding = f"padding_value({typed([w.like(type.scalar)])})" if type.shape[dim] % tile or w.chance(0.3) else ""
    value = w.result(f"linalg.pack {source} {padding} {layout} into {w.empty(packed)} : {type} -> {packed}", packed)
    if w.chance(0.5):
        value = arithmetic(w, value) if w.chance(0.5) else value
        w.result(f"linalg.unpack {value} {layout} into {w.empty(type)} : {packed} -> {type}", type)


Statement = Callable[[Writer], None]

_CONTROL: list[Statement] = [counted_loop, counted_loop, conditional, conditional, switch, while_loop, forall]
_SHAPED: list[Statement] = [
    read_element,
    write_element,
    extract_slice,
    extract_slice,
    insert_slice,
    pad,
    concat,
    reshape,
]
_SHAPED += [create_tensor, copy]
_LINALG: list[Statement] = [generic, generic, generic, contraction, contraction, rearrangement, named_elementwise, pack]
_ON_VIEWS: list[Statement] = [generic, generic, contraction, rearrangement, named_elementwise, named_elementwise]
_ON_VIEWS += [overlapping_views, accumulating_loop, write_element]
_THEMES = [
    [elementwise],
    _SHAPED,
    _LINALG,
    VECTOR_STATEMENTS,
    _SHAPED + _LINALG,
    _SHAPED + _CONTROL,
    _SHAPED + VECTOR_STATEMENTS,
    _CONTROL + 2 * (_SHAPED + _LINALG + VECTOR_STATEMENTS),
    _ON_VIEWS,
]


def write_program(seed: int) -> Program:
    """A function whose statements follow one theme, so that they feed each other."""
    theme = _THEMES[seed % len(_THEMES)]
    writer = Writer(seed, [*theme, elementwise], overlaps=theme is _ON_VIEWS)
    if writer.overlaps:
        overlapping_views(writer)
    return writer.program(writer.random.randint(2, 4))
