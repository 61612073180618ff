"""`omp.declare_reduction`, and the op that ends its regions and those of loops."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.define import (
    STRING_ATTR,
    TYPE_ATTR,
    AnyRegion,
    Constraint,
    HasParent,
    IsolatedFromAbove,
    Operands,
    OptionalProperty,
    Property,
    Pure,
    Symbol,
    Terminator,
)
from pyopt.dialects.llvm import LLVMPointerType
from pyopt.ir import MemRefType, Region, Type

POINTER_LIKE = Constraint("pointer or memref", lambda type: isinstance(type, LLVMPointerType | MemRefType))


class YieldOp(Terminator, HasParent, Pure, name="omp.yield"):
    """Ends a trip of a loop, or gives the value of a reduction's region."""

    values = Operands()

    format = "(`(` $values^ `:` type($values) `)`)? attr-dict"
    parents = ("omp.atomic.update", "omp.declare_reduction", "omp.loop_nest", "omp.private")


class DeclareReductionOp(Symbol, IsolatedFromAbove, name="omp.declare_reduction"):
    """Says what each thread's copy of a variable starts from, and how two values are combined.

    The `atomic` region, if any, does the same as the combiner, on two addresses and in one step.
    """

    sym_visibility = OptionalProperty(STRING_ATTR).encoded_as("discardable")
    value_type = Property(TYPE_ATTR, key="type")
    byref_element_type = OptionalProperty(TYPE_ATTR)
    alloc = AnyRegion(max_blocks=1)
    initializer = AnyRegion()
    combiner = AnyRegion()
    atomic = AnyRegion()
    cleanup = AnyRegion()
    data_ptr_ptr = AnyRegion(max_blocks=1)

    format = """$sym_name `:` $value_type attr-dict-with-keyword (`alloc` $alloc^)? `init` $initializer
        `combiner` $combiner (`atomic` $atomic^)? (`cleanup` $cleanup^)? (`data_ptr_ptr` $data_ptr_ptr^)?"""

    def verify_regions(self) -> None:
        type = self.value_type
        self._verify_arguments("init", self.initializer, [type] * (2 if self.alloc.blocks else 1))
        self._verify_arguments("combiner", self.combiner, [type, type])
        if self.cleanup.blocks:
            self._verify_arguments("cleanup", self.cleanup, [type])
        if self.atomic.blocks:
            types = self.atomic.entry.arg_types
            if len(types) != 2 or types[0] is not types[1] or not POINTER_LIKE.test(types[0]):
                raise self.error("expects its atomic region to take two pointers or memrefs of one type")
        for name, region in (("alloc", self.alloc), ("init", self.initializer), ("combiner", self.combiner)):
            if any(isinstance(block.last, YieldOp) and block.last.operand_types != [type] for block in region.blocks):
                raise self.error(f"expects its {name} region to yield one value of type '{type}'")

    def _verify_arguments(self, name: str, region: Region, types: Sequence[Type]) -> None:
        if not region.blocks or region.entry.arg_types != types:
            raise self.error(f"expects its {name} region to take ({', '.join(map(str, types))})")
