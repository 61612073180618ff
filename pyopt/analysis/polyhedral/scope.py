"""The runs of each op in a block, and the elements that it touches in each.

A run is a point `[i0, i1, ...]`: the counters of the loops around the op, inside the block, the outermost first.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from pyopt.analysis.alias import ANY_MEMORY, OUTSIDE, AliasAnalysis, Memory
from pyopt.analysis.polyhedral.models import TOUCHES, VIEWS, Condition, Touch
from pyopt.analysis.polyhedral.solver import UndecidedError, dim_kind, has_unknowns, integer_set, point, relation
from pyopt.analysis.polyhedral.terms import Term, Terms, domain_of, is_fixed
from pyopt.define import RunsOneRegion, ViewLike
from pyopt.ir import (
    ALLOCATE,
    DYNAMIC,
    READ,
    WRITE,
    AffineMap,
    Block,
    MemRefType,
    Operation,
    StridedLayout,
    Value,
    is_memref,
)
from pyopt.ir.affine import Const

if TYPE_CHECKING:
    from islpy import Map, Set

MOST_LOOPS = 24
"""Around one op. isl's time grows quickly with the number of dimensions."""

PointsT = TypeVar("PointsT", "Set", "Map")


class Domain(NamedTuple):
    """When a block runs."""

    counters: tuple[Hashable, ...] = ()
    """Each is a value, or the op that repeats the block in some way of its own."""
    constraints: tuple[str, ...] = ()
    is_exact: bool = True
    """If not, it may run at fewer points."""

    @property
    def depth(self) -> int:
        return len(self.counters)

    def points(self) -> Set:
        return integer_set(point("i", self.depth), *self.constraints)


class Access(NamedTuple):
    """One thing that an op does to memory. MLIR: MemRefAccess."""

    op: Operation
    kind: str
    """`READ` or `WRITE`."""
    memory: Memory
    """As far behind the views as subscripts can be followed."""
    domain: Domain
    element: tuple[str, ...] | None = None
    """The constraints on the subscripts `e0`, `e1`...; None if it may be any element."""
    rank: int = 0
    is_exact: bool = False
    """Whether each run touches all the elements described."""

    def elements(self) -> Map:
        """From runs to elements."""
        constraints = (*self.domain.constraints, *(self.element or ()))
        return relation(point("i", self.domain.depth), point("e", self.rank), *constraints)


