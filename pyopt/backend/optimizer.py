"""Runs LLVM's optimizer, and spares it what would take long and gain nothing."""

import re

import llvmlite.binding as llvm

from pyopt.backend.unit import TUNED

_MANY_BLOCKS = 600


def optimized(module: llvm.ModuleRef, machine: llvm.TargetMachine, level: int, vectorizes: bool) -> llvm.ModuleRef:
    tuning = llvm.create_pipeline_tuning_options(speed_level=level)
    tuning.loop_vectorization = tuning.slp_vectorization = vectorizes
    builder = llvm.create_pass_builder(machine, tuning)
    tuned = [function for function in module.functions if level and _has(function, TUNED)]
    for function in tuned:
        _tidy(function, builder)
        function.add_function_attribute("optnone")  # So the optimizer passes it by.
    if level:
        _keep_functions_small(module, builder)
    builder.getModulePassManager().run(module, builder)
    if not tuned:
        return module
    # The code generator would not do its best for `optnone`, and llvmlite cannot take an attribute off.
    text = re.sub(rf"\n(attributes #\d+ = .*) optnone(?= .*{TUNED})", r"\n\1", str(module))
    return llvm.parse_assembly(text)


def _tidy(function: llvm.ValueRef, builder: llvm.PassBuilder) -> None:
    """All that register tiles need. The whole optimizer takes ten times as long, and makes them no faster."""
    passes = llvm.create_new_function_pass_manager()
    passes.add_sroa_pass()
    passes.add_instruction_combine_pass()
    passes.add_simplify_cfg_pass()
    passes.add_loop_rotate_pass()
    passes.add_simplify_cfg_pass()
    passes.run(function, builder)


def _keep_functions_small(module: llvm.ModuleRef, builder: llvm.PassBuilder) -> None:
    """LLVM's time grows much faster than a function's size, and a whole model is one function of thousands of loops.

    Each loop nest becomes a function, and the equal ones, such as those of a repeated layer, are compiled once.
    """
    sizes = [_block_count(function) for function in module.functions if not _has(function, TUNED)]
    if sum(sizes) <= _MANY_BLOCKS:
        return
    if max(sizes) > _MANY_BLOCKS:
        passes = llvm.create_new_module_pass_manager()
        passes.add_sroa_pass()
        passes.add_instruction_combine_pass()  # So that a loop takes addresses and constants, not descriptors.
        passes.add_loop_simplify_pass()
        passes.add_loop_extract_pass()
        passes.add_merge_functions_pass()
        passes.run(module, builder)
    for function in module.functions:
        if _block_count(function) > 2 and not _has(function, "alwaysinline"):
            function.add_function_attribute("noinline")


def _block_count(function: llvm.ValueRef) -> int:
    return sum(1 for _ in function.blocks)


def _has(function: llvm.ValueRef, attribute: str) -> bool:
    return any(attribute.encode() in each for each in function.attributes)
