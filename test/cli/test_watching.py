"""The flags and passes that show IR, counts and times. Where MLIR is installed, they must show what mlir-opt does."""

import json
import re
import shutil
import subprocess
from pathlib import Path

import pytest

PROGRAM = """
module @outer {
  func.func @f(%a: i32 loc("alpha"), %u: i1) -> i32 {
    %one = arith.constant 1 : i32 loc(callsite("callee"("a.py":1:2) at "b.py":3:4))
    %same = arith.constant 1 : i32 loc(fused<"how">["n", "c.py":1:2 to :7])
    %unused = arith.constant dense<[1, 2, 3]> : tensor<3xi8> loc(unknown)
    %low, %high = arith.mulsi_extended %a, %same : i32 loc("0 pair")
    %r:2 = scf.for %i = %a to %low step %one iter_args(%p = %low, %q = %high) -> (i32, i32) : i32 {
      scf.yield %q, %p : i32, i32
    } loc(callsite("a.py":1:2 at "b.py":3:4))
    cf.cond_br %u, ^bb1(%r#0 : i32), ^bb1(%a : i32)
  ^bb1(%z: i32 loc("zed")):
    return %z : i32
  }
  func.func private @g() attributes {small = dense_resource<s> : tensor<1xi8>, big = dense_resource<b> : tensor<9xi8>}
  module { func.func @"../h/x"() { return } }
}
{-# dialect_resources: {builtin: {s: "0x0100000007", b: "0x01000000010203040506070809"}} #-}
"""
NESTED = "-pass-pipeline=builtin.module(func.func(cse),builtin.module(func.func(cse)),symbol-dce)"
needs_mlir = pytest.mark.skipif(not shutil.which("mlir-opt-22"), reason="needs MLIR 22")


def mlir_opt(*words):
    done = subprocess.run(["mlir-opt-22", "in.mlir", "-mlir-disable-threading", *words], capture_output=True, text=True)
    return done.returncode, done.stdout, done.stderr


def files_in(folder):
    return {str(path.relative_to(folder)): path.read_text() for path in Path(folder).rglob("*") if path.is_file()}


CASES = {
    "-mlir-print-value-users": "// %arg1 is used by %4",
    "-mlir-print-value-users -mlir-print-op-generic": "-> (i32, i32) // users: (%11), (unused)",
    "-mlir-print-skip-regions": "module @outer {...}",
    "-mlir-use-nameloc-as-prefix": "%_0_pair, %_0_pair_0 = arith.mulsi_extended %alpha, %n : i32",
    "-mlir-print-debuginfo -mlir-pretty-debuginfo": '<"how">[#loc',
    "-mlir-print-debuginfo -mlir-pretty-debuginfo -mlir-print-local-scope": '"callee"(a.py:1:2) at b.py:3:4\n',
    "-mlir-print-elementsattrs-with-hex-if-larger=2": 'dense<"0x010203">',
    "-mlir-elide-resource-strings-if-larger=14": 'builtin: {\n      s: "0x0100000007"\n    }',
    "-print-ir=label=here": "// -----// IR Dump here //----- //\nmodule @outer {",
    "-print-op-stats": "    arith.constant       , 3\n",
    "-print-op-stats=json": '  "func.func" : 3,\n',
    "-view-op-graph=print-control-flow-edges": "v9:res_arg0:s -> v14:arg_arg0:n[style = solid];",
    "-snapshot-op-locations=filename=shot.mlir -mlir-print-debuginfo -mlir-print-local-scope": 'loc("shot.mlir":3:4)',
    f"{NESTED} -mlir-print-ir-after=cse -mlir-print-ir-module-scope": "CSE (cse) ('func.func' operation: @f) //",
}


@pytest.mark.parametrize("words", CASES)
def test_what_is_shown(command, words):
    status, printed, said = command(*words.split(), text=PROGRAM)
    assert status == 0 and CASES[words] in printed + said


@needs_mlir
@pytest.mark.parametrize("words", list(CASES)[:-1])
def test_mlir_opt_shows_the_same(command, words):
    assert command(*words.split(), text=PROGRAM) == mlir_opt(*words.split())


