"""Seeded cases of one tosa op each, for every op at several types and shapes."""

import math
from dataclasses import replace
from random import Random

from conversion.tosa.tosa_text import Case, Tensor, is_float, is_unsigned, limits, signless

QI8, QU8 = "!quant.uniform<i8:f32, 0.5:3>", "!quant.uniform<u8:f32, 0.25:130>"
FLOATS = "f32", "f16", "bf16"
EDGES = math.nan, math.inf, -math.inf, 0.0, -0.0

REFUSED = "MLIR cannot lower it"
STARTS_FINITE = "MLIR starts from the largest finite number, not from an infinity or NaN"
READS_SIGNED = "MLIR reads unsigned integers as signed"
EXTRAPOLATES = "MLIR weighs integers wrongly before the first pixel"


class Generator:
    def __init__(self, seed):
        self.random = Random(seed)

    def shape(self, rank=None):
        return tuple(self.random.randint(1, 4) for _ in range(self.random.randint(0, 3) if rank is None else rank))

    def tensor(self, shape, element, low=None, high=None, edges=(), is_constant=False):
        """Floats are multiples of 1/4. Without bounds, integers reach the ends of their range."""
        random = self.random
        if is_float(element):
            low, high = (-4, 4) if low is None else (low, high)
            data = [random.randint(int(4 * low), int(4 * high)) / 4 for _ in range(math.prod(shape))]
        else:
            if low is None:
                low, high = edges = limits(element)
            data = [random.randint(low, high) for _ in range(math.prod(shape))]
        data = [random.choice(edges) if edges and random.random() < 0.3 else x for x in data]
        return Tensor(tuple(shape), element, data, is_constant)

    def zero_point(self, element, is_constant=True):
        stored = "u" * is_unsigned(element) + signless(element)
        number = self.random.randint(*limits(stored)) if stored in ("i8", "ui8") else 0
        return Tensor((1,), stored, [number], is_constant)

    def some_hidden(self, tensor):
        return tensor.hiding(*(dim for dim in range(len(tensor.shape)) if self.random.random() < 0.3))

    def elementwise(self, op, inputs, result=None, extra=(), fault=None, **attrs):
        """`inputs` are the arguments of `tensor` after the shape."""
        shape = self.shape()
        shapes = [[size if self.random.random() < 0.7 or len(inputs) == 1 else 1 for size in shape] for _ in inputs]
        operands = [self.some_hidden(self.tensor(own, *input)) for own, input in zip(shapes, inputs)]
        output = self.some_hidden(Tensor(tuple(map(max, zip(*shapes))), result or inputs[-1][0]))
        if op in ("table", "identity"):  # MLIR wants these types to tell the same.
            output.hidden = operands[0].hidden
        is_foreign = any(each.element[0] in "u!" for each in (*operands, output))
        return Case(op, [*operands, *extra], [output], attrs, fault or (REFUSED if is_foreign else None))

    def arithmetic(self):
        choice, make = self.random.choice, self.elementwise
        for op in ["abs", "ceil", "cos", "erf", "exp", "floor", "sigmoid", "sin", "tanh"]:
            yield from (make(op, [(element, -4, 4, EDGES)]) for element in ("f32", choice(("f16", "f64"))))
        for op in ["log", "reciprocal", "rsqrt"]:
            yield from (make(op, [(element, 0, 9)]) for element in ("f32", "f16"))
        yield from (make("pow", [(element, 0.5, 4), (element, -2, 2)]) for element in ("f32", "f16"))
        for op in ["add", "sub", "equal", "greater", "greater_equal", "maximum", "minimum"]:
            for element in (choice(FLOATS), choice(("i32", "i64")), choice(("ui8", QI8, QU8))):
                inputs = [(element, -1, 1, EDGES) if is_float(element) else (element,)] * 2
                yield make(op, inputs, "i1" if op[0] in "eg" else None)
        yield from (make(op, [("f32", -1, 1, EDGES)] * 2, nan_mode="IGNORE") for op in ("maximum", "minimum"))
        for op in ["abs", "bitwise_not", "clz", "identity"]:
            yield from (make(op, [(element,)]) for element in ("i32", choice(("i8", "i16", "ui8"))))
        for op in "and", "or", "xor":
            yield from (make(f"bitwise_{op}", [(element,)] * 2) for element in ("i8", "i32"))
            yield make(f"logical_{op}", [("i1",)] * 2)
        yield make("logical_not", [("i1",)])
        for element, last in ("i8", 7), ("i32", 31):
            inputs = [(element,), (element, 0, last, (0, last))]
            yield from (make(f"logical_{side}_shift", inputs) for side in ("left", "right"))
            yield from (make("arithmetic_right_shift", inputs, round=round) for round in (False, True))
        yield from (
            make("intdiv", [(element,), (element, *bounds)]) for element, bounds in [("i32", (-9, -2)), ("i64", (1, 9))]
        )
        yield from (make("select", [("i1",), (element,), (element,)]) for element in ("f32", "i8", "i1", QU8))
        for element, result, shift in [
            ("f32", "f32", 0),
            ("bf16", "bf16", 0),
            ("i8", "i32", 0),
            ("i32", "i32", 0),
            ("i32", "i32", 31),
        ]:
            for is_constant in True, False:
                case = make("mul", [(element,)] * 2, result, [Tensor((1,), "i8", [shift], is_constant)])
                yield case if is_constant or len(case.results[0].shape) == 1 else replace(case, mlir_fault=REFUSED)
        for element in "f32", "i8", "i16", "i32", QU8:
            zeros = [self.zero_point(element) for _ in range(2)]
            yield make("negate", [(element,)], extra=zeros)
        yield Case(
            "negate",
            [self.tensor((2, 3), "i8"), *(self.zero_point("i8", False) for _ in range(2))],
            [Tensor((2, 3), "i8")],
        )
        for element, low, high in [("f32", -1.5, 2.0), ("f16", 0.0, 6.0), ("i8", -100, 20), ("ui8", 3, 200)]:
            for mode in ("PROPAGATE", "IGNORE")[: 1 + is_float(element)]:
                input = (element, -4, 8, EDGES[:3]) if is_float(element) else (element,)
                bounds = {"min_val": f"{low} : {element}", "max_val": f"{high} : {element}"}
                yield make("clamp", [input], fault=READS_SIGNED if element == "ui8" else None, nan_mode=mode, **bounds)

    def conversions(self):
        integers, large = (
            ("i8", "i16", "i32", "i64"),
            (math.inf, -math.inf, 2.0**31, -(2.0**31), 32768.0, 127.5, 2.0**63),
        )
        pairs = [(a, b) for a in ("f32", "f16") for b in (*integers, "i1")]
        pairs += [("bf16", "i32"), ("f32", "f16"), ("f16", "f32"), ("f32", "bf16"), ("f64", "f32"), ("i1", "f32")]
        pairs += [
            ("i1", "i8"),
            ("i32", "i1"),
            ("i8", "i32"),
            ("i32", "i8"),
            ("i32", "f32"),
            ("i16", "f16"),
            ("i64", "f32"),
        ]
        pairs += [("f16", "bf16"), ("f32", "f8E4M3FN"), ("f8E5M2", "f16"), ("f8E4M3FN", "i8"), ("ui8", "f32")]
        pairs += [("ui8", "i32"), ("f32", "ui8"), ("f16", "ui16"), ("f32", "ui32")]
        for source, target in pairs:
            input = (source, -300, 300, () if "f8" in source else large) if is_float(source) else (source,)
            fault = READS_SIGNED if "ui" in source + target else REFUSED if "f8" in source + target else None
            yield self.elementwise(
                "cast", [input], target, fault=REFUSED if (source, target) == ("f16", "bf16") else fault
            )
        for source, entries, target in ("i8", 256, "i8"), ("i16", 513, "i32"), (QI8, 256, QI8):
            table = self.tensor((entries,), signless(source), is_constant=source != "i16")
            yield self.elementwise("table", [(source,)], target, [table])
        for source, target in [
            ("i8", "i8"),
            ("i32", "i8"),
            ("i8", "i32"),
            ("i16", "i16"),
            ("i48", "i16"),
            ("ui8", "i8"),
            ("i8", "ui8"),
            (QU8, QI8),
        ]:
            for per_channel in False, True:
                yield self.rescale(source, target, per_channel, is_constant=self.random.random() < 0.7)
        for data in "f8E4M3FN", "f4E2M1FN", "!tosa.mxint8":
            size = {"block_size": "BLOCK_SIZE_32"}
            a, b = (
                [self.tensor((n, 2, 64), data, -1, 1), self.scales((n, 2, 2))] for n in (2, self.random.choice((1, 2)))
            )
            yield Case("cast_from_block_scaled", a, [Tensor((2, 2, 64), "f32")], size, REFUSED)
            yield Case("matmul_t_block_scaled", a + b, [Tensor((2, 2, 2), "f32")], size, REFUSED)
            results = [Tensor((1, 64), data), Tensor((1, 2), "f8E8M0FNU")]
            yield Case("cast_to_block_scaled", [self.tensor((1, 64), "f32", -448, 448)], results, size, REFUSED)

    def scales(self, shape):
        return Tensor(shape, "f8E8M0FNU", [2.0 ** self.random.randint(-3, 3) for _ in range(math.prod(shape))])

    def rescale(self, source, target, per_channel, is_constant):
        shape, scale32 = self.shape(2), source != "i48" and self.random.random() < 0.7
        count, bits = shape[-1:] if per_channel else (1,), 30 if scale32 else 14
        least = bits + max(int(signless(source)[1:]) - int(signless(target)[1:]), 0)
        operands = [
            self.tensor(shape, source).hiding(0),
            self.tensor(count, "i32" if scale32 else "i16", 2**bits, 2 ** (bits + 1) - 1, is_constant=is_constant),
            self.tensor(count, "i8", least, least + 3, is_constant=is_constant),
            *(self.zero_point(element, is_constant) for element in (source, target)),
        ]
        attrs = {"scale32": scale32, "per_channel": per_channel}
        attrs |= {"rounding_mode": self.random.choice(("SINGLE_ROUND", "DOUBLE_ROUND")[: 1 + scale32])}
        attrs |= {"input_unsigned": is_unsigned(source), "output_unsigned": is_unsigned(target)}
        fault = REFUSED if {source[0], target[0]} != {"i"} else None
        return Case("rescale", operands, [Tensor(shape, target).hiding(0)], attrs, fault)

    def reductions(self):
        kinds = [
            (op, element, ())
            for op in ("sum", "product", "max", "min", "argmax")
            for element in (self.random.choice(FLOATS), "i32")
        ]
        kinds += [(op, "ui8", ()) for op in ("max", "argmax")] + [("all", "i1", ()), ("any", "i1", ())]
        kinds += [(op, "f32", edges) for op in ("max", "min", "argmax") for edges in (EDGES[:1], EDGES[:3])]
        for op, element, edges in kinds:
            for mode in [{}, {"nan_mode": "IGNORE"}][: 1 + bool(edges)]:
                shape = self.shape(self.random.randint(1, 3))
                axis, input = (
                    self.random.randrange(len(shape)),
                    self.some_hidden(self.tensor(shape, element, edges=edges)),
                )
                fault = STARTS_FINITE if len(edges) > 1 else REFUSED if element == "ui8" else None
                if op == "argmax":
                    hidden = [dim - (dim > axis) for dim in input.hidden if dim != axis]
                    result = Tensor(shape[:axis] + shape[axis + 1 :], "i32").hiding(*hidden)
                else:
                    result = Tensor((*shape[:axis], 1, *shape[axis + 1 :]), element).hiding(*{*input.hidden} - {axis})
                yield Case(op if op == "argmax" else f"reduce_{op}", [input], [result], {"axis": axis, **mode}, fault)
        lowest = Tensor((3, 2), "f32", [-math.inf, -math.inf, math.nan, -math.inf, -math.inf, -3.4028234663852886e38])
        for mode in "PROPAGATE", "IGNORE":
            yield Case("reduce_max", [lowest], [Tensor((3, 1), "f32")], {"axis": 1, "nan_mode": mode}, STARTS_FINITE)
            yield Case("argmax", [lowest], [Tensor((3,), "i32")], {"axis": 1, "nan_mode": mode}, STARTS_FINITE)

    def layouts(self):
        random = self.random
        for element, is_dynamic in ("f32", False), ("i8", True), ("i1", False), (QU8, True):
            shape, first = self.shape(3), (0,) * is_dynamic
            x, axis = self.tensor(shape, element).hiding(*first), random.randrange(3)

            def case(op, operands, shape, hidden=first, element=element, **attrs):
                return Case(
                    op,
                    operands,
                    [Tensor(tuple(shape), element, hidden=hidden)],
                    attrs,
                    REFUSED if element == QU8 else None,
                )

            yield case("reverse", [x], shape, axis=axis)
            order = random.sample(range(3), 3)
            perms = f"array<i32: {str(order)[1:-1]}>"
            yield case("transpose", [x], [shape[dim] for dim in order], tuple(map(order.index, first)), perms=perms)
            for new in [shape[0], shape[1] * shape[2]], [shape[2], 1, shape[0] * shape[1]]:
                yield case("reshape", [x, [-1, *new[1:]] if is_dynamic else new], new)
            starts = [random.randrange(size) for size in shape]
            sizes = [random.randint(1, size - start) for size, start in zip(shape, starts)]
            yield case("slice", [x, starts, sizes], sizes, ())
            padding = [random.randint(0, 2) for _ in range(6)]
            padded = [size + sum(padding[2 * dim : 2 * dim + 2]) for dim, size in enumerate(shape)]
            yield case("pad", [x, padding, self.tensor((1,), element, is_constant=not is_dynamic)], padded)
            multiples = list(self.shape(3))
            yield case("tile", [x, multiples], [a * b for a, b in zip(shape, multiples)])
            more = [self.tensor([*shape[:axis], size, *shape[axis + 1 :]], element).hiding(*first) for size in (1, 2)]
            yield case("concat", [x, *more], [size + 3 * (dim == axis) for dim, size in enumerate(shape)], axis=axis)
            n, k, c = shape
            yield case("gather", [x, self.tensor((n, 5), "i32", 0, k - 1).hiding(*first)], (n, 5, c))
            rows = Tensor((n, k), "i32", [row for _ in range(n) for row in random.sample(range(k), k)], hidden=first)
            yield case("scatter", [x, rows, self.tensor(shape, element).hiding(*first)], shape)
        yield Case("reshape", [self.tensor((1, 1), "i32"), []], [Tensor((), "i32")])
        yield Case("reshape", [self.tensor((), "i32"), [1, 1]], [Tensor((1, 1), "i32")])

    def window(self, rank, is_dilated=True):
        """The sizes of the image, the window and the result, and the attributes."""
        random = self.random
        window, result = self.shape(rank), self.shape(rank)
        stride, dilation = ([random.randint(1, most) for _ in window] for most in (2, 1 + is_dilated))
        sizes, pad = [], []
        for taps, count, step, gap in zip(window, result, stride, dilation):
            size = (count - 1) * step + (taps - 1) * gap + 1
            for _ in range(2):
                pad.append(random.randint(0, min(taps, size) - 1))
                size -= pad[-1]
            sizes.append(size)
        return sizes, window, result, {"pad": pad, "stride": stride, **({"dilation": dilation} if is_dilated else {})}

    def products(self):
        types = [("f32", "f32", "f32", "f32"), ("f16", "f16", "f32", "f16"), ("i8", "i8", "i32", "i32")]
        types += [("i16", "i8", "i48", "i48"), (QU8, QI8, "i32", "i32")]
        for source, weights, acc, target in types:
            for op in "conv2d", "conv3d", "depthwise_conv2d", "transpose_conv2d", "matmul":
                n, c, f = self.shape(3)
                is_known = source != "i8" or self.random.random() < 0.7
                zeros = [
                    self.zero_point(source, is_known),
                    self.zero_point(source if op == "matmul" else weights, is_known),
                ]
                fault = None if is_known and source != QU8 and op != "transpose_conv2d" else REFUSED
                hidden = self.random.choice(((), (0,), (0, 1)))
                if op == "matmul":
                    a, b = self.tensor((n, 3, c), source).hiding(*hidden), self.tensor((n, c, f), source)
                    yield Case(op, [a, b, *zeros], [Tensor((n, 3, f), acc).hiding(*hidden)], {}, fault)
                    continue
                sizes, window, result, attrs = self.window(3 if op == "conv3d" else 2)
                if op == "transpose_conv2d":
                    stride = [self.random.randint(1, 3) for _ in window]
                    pad = [self.random.randint(-((taps - 1) // 2), 2) for taps in window for _ in range(2)]
                    result = [(sizes[d] - 1) * stride[d] + sum(pad[2 * d : 2 * d + 2]) + window[d] for d in range(2)]
                    attrs = {"out_pad": pad, "stride": stride}
                shape, channels = ((*window, c, f), c * f) if op == "depthwise_conv2d" else ((f, *window, c), f)
                weight = self.tensor(shape, weights, is_constant=self.random.random() < 0.5)
                bias = self.tensor((self.random.choice((1, channels)),), target, -99, 99)
                operands = [self.tensor((n, *sizes, c), source).hiding(*hidden), weight, bias, *zeros]
                yield Case(
                    op,
                    operands,
                    [Tensor((n, *result, channels), target).hiding(*hidden)],
                    attrs | {"acc_type": acc},
                    fault,
                )
        for hidden in (), (0, 1, 2):
            n, h, w = shape = self.random.randint(1, 2), self.random.choice((1, 4)), self.random.choice((2, 8))
            parts = [self.tensor(shape, "f32").hiding(*hidden) for _ in range(2)]
            yield Case("fft2d", parts, [Tensor(shape, "f32", hidden=hidden)] * 2, {"inverse": bool(hidden)})
            yield Case("rfft2d", parts[:1], [Tensor((n, h, w // 2 + 1), "f32", hidden=hidden)] * 2)

    def pooling(self):
        kinds = [("max", element, (), {}) for element in ("f32", "bf16", "i8", "i16", "ui8")]
        kinds += [("max", "f32", EDGES[:3], {"nan_mode": mode}) for mode in ("PROPAGATE", "IGNORE")]
        kinds += [
            ("avg", element, (), {"acc_type": "f32" if is_float(element) else "i32"})
            for element in ("f32", "f16", "i8", "i16", QU8)
        ]
        for op, element, edges, more in kinds:
            (n, c), (sizes, window, result, attrs) = self.shape(2), self.window(2, is_dilated=False)
            hidden = self.random.choice(((), (0,), (0, 1, 2, 3)))
            zeros = [self.zero_point(element) for _ in range(2 * (op == "avg"))]
            operands = [self.tensor((n, *sizes, c), element, edges=edges).hiding(*hidden), *zeros]
            fault = STARTS_FINITE if edges else REFUSED if element == QU8 or (op == "avg" and 1 in hidden) else None
            results = [Tensor((n, *result, c), element, hidden=hidden)]
            yield Case(f"{op}_pool2d", operands, results, {"kernel": list(window), **attrs, **more}, fault)

    def resizing(self):
        random = self.random
        for source, weighted in ("f32", "f32"), ("f16", "f16"), ("i8", "i32"), ("i16", "i48"):
            for mode in ("NEAREST_NEIGHBOR", "BILINEAR") * 2:
                shape, scale, offset, border, result = self.shape(4), [], [], [], []
                for size in shape[1:3]:
                    unit, step = random.randint(1, 6), random.randint(1, 3)
                    offset.append(random.randint(-unit, 0) if random.random() < 0.5 else 0)
                    result.append(((size - 1) * unit - offset[-1] + unit - 1) // step + 1)
                    border.append((result[-1] - 1) * step - (size - 1) * unit + offset[-1])
                    scale += unit, step
                hidden = random.choice(((), (), (0,), (1, 2)))
                is_extrapolated = mode == "BILINEAR" and source[0] == "i" and min(offset) < 0
                is_wide_pixel = (mode, weighted, shape[1:3]) == ("BILINEAR", "i48", (1, 1))
                fault = REFUSED if 1 in hidden or is_wide_pixel else EXTRAPOLATES if is_extrapolated else None
                output = Tensor(
                    (shape[0], *result, shape[3]), weighted if mode == "BILINEAR" else source, hidden=hidden
                )
                operands = [self.tensor(shape, source).hiding(*hidden), scale, offset, border]
                yield Case("resize", operands, [output], {"mode": mode}, fault)

    def whole_bodies(self):
        for shape, truth in ((), 0), ((), 1), ((1,), 1):
            condition, x, t = Tensor(shape, "i1", [truth]), self.tensor((3,), "f32"), "tensor<3xf32>"
            blocks = [
                f"{{ ^bb0(%x: {t}): %y = tosa.{op} %x : ({t}) -> {t} tosa.yield %y : {t} }}" for op in ("abs", "floor")
            ]
            body = f"%r0 = tosa.cond_if %v0 (%x = %v1) : {condition.type()} ({t}) -> {t} {' else '.join(blocks)}"
            yield Case(
                "cond_if", [condition, x], [Tensor((3,), "f32")], body=body, mlir_fault=REFUSED if shape else None
            )
        t = "tensor<i32>"
        body = f"""%r0 = tosa.while_loop (%x = %v0) : ({t}) -> {t} {{
            %go = tosa.greater %v1, %x : ({t}, {t}) -> tensor<i1> tosa.yield %go : tensor<i1>
          }} do {{ ^bb0(%x: {t}): %y = tosa.add %x, %x : ({t}, {t}) -> {t} tosa.yield %y : {t} }}"""
        for limit in 0, 1000:
            yield Case(
                "while_loop", [self.tensor((), "i32", 1, 9), Tensor((), "i32", [limit])], [Tensor((), "i32")], body=body
            )
        for element in "f32", "ui8":
            first, x = self.tensor((2,), element), self.tensor((2,), element)
            body = f"""%r0 = tosa.variable_read @v{element} : {x.type()}
              tosa.variable_write @v{element}, %v0 : {x.type()}
              %r1 = tosa.variable_read @v{element} : {x.type()}"""
            declared = f"tosa.variable @v{element} = {first.literal(element)}\n"
            yield Case("variable", [x], [Tensor((2,), element)] * 2, {}, REFUSED, body, declared)
        for rounding in "SINGLE_ROUND", "DOUBLE_ROUND":
            operands = [
                self.tensor((9,), "i32"),
                self.tensor((9,), "i32", 0, 2**31 - 1),
                self.tensor((9,), "i8", 31, 62),
            ]
            yield Case("apply_scale", operands, [Tensor((9,), "i32")], {"rounding_mode": rounding}, REFUSED)
        yield from self.shape_arithmetic()

    def shape_arithmetic(self):
        """Each computes the length of a slice from that of the input, which is 6."""
        s, constants = "!tosa.shape<1>", [[4], [0], Tensor((1,), "i32", [1], is_constant=True)]
        sizes = {"add": 10, "sub": 2, "mul": 24, "div_floor": 1, "div_ceil": 2, "mod": 2, "max": 6, "min": 4}
        texts = {op: f"tosa.{op}_shape %n, %v2 : ({s}, {s}) -> {s}" for op in sizes}
        sizes |= {"exp2": 64, "log2_floor": 2, "log2_ceil": 3, "slice": 6}
        texts = {op: f"tosa.{op}_shape %n : ({s}) -> {s}" for op in sizes} | texts
        texts["slice"] = f"tosa.slice_shape %both, %v4, %v4 : (!tosa.shape<2>, tensor<1xi32>, tensor<1xi32>) -> {s}"
        for op, size in sizes.items():
            x = self.tensor((6,), "i8").hiding(*self.random.choice(((), (0,))))
            body = f"""%n = tosa.dim %v0 {{axis = 0 : i32}} : ({x.type()}) -> {s}
              %both = tosa.concat_shape %v2, %n : ({s}, {s}) -> !tosa.shape<2>
              %size = {texts[op]}
              %r0 = tosa.slice %v1, %v3, %size : (tensor<64xi8>, {s}, {s}) -> tensor<?xi8>"""
            operands, result = [x, self.tensor((64,), "i8"), *constants], Tensor((size,), "i8", hidden=(0,))
            yield Case(f"{op}_shape", operands, [result], {}, REFUSED, body)


FAMILIES = ["arithmetic", "conversions", "reductions", "layouts", "products", "pooling", "resizing", "whole_bodies"]


def cases(family, seed=0):
    made = getattr(Generator(f"{family} {seed}"), family)()
    return [replace(case, name=f"{case.op}_{at}") for at, case in enumerate(made)]


def all_cases(seed=0):
    return [case for family in FAMILIES for case in cases(family, seed)]
