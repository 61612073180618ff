"""The options of the `pyopt` command."""

from __future__ import annotations

from collections.abc import Iterable

from pyopt.cli.parameters import Arguments, Parameter, choice, flag
from pyopt.ir.dense import HEX_ABOVE, NEVER_HEX
from pyopt.syntax.printer import PrintOptions

DEFAULT_MARKER = "// -----"
_EMIT_KINDS = ("mlir", "llvm", "asm", "obj", "shared", "header")

READING = [
    flag("allow-unregistered-dialect", "Accept ops, types and attributes of unknown dialects."),
    flag("no-implicit-module", "Take the one top-level op as it is."),
    flag("no-older-syntax", "Refuse the syntax of earlier MLIR releases, instead of upgrading it."),
    flag("no-older-syntax-warning", "Upgrade older syntax without a warning."),
    Parameter(
        "--split-input-file",
        "[=MARKER]",
        "Treat the pieces between '// -----' lines separately.",
        implied=DEFAULT_MARKER,
    ),
    Parameter("--output-split-marker", "MARKER", "What stands between the pieces' outputs.", default=DEFAULT_MARKER),
]

DIAGNOSTICS = [
    Parameter(
        "--verify-diagnostics",
        "[=only-expected]",
        "Check diagnostics against the expected-* comments.",
        choices=["all", "only-expected"],
        implied="all",
    ),
    flag("ignore-wording", "With --verify-diagnostics, compare only the line and severity of pyopt's own messages."),
    choice("mlir-diagnostic-verbosity-level", "remarks|warnings|errors", "Show no diagnostic that is milder."),
    flag("mlir-disable-diagnostic-notes", "Show diagnostics without their notes."),
    flag("mlir-print-op-on-diagnostic", "Show the op that a diagnostic is about in a note."),
]

TIMING = [
    flag("mlir-timing", "Report the time that each pass took."),
    choice("mlir-timing-display", "tree|list", "As the pipeline nests, or by name with the slowest first."),
    choice("mlir-output-format", "text|json", "The form of the timing report."),
]

PRINTING = [
    flag("mlir-print-op-generic", "Print every op in generic form."),
    flag("mlir-print-debuginfo", "Print locations."),
    flag("mlir-print-local-scope", "Print no aliases."),
    flag("mlir-print-unique-ssa-ids", "Never reuse a value's name."),
    Parameter("--mlir-elide-elementsattrs-if-larger", "N", "Leave out constants of more elements.", bounds=(0, None)),
    Parameter("--mlir-elide-resource-strings-if-larger", "N", "Leave out resources of longer text.", bounds=(0, None)),
    Parameter(
        "--mlir-print-elementsattrs-with-hex-if-larger",
        "N",
        "Print constants of more elements in hexadecimal; -1 for none.",
        bounds=(NEVER_HEX, None),
        default=HEX_ABOVE,
    ),
    flag("mlir-pretty-debuginfo", "Print locations in a shorter form, which cannot be read back."),
    flag("mlir-use-nameloc-as-prefix", "Name values after the names in their locations."),
    flag("mlir-print-skip-regions", "Print {...} for each region."),
    flag("mlir-print-value-users", "Say in comments which ops use each value."),
]

