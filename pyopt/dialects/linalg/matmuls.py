"""The named contractions whose maps can be chosen."""

from __future__ import annotations

from collections.abc import Sequence
from typing import ClassVar

from pyopt.define import Enum, Property
from pyopt.define.layout import SEGMENTS
from pyopt.dialects.linalg.attributes import PARALLEL, REDUCTION, SIGNED, TypeFnAttr
from pyopt.dialects.linalg.bodies import multiply_add
from pyopt.dialects.linalg.contractions import match_product
from pyopt.dialects.linalg.generic import MAPS
from pyopt.dialects.linalg.named import NamedOp
from pyopt.dialects.linalg.scalars import ScalarBuilder
from pyopt.dialects.linalg.subscripts import Subscripts
from pyopt.ir import AffineMap, Value
from pyopt.syntax import Printer


class MappedContraction(NamedOp):
    """out += a * b, through maps that are projected permutations."""

    indexing_maps = Property(MAPS).encoded_as("optional")
    cast = Property(Enum(TypeFnAttr), default=SIGNED, stores_default=False)

    arity = 2

    @property
    def default_maps(self) -> Sequence[AffineMap] | None:
        return None

    def compute(self, scalars: ScalarBuilder, args: Sequence[Value]) -> Value:
        return multiply_add(scalars, args)

    def verify_form(self) -> None:
        super().verify_form()
        if len(self.indexing_maps) != 3:
            raise self.error(f"expects 3 indexing maps, but has {len(self.indexing_maps)}")
        if not all(map.is_projected_permutation for map in self.indexing_maps):
            raise self.error("expected indexing maps to be projected permutations")

    def verify_regions(self) -> None:
        if match_product(self.body) is None:
            raise self.error("expected add/mul op in the body")

    def print(self, printer: Printer) -> str:
        is_default = self.indexing_maps == self.default_maps
        maps = "" if is_default else f" indexing_maps = {printer.spell(self.attrs['indexing_maps'])}"
        return maps + self.spell_rest(printer, (SEGMENTS, "indexing_maps"))


class ContractOp(MappedContraction, name="linalg.contract"):
    """Adds to the output the product of the inputs, summed over the loops that the output's map leaves out."""

    indexing_maps = Property(MAPS)

    rule = "linalg_maps _linalg_named"

    @property
    def iterator_types(self) -> Sequence[str]:
        output = self.indexing_maps[-1]
        return [REDUCTION if loop in output.unused_dims else PARALLEL for loop in range(output.num_dims)]

    def verify_signature(self) -> None:
        lhs, rhs, output = (map.unused_dims for map in self.indexing_maps)
        if stray := output & (lhs | rhs):
            raise self.error(
                f"iteration space dim at index {min(stray)} is neither a contracting dim nor of parallel iteration type"
            )
        if not output:
            raise self.error("'indexing_maps' do not specify a contracting dimension")


class MatmulFamily(MappedContraction):
    """Has fixed loops. The maps may transpose or broadcast the inputs."""

    rule = "linalg_maps? _linalg_named"
    subscripts: ClassVar[Subscripts]
    layouts: ClassVar[tuple[str, str, str]]
    """All the subscripts that each operand may have."""

    @property
    def default_maps(self) -> Sequence[AffineMap]:
        return self.subscripts.maps()

    @property
    def iterator_types(self) -> Sequence[str]:
        return self.subscripts.iterators()

    def complete(self) -> None:
        self.attrs.setdefault("indexing_maps", MAPS.wrap(self.default_maps))
        super().complete()

    def verify_signature(self) -> None:
        if self.indexing_maps == self.default_maps:
            return
        loops = self.subscripts.loops
        for at, (map, layouts) in enumerate(zip(self.indexing_maps, self.layouts)):
            if layouts and (found := "".join(map.apply(loops))) not in layouts.split():
                raise self.error(
                    f"has loops ({', '.join(loops)}) and cannot index operand #{at} by '{found}': "
                    f"expected one of {', '.join(layouts.split())}"
                )


class MatmulOp(MatmulFamily, name="linalg.matmul"):
    """Adds a product of two matrices to the output."""

    subscripts = Subscripts("mnk", "mk,kn->mn")
    layouts = ("mk km k", "kn nk k", "")


class BatchMatmulOp(MatmulFamily, name="linalg.batch_matmul"):
    """Adds a product of two matrices to each matrix of the output."""

    subscripts = Subscripts("bmnk", "bmk,bkn->bmn")
    layouts = ("bmk bkm bk mk k", "bkn bnk bk kn k", "bmn")


class BatchReduceMatmulOp(MatmulFamily, name="linalg.batch_reduce_matmul"):
    """Adds all the products of a batch of matrix pairs to one matrix."""

    subscripts = Subscripts("bmnk", "bmk,bkn->mn")
    layouts = (*BatchMatmulOp.layouts[:2], "mn")
