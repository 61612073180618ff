"""The passes that turn tensors into buffers."""

from __future__ import annotations

from pyopt.dialects import func
from pyopt.ir import Operation
from pyopt.passes.base import InertOption, Option, Pass
from pyopt.transforms.bufferize.buffer_ops import lower_buffer_ops
from pyopt.transforms.bufferize.conventions import Conventions
from pyopt.transforms.bufferize.converter import Converter
from pyopt.transforms.bufferize.empty_tensors import eliminate_empty_tensors
from pyopt.transforms.bufferize.flow import rejoin_edges
from pyopt.transforms.bufferize.globals import lower_tensor_globals
from pyopt.transforms.bufferize.later_writes import refuse_later_writes
from pyopt.transforms.bufferize.models.functions import retype_function_values
from pyopt.transforms.bufferize.options import DYNAMIC_LAYOUT, INFERRED, LAYOUTS, WHOLE_PROGRAM, Options
from pyopt.transforms.bufferize.ownership import free_buffers
from pyopt.transforms.bufferize.preparation import prepare


def bufferize(root: Operation, options: Options) -> Converter:
    """Gives the converter, which knows the buffers that are yet to be freed."""
    edges = prepare(root)
    converter = Converter(options, Conventions(root))
    others = [op for op in root.walk() if (op is root or op.is_isolated) and not isinstance(op, func.FuncOp)]
    for op in (*converter.conventions.functions, *others):
        converter.run(op)
    if options.function_boundaries:
        retype_function_values(root, options)
    for region, blocks in edges.items():
        rejoin_edges(region, blocks)
    return converter


def one_shot_bufferize(root: Operation, options: Options) -> None:
    if root.is_symbol_table and "ml_program" in (options.dialects or ["ml_program"]):
        lower_tensor_globals(root)
    bufferize(root, options)


class OneShotBufferize(Pass, name="one-shot-bufferize"):
    """Turn tensors into memrefs, updating in place wherever that is safe. Frees nothing."""

    bufferize_function_boundaries = Option(False, "Change the arguments and results of functions too")
    function_boundary_type_conversion = Option(INFERRED, "The layout of memrefs in function types", LAYOUTS)
    unknown_type_conversion = Option(DYNAMIC_LAYOUT, "The layout of memrefs that unknown ops give", LAYOUTS)
    allow_unknown_ops = Option(False, "Leave the ops that cannot be bufferized on tensors")
    dialect_filter = Option((), "Bufferize only the ops of these dialects")
    copy_before_write = Option(False, "Copy a buffer before every write")
    no_analysis_func_filter = Option((), "Copy before every write in these functions")
    buffer_alignment = Option(64, "The alignment of new buffers, in bytes")
    allow_return_allocs_from_loops = InertOption(False, "a loop may always yield a new buffer", (False, True))
    check_parallel_regions = InertOption(True, "parallel regions are always checked")
    analysis_heuristic = InertOption("bottom-up", "ops are analyzed in order", ("bottom-up", "top-down"))

    def run(self, op: Operation) -> None:
        if self.buffer_alignment < 0 or self.buffer_alignment.bit_count() > 1:
            raise op.error("cannot be bufferized: buffer-alignment must be a power of two")
        options = Options(
            function_boundaries=self.bufferize_function_boundaries and op.is_symbol_table,
            function_layout=self.function_boundary_type_conversion,
            unknown_layout=self.unknown_type_conversion,
            allow_unknown_ops=self.allow_unknown_ops,
            copy_before_write=self.copy_before_write,
            unanalyzed_functions=self.no_analysis_func_filter,
            dialects=self.dialect_filter,
            alignment=self.buffer_alignment,
        )
        one_shot_bufferize(op, options)


class BufferizeProgram(Pass, name="bufferize-program"):
    """Turn every tensor into a memref, and free each new buffer after its last use."""

    def run(self, op: Operation) -> None:
        if not op.is_symbol_table:
            raise op.error("is not a module, and bufferize-program changes functions together with their calls")
        refuse_later_writes(op)
        eliminate_empty_tensors(op)
        converter = bufferize(op, WHOLE_PROGRAM)
        for function, results in converter.owned_results.items():
            free_buffers(function, converter.owned, results, carried_are_distinct=True)
        lower_buffer_ops(op)
