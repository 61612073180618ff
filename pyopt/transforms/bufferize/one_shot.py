"""The passes that turn tensors into buffers."""

from __future__ import annotations

from collections.abc import Iterator

from pyopt.dialects import bufferization
from pyopt.ir import Operation
from pyopt.passes.base import Option, Pass, Statistic
from pyopt.transforms.bufferize.analysis import Analysis
from pyopt.transforms.bufferize.buffer_ops import lower_buffer_ops
from pyopt.transforms.bufferize.converter import Converter
from pyopt.transforms.bufferize.empty_tensors import eliminate_private_empty_tensors
from pyopt.transforms.bufferize.flow import rejoin_edges
from pyopt.transforms.bufferize.globals import lower_tensor_globals
from pyopt.transforms.bufferize.in_place.module import annotate_decisions, bufferize_in_place
from pyopt.transforms.bufferize.later_writes import refuse_later_writes
from pyopt.transforms.bufferize.models.functions import retype_function_values
from pyopt.transforms.bufferize.options import (
    BOTTOM_UP,
    DYNAMIC_LAYOUT,
    HEURISTICS,
    INFERRED,
    LAYOUTS,
    WHOLE_PROGRAM,
    Options,
)
from pyopt.transforms.bufferize.ownership import free_buffers
from pyopt.transforms.bufferize.preparation import erase_unreachable_tensors, prepare, prepare_unknown_ops


def one_shot_bufferize(root: Operation, options: Options) -> Converter:
    """Gives what did the work, for its counts."""
    if options.analysis_only:
        annotate_decisions(converter := Converter(root, options))
        return converter
    if root.is_symbol_table and options.allows("ml_program"):
        lower_tensor_globals(root)
    prepare_unknown_ops(root, options)
    erase_unreachable_tensors(root)
    converter = Converter(root, options)
    for op in converter.scopes:
        bufferize_in_place(op, converter)
    for seam in root.find(bufferization.ToTensorOp):
        if seam.is_unused:
            seam.erase()
    if options.function_boundaries and options.allows("func"):
        retype_function_values(root, converter.types)
    return converter


_CONTRADICTIONS = [
    ("copy-before-write", "test-analysis-only"),
    ("must-infer-memory-space", "use-encoding-for-memory-space"),
]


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
    must_infer_memory_space = Option(False, "Refuse a buffer whose memory space nothing states")
    use_encoding_for_memory_space = Option(False, "Take a tensor's encoding for the memory space of its buffer")
    allow_return_allocs_from_loops = Option(
        True, "Let a loop yield another buffer than it got. Off with --match-upstream"
    )
    check_parallel_regions = Option(True, "Give each thread of a parallel loop its own copy of a buffer that it writes")
    analysis_heuristic = Option(BOTTOM_UP, "The order in which ops get to work in place", HEURISTICS)
    analysis_fuzzer_seed = Option(0, "Decides the order of the heuristic 'fuzzer'", least=0)
    test_analysis_only = Option(False, "Only write on each op which operands would be in place")
    dump_alias_sets = Option(False, "With test-analysis-only, also write which tensors may share a buffer")
    print_conflicts = Option(False, "With test-analysis-only, also mark the ops that force each copy")

    allocations = Statistic("num-buffer-alloc", "Buffers allocated")
    in_place = Statistic("num-tensor-in-place", "Tensor operands that are used in place")
    out_of_place = Statistic("num-tensor-out-of-place", "Tensor operands that are copied first")

    def run(self, op: Operation) -> None:
        if fault := next(self._faults(), None):
            raise op.error(f"cannot be bufferized: {fault}")
        converter = one_shot_bufferize(op, self._options(op))
        self.allocations.add(self, converter.allocations)
        self.in_place.add(self, converter.decisions[True])
        self.out_of_place.add(self, converter.decisions[False])

    def _faults(self) -> Iterator[str]:
        given = {name for name, option in self.options.items() if getattr(self, option.name)}
        if self.buffer_alignment < 0 or self.buffer_alignment.bit_count() > 1:
            yield "buffer-alignment must be a power of two"
        for first, second in _CONTRADICTIONS:
            if {first, second} <= given:
                yield f"'{first}' and '{second}' rule each other out"
        for name in ("print-conflicts", "dump-alias-sets"):
            if name in given and not self.test_analysis_only:
                yield f"'{name}' works only together with 'test-analysis-only'"

    def _options(self, op: Operation) -> Options:
        is_given = "allow_return_allocs_from_loops" in self.values
        may_yield_allocs = self.allow_return_allocs_from_loops and (is_given or not self.settings.match_upstream)
        return Options(
            function_boundaries=self.bufferize_function_boundaries and op.is_symbol_table,
            function_layout=self.function_boundary_type_conversion,
            unknown_layout=self.unknown_type_conversion,
            allow_unknown_ops=self.allow_unknown_ops,
            copy_before_write=self.copy_before_write,
            unanalyzed_functions=self.no_analysis_func_filter,
            dialects=self.dialect_filter,
            alignment=self.buffer_alignment,
            must_infer_space=self.must_infer_memory_space,
            encoding_is_space=self.use_encoding_for_memory_space,
            loops_may_yield_allocs=may_yield_allocs,
            check_parallel_regions=self.check_parallel_regions,
            heuristic=self.analysis_heuristic,
            seed=self.analysis_fuzzer_seed,
            analysis_only=self.test_analysis_only,
            dump_alias_sets=self.dump_alias_sets,
            print_conflicts=self.print_conflicts,
        )


class BufferizeProgram(Pass, name="bufferize-program"):
    """Turn every tensor into a memref, and free each new buffer after its last use."""

    def run(self, op: Operation) -> None:
        if not op.is_symbol_table:
            raise op.error("is not a module, and bufferize-program changes functions together with their calls")
        refuse_later_writes(op)
        eliminate_private_empty_tensors(op)
        edges, converter = prepare(op), Converter(op, WHOLE_PROGRAM)
        for scope in converter.scopes:
            converter.plan = Analysis(scope, converter.conventions, converter.is_known).run()
            converter.run(scope)
        retype_function_values(op, converter.types)
        for region, blocks in edges.items():
            rejoin_edges(region, blocks)
        for function, results in converter.owned_results.items():
            free_buffers(function, converter.owned, results, carried_are_distinct=True)
        lower_buffer_ops(op)