class Scope:
    """One run of a block, or of another in its region.

    It remembers what it has seen, so make a new one after changing a loop or an index.
    """

    def __init__(self, block: Block, aliases: AliasAnalysis, follows_views: bool = True) -> None:
        self.follows_views = follows_views
        self.block, self.aliases, self.terms = block, aliases, Terms(block)
        self._domains: dict[Block, Domain] = {}

    def domain(self, block: Block) -> Domain:
        path: list[Block] = []
        while block not in self._domains and block.parent is not self.block.parent:
            path.append(block)
            assert block.parent_op is not None
            block = block.parent_op.block
        domain = self._domains.get(block, Domain())
        for inner in reversed(path):
            domain = self._domains[inner] = self._narrowed(domain, inner)
        return domain

    def _narrowed(self, outer: Domain, block: Block) -> Domain:
        described, op = domain_of(block), block.parent_op
        counters, constraints = list(outer.counters), list[str]()
        if isinstance(described, Condition):
            constraints = self.terms.condition(described)
        elif described is not None:
            for counting in described:
                constraints += self.terms.counting(self.terms.name_counter(counting.counter, len(counters)), counting)
                counters.append(counting.counter)
        elif not isinstance(op, RunsOneRegion) or any(len(region.blocks) > 1 for region in op.regions):
            counters.append(op)
        if len(counters) > MOST_LOOPS:
            raise UndecidedError
        is_exact = outer.is_exact and described is not None and not any(map(has_unknowns, constraints))
        return Domain(tuple(counters), (*outer.constraints, *constraints), is_exact)

    def forget(self, root: Operation) -> None:
        """For an op whose loops have changed."""
        for op in root.walk():
            blocks = [block for region in op.regions for block in region.blocks]
            self.terms.forget([*op.results, *(arg for block in blocks for arg in block.args)])
            for block in blocks:
                self._domains.pop(block, None)

    def assuming(self, points: PointsT) -> PointsT:
        """Only for those values of the parameters that can occur."""
        kind = dim_kind("param")
        facts = self.terms.facts([str(points.get_dim_name(kind, at)) for at in range(points.dim(kind))])
        return points.intersect_params(integer_set("", *facts)) if facts else points

    def is_empty(self, points: Set | Map) -> bool:
        return points.is_empty() or self.assuming(points).is_empty()  # type: ignore[type-var]

    def accesses(self, root: Operation) -> list[Access]:
        """Of an op and those inside it, in the order of the text."""
        return [access for op in root.walk() for access in self.own_accesses(op)]

    def own_accesses(self, op: Operation) -> list[Access]:
        if op.is_pure and not op.regions:
            return []
        describe = TOUCHES.find(type(op))
        touches = describe(op) if describe else None
        if touches is not None:
            return [self._access(op, touch) for touch in touches]
        return [
            self._access(op, Touch(kind, memory, None))
            if isinstance(memory, Value)
            else Access(op, kind, memory, self.domain(op.block))
            for kind, memory in _coarse_effects(op)
        ]

    def _access(self, op: Operation, touch: Touch) -> Access:
        domain, subscripts, lanes = self.domain(op.block), None, []
        is_exact = touch.is_certain and domain.is_exact
        if touch.subscripts is not None:
            subscripts = self.terms.results(touch.subscripts)
            is_exact = is_exact and not has_unknowns(str(subscripts))
            for dim, size in enumerate(touch.sizes, -len(touch.sizes)):
                if size != 1:
                    subscripts[dim] = f"({subscripts[dim]} + {(lane := self.terms.unknown())})"
                    lanes.append(f"0 <= {lane} < {size}")
        memref, subscripts = self._behind_views(touch.memref, subscripts)
        if (position := self._position(memref, subscripts)) is None:
            return Access(op, touch.kind, memref, domain)
        element = (*(f"e{at} = {term}" for at, term in enumerate(position)), *lanes)
        return Access(op, touch.kind, memref, domain, element, len(position), is_exact and subscripts is not None)

    def _behind_views(self, memref: Value, subscripts: list[Term] | None) -> tuple[Value, list[Term] | None]:
        """The same element, behind each view whose arithmetic is known and affine."""
        while self.follows_views and isinstance(view := memref.op, ViewLike):
            describe = VIEWS.find(type(view))
            formula = describe(view) if describe else None
            shifts = [self.terms.of(operand) for operand in formula[1]] if formula else []
            if formula and not has_unknowns(str(shifts)):
                subscripts = None if subscripts is None else self.terms.apply(formula[0], [*subscripts, *shifts])
            elif is_fixed(self.terms.of(memref)):
                break
            else:  # The view changes from trip to trip, so subscripts in it say nothing.
                subscripts = None
            memref = view.view_source
        return memref, subscripts

    def _position(self, memref: Value, subscripts: Sequence[Term] | None) -> list[Term] | None:
        """Numbers that tell the element from any other that the value refers to, in any trip."""
        type = memref.type
        if not isinstance(type, MemRefType):
            return None
        prefix: list[Term] = []
        if self.terms.is_inner(memref):
            if memref.op is not None and (ALLOCATE, memref) in (memref.op.effects() or ()):
                prefix = [f"i{at}" for at in range(self.domain(memref.op.block).depth)]  # A new buffer each time.
            elif not is_fixed(self.terms.of(memref)):
                return None
        if subscripts is None:
            if not prefix:
                return None
            subscripts = [self.terms.unknown() for _ in type.shape]
        layout = folding_layout(type)
        if layout is None:
            return [*prefix, *subscripts]
        if layout.num_symbols or not all(each.is_pure_affine for each in layout.results):
            return None
        return [*prefix, *self.terms.apply(layout, subscripts)]


def folding_layout(type: MemRefType) -> AffineMap | None:
    """The layout, if it may put two elements in one place. Strides that are not known are taken not to."""
    if not isinstance(layout := type.layout, StridedLayout):
        return layout if isinstance(layout, AffineMap) else None
    reach = 0
    for stride, size in sorted((abs(stride), size) for stride, size in zip(layout.strides, type.shape) if size != 1):
        if stride == abs(DYNAMIC):
            break
        if stride <= reach:
            dims = AffineMap.identity(type.rank)
            if DYNAMIC in layout.strides:
                return dims.shift_symbols(1)  # Which stands for what is not known.
            return dims.with_results([sum((dim * step for dim, step in zip(dims.results, layout.strides)), Const(0))])
        reach += stride * (1 if size == DYNAMIC else max(size - 1, 0))
    return None


def _coarse_effects(op: Operation) -> Iterator[tuple[str, Memory]]:
    """As in `AliasAnalysis.may_access`, an op of an unregistered dialect is taken to touch only its operands."""
    effects = op.effects()
    if effects is None:
        yield from ((WRITE, value) for value in dict.fromkeys(op.operands) if is_memref(value.type))
        if op.is_registered:
            yield WRITE, ANY_MEMORY
    for kind, value in effects or ():
        if kind != ALLOCATE:
            memory = OUTSIDE if value is None else value if is_memref(value.type) else ANY_MEMORY
            yield READ if kind == READ else WRITE, memory