PARAMETERS = [
    Parameter("-o output", "FILE", "Write here. The file is replaced only on success.", default="-", single=True),
    Parameter("--pass-pipeline -p", "TEXT", "Passes with nesting: 'builtin.module(func.func(cse))'.", single=True),
    *READING,
    *DIAGNOSTICS,
    flag("match-upstream", "Turn off the ways in which pyopt differs from mlir-opt on purpose."),
    # Plugins
    Parameter("--load-dialect-plugin", "FILE.py", "Load ops, types and attributes from a Python file.", multiple=True),
    Parameter("--load-pass-plugin", "FILE.py", "Load passes from a Python file.", multiple=True),
    # Bytecode
    flag("emit-bytecode", "Write MLIR's binary format instead of text."),
    Parameter("--emit-bytecode-version", "N", "Write this version of it, from 0 to 6.", bounds=(0, 6), default=6),
    flag("elide-resource-data-from-bytecode", "Write the names of resources without their data."),
    # Compiling
    Parameter(
        "--emit",
        "|".join(_EMIT_KINDS),
        "Lower what is left, and write this.",
        choices=_EMIT_KINDS,
        default="mlir",
        single=True,
    ),
    flag("run", "Lower what is left, and call the entry function."),
    Parameter("-e --entry", "NAME", "The entry function.", default="main", single=True),
    Parameter(
        "--entry-point-result", "TYPE", "Accepted as mlir-runner has it; the function's type decides.", hidden=True
    ),
    Parameter("--shared-libs", "PATHS", "Libraries to load for --run, with commas between.", multiple=True),
    Parameter(
        "-O optimization",
        "LEVEL",
        "0 for plain loops, up to 3 (the default) for tuned code.",
        bounds=(0, 3),
        default=3,
    ),
    Parameter("--target", "TRIPLE", "The target to compile for; the host by default."),
    Parameter("--cpu", "NAME", "The processor to compile for."),
    Parameter("--features", "LIST", "Processor features, such as +avx2,-fma.", single=True),
    Parameter("--vscale", "N", "Fix scalable vectors at this scale on a target without them.", bounds=(1, 64)),
    Parameter("--threads", "N", "Spread outer parallel loops over this many threads.", bounds=(1, 1024), default=1),
    flag("exact-floats", "Neither reorder nor fuse float operations, so that results have the bits of -O0."),
    flag("runtime-checks", "Make compiled code stop at sizes that disagree, and at a failed allocation."),
    # Checking
    flag("interpret", "Call the entry function in the interpreter, which stops at undefined behaviour."),
    flag("check-passes", "Compare what each function computes before and after each pass."),
    Parameter("--check-trials", "N", "Try this many inputs for each function.", bounds=(1, None), default=48),
    Parameter("--check-seed", "N", "Draw other inputs.", bounds=(0, None), default=0),
    Parameter("--max-steps", "N", "End an interpreted call after this many steps.", bounds=(1, None)),
    *PRINTING,
    # Watching the passes
    Parameter("--mlir-print-ir-before", "PASSES", "Print the IR before these passes.", multiple=True),
    Parameter("--mlir-print-ir-after", "PASSES", "Print the IR after these passes.", multiple=True),
    flag("mlir-print-ir-before-all", "Print the IR before each pass."),
    flag("mlir-print-ir-after-all", "Print the IR after each pass."),
    flag("mlir-print-ir-after-change", "After a pass, print only if it changed the IR."),
    flag("mlir-print-ir-after-failure", "After a pass, print only if it failed."),
    flag("mlir-print-ir-module-scope", "Print the whole module, and not only the op that the pass runs on."),
    Parameter("--mlir-print-ir-tree-dir", "DIR", "Print the IR to files in this folder, one for each pass and op."),
    flag("trace-patterns", "List each fold and pattern that fires, with its op and place."),
    flag("explain-loops", "Say why an affine or scf pass leaves a loop alone: which accesses, how far apart."),
    Parameter(
        "--report", "FILE.html", "Write a page with the IR after each pass, the diff, op counts and time.", single=True
    ),
    *TIMING,
    flag("mlir-pass-statistics", "Report the counts that passes keep, such as of the ops that -cse has replaced."),
    choice("mlir-pass-statistics-display", "pipeline|list", "As the pipeline nests, or added up by pass."),
    flag("dump-pass-pipeline", "Print the pipeline before running it."),
    flag(
        "verify-each", "Verify after each pass. That is the default, which -verify-each=false turns off.", default=True
    ),
    flag("verify-roundtrip", "Check that printing and reading the input again changes nothing."),
    flag("mlir-disable-threading", "Accepted as mlir-opt has it; passes always run on one thread."),
    # Reproducers
    Parameter(
        "--mlir-pass-pipeline-crash-reproducer", "FILE", "If a pass fails, write the input and the pipeline here."
    ),
    flag("mlir-pass-pipeline-local-reproducer", "Write only the pass that failed, with the IR that it got."),
    Parameter("--mlir-generate-reproducer", "FILE", "Write the result and the pipeline here."),
    flag("run-reproducer", "Run the pipeline that the input holds, before any passes given here."),
    # About pyopt
    flag("show-dialects", "List the dialects, and stop."),
    flag("list-passes", "List the passes and their options, and stop."),
    flag("print-grammar", "Print the whole grammar for Lark, and stop."),
]


def shared_parameters(attributes: str) -> list[Parameter]:
    """Those that another command has too."""
    by_attribute = {each.attribute: each for each in PARAMETERS}
    return [by_attribute[name] for name in attributes.split()]


def comma_separated(lists: Iterable[str]) -> list[str]:
    return [item for text in lists for item in text.split(",") if item]


def print_options(arguments: Arguments) -> PrintOptions:
    return PrintOptions(
        generic=arguments.mlir_print_op_generic,
        locations=arguments.mlir_print_debuginfo,
        local_scope=arguments.mlir_print_local_scope,
        elide_above=arguments.mlir_elide_elementsattrs_if_larger,
        unique_names=arguments.mlir_print_unique_ssa_ids,
        hex_above=arguments.mlir_print_elementsattrs_with_hex_if_larger,
        longest_resource=arguments.mlir_elide_resource_strings_if_larger,
        pretty_locations=arguments.mlir_pretty_debuginfo,
        names_from_locations=arguments.mlir_use_nameloc_as_prefix,
        skip_regions=arguments.mlir_print_skip_regions,
        value_users=arguments.mlir_print_value_users,
    )
