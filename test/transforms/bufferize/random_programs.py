"""Writes random programs that reuse, slice and pass around a few small tensors, or memrefs."""

import random
from itertools import count

WHOLE, HALF, TILE, ROW, FLAT = SHAPES = "4x4", "2x4", "2x2", "4", "8"
SLICES = {
    (WHOLE, HALF): ["[0, 0] [2, 4] [1, 1]", "[2, 0] [2, 4] [1, 1]", "[I, 0] [2, 4] [1, 1]", "[I, 0] [2, 4] [2, 1]"],
    (WHOLE, TILE): ["[0, 0] [2, 2] [1, 1]", "[2, 2] [2, 2] [1, 1]", "[1, I] [2, 2] [1, 1]"],
    (WHOLE, ROW): ["[I, 0] [1, 4] [1, 1]", "[0, I] [4, 1] [1, 1]", "[3, 0] [1, 4] [1, 1]"],
    (HALF, TILE): ["[0, 0] [2, 2] [1, 1]", "[0, 2] [2, 2] [1, 1]", "[0, I] [2, 2] [1, 1]"],
    (FLAT, ROW): ["[0] [4] [1]", "[I] [4] [2]", "[4] [4] [1]"],
}
RESHAPES = [(HALF, FLAT), (TILE, ROW)]


class Scope:
    """The values in reach: shaped ones by shape, indices that are 0 or 1, and numbers."""

    def __init__(self, shaped=(), indices=("%c0", "%c1", "%bit"), numbers=("%seven",), blanks=()):
        self.shaped, self.indices, self.numbers, self.blanks = map(list, (shaped, indices, numbers, blanks))

    def inner(self, shaped=()):
        return Scope([*self.shaped, *shaped], self.indices, self.numbers, self.blanks)