def test_no_constant_is_hexadecimal_at_minus_one(command):
    text = f"%0 = arith.constant dense<{list(range(101))}> : tensor<101xi8>"
    assert '"0x' in command(text=text)[1]
    assert "99, 100]" in command("-mlir-print-elementsattrs-with-hex-if-larger=-1", text=text)[1]


def test_a_change_is_seen_even_if_it_is_not_printed(command):
    flags = "-mlir-print-ir-after-all -mlir-print-ir-after-change -mlir-print-skip-regions"
    said = command("-cse", "-cse", "-strip-debuginfo", *flags.split(), text=PROGRAM)[2]
    assert re.findall(r"After \w+ \((.*?)\)", said) == ["cse", "strip-debuginfo"]


def test_a_snapshot_can_keep_the_old_locations(command):
    words = ["-snapshot-op-locations=filename=shot.mlir tag=T", "-mlir-print-debuginfo", "-mlir-print-local-scope"]
    line = re.search(r'fused\["0 pair", "T"\("shot.mlir":(\d+):4\)\]', command(*words, text=PROGRAM)[1])[1]
    assert "arith.mulsi_extended" in Path("shot.mlir").read_text().splitlines()[int(line) - 1]
    assert "cannot write the snapshot" in command("-snapshot-op-locations=filename=no/such", text=PROGRAM)[2]


@needs_mlir
def test_the_tree_of_files_is_that_of_mlir_opt(command):
    words = [NESTED, "-mlir-print-ir-before=cse", "-mlir-print-ir-after-all", "-mlir-print-ir-tree-dir"]
    assert command(*words, "ours", text=PROGRAM)[::2] == (0, "")
    mlir_opt(*words, "theirs")
    assert files_in("ours") == files_in("theirs") != {}


def test_names_stay_in_the_tree_and_replace_no_dump(command):
    names = ["../../out", "/", "..", r"\\..\\x", r"a\00b", r"\FF", "a/b", "a_b", "\xe9" * 300, "\xe9" * 301]
    text = "".join(f'func.func private @"{name}"()\n' for name in names)
    words = ["-pass-pipeline=func.func(cse)", "-mlir-print-ir-after-all", "-mlir-print-ir-tree-dir=a/tree"]
    assert command(*words, text=text)[0] == 0
    dumps = [Path(name) for name in files_in(".") if name != "in.mlir"]
    assert len(dumps) == len(names) and {path.parents[1] for path in dumps} == {
        Path("a/tree/builtin_module_no-symbol-name")
    }
    assert "error: cannot write 'in.mlir/" in command("in.mlir", *words[:2], "-mlir-print-ir-tree-dir=in.mlir")[2]


@pytest.mark.skipif(not shutil.which("dot"), reason="needs Graphviz")
def test_dot_draws_any_text_as_it_is(command):
    text = r'"a.b{|}<c>"() ({ "x.\22y\\"() {"k\0A" = "\\l&lt;\22{|"} : () -> () }) {"<b>\\" = "\\"} : () -> ()'
    graph = command("-view-op-graph", "-allow-unregistered-dialect", text=text + PROGRAM)[2]
    done = subprocess.run(["dot", "-Tjson"], input=graph, capture_output=True, text=True)
    assert done.returncode == 0 and "rror" not in done.stderr
    labels = {step.get("text") for each in json.loads(done.stdout)["objects"] for step in each.get("_ldraw_", ())}
    assert {"a.b{|}<c> : ()", 'x."y\\', r'k?: "\\l&lt;\22{|"', r'<b>\: "\\"'} <= labels


COUNTED = """
func.func private @dead()
func.func @f(%c: i1, %x: f32, %t: tensor<4xf32>) -> (f32, f32, tensor<4xf32>, tensor<4xf32>) {
  %zero = arith.constant 0 : index
  %again = arith.constant 0 : index
  %unused = arith.constant 5 : index
  %negated = arith.negf %x : f32
  %chosen = scf.if %c -> f32 { scf.yield %negated : f32 } else { scf.yield %x : f32 }
  %u = tensor.insert %x into %t[%zero] : tensor<4xf32>
  %m = memref.alloca() : memref<3xf32>
  memref.store %x, %m[%again] : memref<3xf32>
  cf.cond_br %c, ^then, ^join
^then:
  memref.store %chosen, %m[%zero] : memref<3xf32>
  cf.br ^join
^join:
  %loaded = memref.load %m[%zero] : memref<3xf32>
  return %loaded, %chosen, %t, %u : f32, f32, tensor<4xf32>, tensor<4xf32>
}
"""


def counts(report):
    return [(name, int(count)) for count, name in re.findall(r"\(S\) +(\d+) (.*?) +- ", report)]


def test_statistics_count_what_happened(command):
    passes = "-cse -control-flow-sink -sroa -mem2reg -symbol-dce -one-shot-bufferize -mlir-pass-statistics"
    assert dict(counts(command(*passes.split(), text=COUNTED)[2])) == {
        "num-cse'd": 1,
        "num-dce'd": 1,
        "num-sunk": 1,
        "promoted slots": 1,
        "new block args": 1,
        "destructured slots": 1,
        "slots with memory benefit": 1,
        "max subelement number": 3,
        "num-buffer-alloc": 1,
        "num-tensor-in-place": 1,
        "num-tensor-out-of-place": 2,
    }


def test_statistics_by_pipeline_or_by_pass(command):
    words = ["-pass-pipeline=builtin.module(func.func(cse,canonicalize),cse)", "-mlir-pass-statistics"]
    report = command(*words, text=COUNTED)[2]
    assert [line for line in report.splitlines()[3:] if line and "(S)" not in line] == [
        *("'func.func' Pipeline", "  CSE", "  Canonicalizer", "CSE")
    ]
    assert [count for _, count in counts(report)] == [1, 1, 0, 0]
    report = command(*words, "-mlir-pass-statistics-display=list", text=COUNTED)[2]
    assert counts(report) == [("num-cse'd", 1), ("num-dce'd", 1)] and "Canonicalizer" not in report


def test_timing_as_a_tree_or_a_list_in_text_or_json(command):
    def report(*words):
        return command("-p=builtin.module(func.func(cse),cse)", "-mlir-timing", *words, text=PROGRAM)[2]

    tree = ["Parser", "'func.func' Pipeline", "  CSE", "CSE", "Output", "Rest", "Total"]
    assert re.findall(r"%\)  (.*)", report()) == tree
    entries = json.loads(report("-mlir-output-format=json"))
    assert [each["name"] for each in entries] == tree[:2] + tree[3:] and entries[1]["passes"][0]["name"] == "CSE"
    *listed, _, _ = json.loads(report("-mlir-output-format=json", "-mlir-timing-display=list"))
    assert sorted(each["name"] for each in listed) == ["'func.func' Pipeline", "CSE", "Output", "Parser", "root"]
    assert listed == sorted(listed, key=lambda each: -each["wall"]["percentage"])


SCRIPT = """
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    transform.debug.emit_remark_at %root, "hello" : !transform.any_op
    transform.yield
  }
  func.func @f(%a: i8) -> i8 {
    %0 = arith.andi %a, %a : i8
    return %0 : i8
  }
}
"""


@pytest.mark.parametrize(
    "level, shown", [("remarks", ["remark", "warning"]), ("warnings", ["warning"]), ("errors", [])]
)
def test_verbosity(command, level, shown):
    passes = ["-transform-interpreter", "-composite-fixed-point-pass=pipeline=canonicalize max-iterations=0"]
    said = command(*passes, f"-mlir-diagnostic-verbosity-level={level}", text=SCRIPT)[2]
    assert re.findall(r"(?m)^in.mlir:\d+:\d+: (\w+):", said) == shown


def test_the_op_in_a_note_and_no_notes(command):
    text, flag = "func.func @f() -> i8 { return }", "-mlir-print-op-on-diagnostic"
    assert 'note: see current operation: "func.return"() : () -> ()' in command(flag, text=text)[2]
    assert "note" not in command(text=text)[2] + command(flag, "-mlir-disable-diagnostic-notes", text=text)[2]


@pytest.mark.parametrize(
    "flag",
    [
        "--mlir-print-ir-module-scope",
        "--mlir-print-ir-tree-dir=tree",
        "--mlir-pass-statistics-display=list",
        "--mlir-timing-display=list",
        "--mlir-output-format=json",
        "--mlir-pass-pipeline-local-reproducer",
        "--mlir-pretty-debuginfo",
    ],
)
def test_a_flag_without_its_partner_warns(command, flag):
    assert f"warning: '{flag.partition('=')[0]}' has no effect without" in command(flag, text="")[2]