class Writer:
    """Every function takes a 4x4 argument first, and an index `%bit` and a trip count `%trips` last."""

    kind = "tensor"

    def __init__(self, seed):
        self.random, self.names, self.lines, self.callees = random.Random(seed), count(), [], []
        self.has_blocks = True

    def type(self, shape):
        return f"{self.kind}<{shape}xi32>"

    def types(self, values):
        return ", ".join(self.type(shape) for _, shape in values)

    def typed(self, values):
        return f"{', '.join(name for name, _ in values)} : {self.types(values)}"

    def parameters(self, values):
        return ", ".join(f"{name}: {self.type(shape)}" for name, shape in values)

    def fresh(self, shapes):
        return [(f"%v{next(self.names)}", shape) for shape in shapes]

    def emit(self, text):
        name = f"%v{next(self.names)}"
        self.lines.append(f"{name} = {text}")
        return name

    def pick(self, scope, shape):
        names = [name for name, has in scope.shaped if has == shape]
        if not names:
            scope.shaped.append((self.make(scope, shape), shape))
            return scope.shaped[-1][0]
        return self.random.choice(names[-2:] if self.random.random() < 0.7 else names)

    def picks(self, scope, shapes):
        return [(self.pick(scope, shape), shape) for shape in shapes]

    def some_shapes(self):
        return self.random.choices(SHAPES, (6, 2, 1, 1, 1), k=self.random.randint(1, 3))

    def make(self, scope, shape):
        whole = next((whole for whole, part in SLICES if part == shape), None)
        if whole and self.random.random() < 0.7:
            return self.slice(self.pick(scope, whole), whole, shape, self.box(scope, whole, shape))
        sizes = [int(size) for size in shape.split("x")]
        rows = [[self.random.randint(1, 9) for _ in range(sizes[-1])] for _ in range(sizes[0])]
        value = self.random.choice([3, rows if len(sizes) == 2 else rows[0]])
        return self.emit(f"arith.constant dense<{value}> : {self.type(shape)}")

    def box(self, scope, whole, part):
        return self.random.choice(SLICES[whole, part]).replace("I", self.random.choice(scope.indices))

    def slice(self, source, whole, part, box):
        return self.emit(f"tensor.extract_slice {source}{box} : {self.type(whole)} to {self.type(part)}")

    def position(self, scope, shape):
        return f"[{', '.join(self.random.choice(scope.indices) for _ in shape.split('x'))}]"

    def condition(self, scope):
        return self.emit(f"arith.cmpi eq, {', '.join(self.random.sample(scope.indices, 2))} : index")

    def statements(self, scope, depth):
        for _ in range(self.random.randint(0, 2 + 2 * depth)):
            choices = self.simple_statements() + [self.select] + [self.call] * bool(self.callees)
            if depth:
                choices += [self.for_loop, self.while_loop, self.conditional, self.nested_region]
                choices += [self.branches, self.jumping_loop] * self.has_blocks
            self.random.choice(choices)(scope, depth - 1)

    def simple_statements(self):
        return (
            [self.compute] * 3 + [self.update_slice] * 3 + [self.insert_slice, self.element, self.view, self.neighbours]
        )

    # Straight code

    def compute(self, scope, depth, shape=None, init=None):
        shape = shape or self.some_shapes()[0]
        type = self.type(shape)
        op = self.random.choice(["fill", "add", "add"] + ["transpose", "matmul"] * (shape in (WHOLE, TILE)))
        if init is None and op != "matmul" and self.random.random() < 0.4:
            blanks = [name for name, has in scope.blanks if has == shape]
            init = self.random.choice(blanks) if blanks else self.emit(f"tensor.empty() : {type}")
            scope.blanks.append((init, shape))
        init = init or self.pick(scope, shape)
        inputs = self.typed(self.picks(scope, [shape] * (1 if op == "transpose" else 2)))
        inputs = f"{self.random.choice(scope.numbers)} : i32" if op == "fill" else inputs
        end = "permutation = [1, 0]" if op == "transpose" else f"-> {type}"
        scope.shaped.append((self.emit(f"linalg.{op} ins({inputs}) outs({init} : {type}) {end}"), shape))

    def update_slice(self, scope, depth):
        whole, part = self.random.choice(list(SLICES))
        dest, box = self.pick(scope, whole), self.box(scope, whole, part)
        scope.shaped.append((self.slice(dest, whole, part, box), part))
        self.compute(scope, depth, part, self.random.choice([scope.shaped[-1][0]] * 3 + [None]))
        if depth >= 0:
            self.statements(scope, 0)
        self.insert_slice(scope, depth, (whole, part, dest, box))

    def neighbours(self, scope, depth):
        """Two slices of a new tensor, which may overlap. One is read after the other is updated."""
        whole, part = self.random.choice(list(SLICES))
        self.compute(scope, depth, whole)
        source, _ = scope.shaped.pop()
        updated, read = (self.slice(source, whole, part, self.box(scope, whole, part)) for _ in range(2))
        self.compute(scope, depth, part, updated)
        scope.shaped.append((read, part))
        self.compute(scope, depth, part)

    def insert_slice(self, scope, depth, target=None):
        whole, part = self.random.choice(list(SLICES))
        whole, part, dest, box = target or (whole, part, self.pick(scope, whole), self.box(scope, whole, part))
        types = f"{self.type(part)} into {self.type(whole)}"
        scope.shaped.append(
            (self.emit(f"tensor.insert_slice {self.pick(scope, part)} into {dest}{box} : {types}"), whole)
        )

    def element(self, scope, depth):
        (source, shape), (dest, other) = self.random.choices(scope.shaped, k=2)
        number = self.emit(f"tensor.extract {source}{self.position(scope, shape)} : {self.type(shape)}")
        scope.numbers.append(number)
        text = f"tensor.insert {number} into {dest}{self.position(scope, other)} : {self.type(other)}"
        scope.shaped.append((self.emit(text), other))

    def view(self, scope, depth):
        matrix, flat = self.random.choice(RESHAPES)
        way = self.random.randrange(4)
        if way == 0:
            text = f"collapse_shape {self.pick(scope, matrix)} [[0, 1]] : {self.type(matrix)} into {self.type(flat)}"
            scope.shaped.append((self.emit(f"tensor.{text}"), flat))
        elif way == 1:
            text = f"expand_shape {self.pick(scope, flat)} [[0, 1]] output_shape [{matrix.replace('x', ', ')}]"
            scope.shaped.append((self.emit(f"tensor.{text} : {self.type(flat)} into {self.type(matrix)}"), matrix))
        elif way == 2:
            vague = self.type(self.random.choice(["?x?", "*"]))
            cast = self.emit(f"tensor.cast {self.pick(scope, matrix)} : {self.type(matrix)} to {vague}")
            scope.shaped.append((self.emit(f"tensor.cast {cast} : {vague} to {self.type(matrix)}"), matrix))
        else:
            scope.shaped.append((self.make(scope, matrix), matrix))

    def select(self, scope, depth):
        shape = self.some_shapes()[0]
        choices = f"{self.pick(scope, shape)}, {self.pick(scope, shape)}"
        scope.shaped.append((self.emit(f"arith.select {self.condition(scope)}, {choices} : {self.type(shape)}"), shape))

    def call(self, scope, depth):
        name, inputs, outputs = self.random.choice(self.callees)
        arguments, results = self.picks(scope, inputs), self.fresh(outputs)
        operands = f"{', '.join(name for name, _ in arguments)}, {self.random.choice(scope.indices)}, %trips"
        type = f"({self.types(arguments)}, index, index) -> ({self.types(results)})"
        self.lines.append(f"{self.assign(results)} func.call @{name}({operands}) : {type}")
        scope.shaped += results

    # Control flow

    @staticmethod
    def assign(results):
        return f"{', '.join(name for name, _ in results)} ="

    def body(self, scope, depth, shapes, has_blocks=False):
        """Statements, and the values that they end with."""
        outer, self.has_blocks = self.has_blocks, has_blocks
        self.statements(scope, depth)
        self.has_blocks = outer
        return self.picks(scope, shapes)

    def in_trip(self, scope, arguments, trip):
        inner = scope.inner(arguments)
        inner.indices.append(self.emit(f"arith.remui {trip}, %c2 : index"))
        return inner

    def for_loop(self, scope, depth):
        shapes = self.some_shapes()
        inits, arguments, results = self.picks(scope, shapes), self.fresh(shapes), self.fresh(shapes)
        trip = f"%i{next(self.names)}"
        carried = ", ".join(f"{argument} = {init}" for (argument, _), (init, _) in zip(arguments, inits))
        head = f"scf.for {trip} = %c0 to %trips step %c1 iter_args({carried}) -> ({self.types(results)})"
        self.lines.append(f"{self.assign(results)} {head} {{")
        self.lines.append(f"scf.yield {self.typed(self.body(self.in_trip(scope, arguments, trip), depth, shapes))} }}")
        scope.shaped += results

    def while_loop(self, scope, depth):
        shapes = self.some_shapes()
        middle = self.random.choice([shapes, shapes[::-1], self.some_shapes()])
        inits, before, after, results = self.picks(scope, shapes), *map(self.fresh, (shapes, middle, middle))
        trip, passed, last = (f"%i{next(self.names)}" for _ in range(3))
        carried = ", ".join(f"{argument} = {init}" for (argument, _), (init, _) in zip(before, inits))
        type = f"(index, {self.types(inits)}) -> (index, {self.types(results)})"
        self.lines.append(f"{last}, {self.assign(results)} scf.while ({trip} = %c0, {carried}) : {type} {{")
        values = self.body(self.in_trip(scope, before, trip), depth, middle)
        goes_on = self.emit(f"arith.cmpi slt, {trip}, %trips : index")
        self.lines.append(f"scf.condition({goes_on}) {trip}, {self.typed(values).replace(':', ': index,')} }} do {{")
        self.lines.append(f"^bb0({passed}: index, {self.parameters(after)}):")
        values = self.body(self.in_trip(scope, after, passed), depth, shapes)
        following = self.emit(f"arith.addi {passed}, %c1 : index")
        self.lines.append(f"scf.yield {following}, {self.typed(values).replace(':', ': index,')} }}")
        scope.shaped += results

    def conditional(self, scope, depth):
        results = self.fresh(shapes := self.some_shapes())
        self.lines.append(f"{self.assign(results)} scf.if {self.condition(scope)} -> ({self.types(results)}) {{")
        for end in ("} else {", "}"):
            self.lines.append(f"scf.yield {self.typed(self.body(scope.inner(), depth, shapes))} {end}")
        scope.shaped += results

    def nested_region(self, scope, depth):
        results = self.fresh(shapes := self.some_shapes())
        self.lines.append(f"{self.assign(results)} scf.execute_region -> ({self.types(results)}) {{")
        self.ends(scope.inner(), depth, shapes, "scf.yield")
        self.lines.append("}")
        scope.shaped += results

    def ends(self, scope, depth, shapes, terminator):
        """The blocks of a region, which may be left in two places."""
        values = self.body(scope, depth, shapes, has_blocks=True)
        if self.random.random() < 0.2:
            early, late = (f"^b{next(self.names)}" for _ in range(2))
            self.lines += [f"cf.cond_br {self.condition(scope)}, {early}, {late}", f"{early}:"]
            self.lines += [f"{terminator} {self.typed(values)}", f"{late}:"]
            values = self.body(scope, 0, shapes)
        self.lines.append(f"{terminator} {self.typed(values)}")

    def branches(self, scope, depth):
        shapes = self.some_shapes()
        join, *arms = (f"^b{next(self.names)}" for _ in range(self.random.randint(2, 3)))
        edges = [f"{label}({self.typed(self.picks(scope, shapes))})" for label in [*arms, join][:2]]
        self.lines.append(f"cf.cond_br {self.condition(scope)}, {', '.join(edges)}")
        for arm in arms:
            self.lines.append(f"{arm}({self.parameters(arguments := self.fresh(shapes))}):")
            self.lines.append(f"cf.br {join}({self.typed(self.body(scope.inner(arguments), depth, shapes, True))})")
        self.lines.append(f"{join}({self.parameters(results := self.fresh(shapes))}):")
        scope.shaped += results

    def jumping_loop(self, scope, depth):
        shapes = self.some_shapes()
        head, done, trip = f"^b{next(self.names)}", f"^b{next(self.names)}", f"%i{next(self.names)}"
        self.lines.append(f"cf.br {head}(%c0, {self.typed(self.picks(scope, shapes)).replace(':', ': index,')})")
        self.lines.append(f"{head}({trip}: index, {self.parameters(arguments := self.fresh(shapes))}):")
        inner = self.in_trip(scope, arguments, trip)
        values = self.typed(self.body(inner, depth, shapes, True)).replace(":", ": index,")
        following = self.emit(f"arith.addi {trip}, %c1 : index")
        goes_on = self.emit(f"arith.cmpi slt, {following}, %trips : index")
        self.lines += [f"cf.cond_br {goes_on}, {head}({following}, {values}), {done}", f"{done}:"]
        scope.shaped = inner.shaped

    def function(self, name, inputs, depth, visibility=""):
        arguments, outputs = self.fresh(inputs), self.some_shapes()
        parameters = f"{self.parameters(arguments)}, %bit: index, %trips: index"
        self.lines.append(f"func.func {visibility} @{name}({parameters}) -> ({self.types(self.fresh(outputs))}) {{")
        self.lines += [f"%c{number} = arith.constant {number} : index" for number in range(3)]
        self.lines.append("%seven = arith.constant 7 : i32")
        scope = Scope(arguments)
        self.compute(scope, 0)
        self.ends(scope, depth, outputs, "return")
        self.lines.append("}")
        self.callees.append((name, inputs, outputs))

    def program(self):
        """`@main` takes two 4x4 arguments."""
        for number in range(self.random.randrange(3)):
            visibility = self.random.choice(["private", "private", ""])
            self.function(f"helper{number}", [WHOLE, *self.some_shapes()[1:]], 1, visibility)
        self.function("main", [WHOLE, WHOLE], 2)
        return "\n".join(self.lines)


class BufferWriter(Writer):
    """The same control flow, on memrefs that are allocated and never freed."""

    kind = "memref"

    def make(self, scope, shape):
        buffer = self.emit(f"memref.alloc() : {self.type(shape)}")
        self.lines.append(
            f"linalg.fill ins({self.random.choice(scope.numbers)} : i32) outs({buffer} : {self.type(shape)})"
        )
        return buffer

    def simple_statements(self):
        return [self.compute] * 4 + [self.view]

    def compute(self, scope, depth):
        (source, shape), other = self.random.choice(scope.shaped), self.some_shapes()[0]
        number = self.emit(f"memref.load {source}{self.position(scope, shape)} : {self.type(shape)}")
        scope.numbers.append(self.emit(f"arith.addi {number}, %seven : i32"))
        scope.shaped.append((self.make(scope, other), other))

    def view(self, scope, depth):
        matrix, flat = self.random.choice(RESHAPES)
        text = f"memref.collapse_shape {self.pick(scope, matrix)} [[0, 1]] : {self.type(matrix)} into {self.type(flat)}"
        scope.shaped.append((self.emit(text), flat))
