"""What is asked for is done, refused, or gets a warning."""

import ast
import inspect
import re
import sys
from pathlib import Path

import pytest

import pyopt
from pyopt.cli.main import run_command
from pyopt.define.registry import all_ops
from pyopt.dialects import transform
from pyopt.passes import InertOption
from pyopt.passes.base import UsageWarning
from pyopt.passes.registry import find_pass, pass_names
from pyopt.script.inert import HARMLESS, INERT

pytestmark = pytest.mark.filterwarnings("error")

FUNCTION = "func.func @main() {\n  %unused = arith.constant 0 : i32\n  return\n}\n"
NESTED = f"module {{ module {{ {FUNCTION} }} }}"


def script(step):
    return f"""{FUNCTION} module attributes {{transform.with_named_sequence}} {{
      transform.named_sequence @__transform_main(%root: !transform.any_op {{transform.readonly}}) {{
        %f = transform.structured.match ops{{["func.func"]}} in %root : (!transform.any_op) -> !transform.any_op
        {step}
        transform.yield
      }}
    }}"""


def applying(text):
    return script(f"transform.apply_registered_pass {text} to %f : (!transform.any_op) -> !transform.any_op")


@pytest.fixture
def command(tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)

    def run(words, text=FUNCTION):
        Path("in").write_text(text)
        return run_command(["in", *words.split()]), *capfd.readouterr()

    return run


@pytest.mark.parametrize(
    "pipeline, message",
    [
        ("builtin.modul(cse)", "did you mean 'builtin.module'"),
        ("module(cse)", "did you mean 'builtin.module'"),
        ("scf.for(cse)", "'scf.for' is not isolated from above"),
        ("builtin.module(cse,func.func(convert-func-to-llvm))", "'convert-func-to-llvm' cannot run on 'func.func'"),
        ("any(any(llvm.func(transform-erase-schedule)))", "'transform-erase-schedule' cannot run on 'llvm.func'"),
    ],
)
def test_a_pipeline_is_refused_before_it_starts(pipeline, message, command):
    status, out, errors = command(f"-pass-pipeline={pipeline}")
    assert (status, out, message in errors) == (2, "", True)
    with pytest.raises(ValueError, match=message):
        pyopt.run_passes(module := pyopt.parse(FUNCTION), pipeline)
    assert "arith.constant" in str(module)


@pytest.mark.parametrize("pipeline", ["builtin.module(cse)", "convert-func-to-llvm"])
def test_a_function_is_no_module(pipeline):
    with pytest.raises(ValueError, match=r"on 'func\.func'"):
        pyopt.run_passes(pyopt.parse(FUNCTION).walk()[1], pipeline)


@pytest.mark.parametrize(
    "pipeline",
    [
        "cse",
        "func.func(cse)",
        "any(any(cse))",
        "sccp,func.func(cse)",
        "builtin.module(func.func(convert-cf-to-llvm,finalize-memref-to-llvm,one-shot-bufferize,cse))",
        "llvm-request-c-wrappers,cse",
        "convert-scf-to-cf{allow-pattern-rollback=0},convert-vector-to-llvm{enable-amx=false},cse",
    ],
)
def test_a_pipeline_that_does_its_job_is_taken_quietly(pipeline):
    pyopt.run_passes(module := pyopt.parse(FUNCTION), pipeline)
    assert "constant" not in str(module)
    pyopt.run_passes(pyopt.parse(""), pipeline)


@pytest.mark.parametrize(
    "pipeline, text, message",
    [
        ("builtin.module(func.fun(cse))", FUNCTION, "did you mean 'func.func'"),
        ("builtin.module(func.func(scf.for(cse)))", FUNCTION, "not isolated from above"),
        ("builtin.module(func.func(cse))", NESTED, "only the ops directly inside"),
        ("builtin.module(convert-func-to-llvm,func.func(cse))", FUNCTION, "there was no 'func.func'"),
        ("builtin.module(any(convert-func-to-llvm))", FUNCTION, "pass 'convert-func-to-llvm' did nothing"),
        ("convert-vector-to-llvm{enable-amx}", FUNCTION, "'enable-amx=true' of pass 'convert-vector-to-llvm' has no"),
        ("transform-interpreter", applying('"convert-vector-to-llvm" with options = {"enable-amx" = true}'), "amx"),
        ("transform-interpreter", script("transform.print %f {skip_regions} : !transform.any_op"), "always printed"),
        ("transform-interpreter", script("transform.print {use_local_scop}"), "did you mean 'use_local_scope'"),
        (
            "transform-interpreter",
            script("""transform.apply_patterns to %f {
              transform.apply_patterns.vector.lower_transpose avx2_lowering_strategy = true
            } : !transform.any_op"""),
            "'avx2_lowering_strategy' of",
        ),
    ],
    ids=range(10),
)
def test_what_does_nothing_gets_one_warning(pipeline, text, message, command):
    status, _, errors = command(f"-pass-pipeline={pipeline} -verify-diagnostics", text)
    assert (status, errors.count("warning: "), message in errors) == (0, 1, True)
    with pytest.warns(UsageWarning, match=message) as caught:
        pyopt.run_passes(pyopt.parse(text), pipeline)
    assert [each.filename for each in caught] == [__file__]


def test_a_script_cannot_run_the_pass_of_a_module_on_a_function():
    with pytest.raises(pyopt.Error, match=r"<string>:\d+:9: error: pass 'convert-func-to-llvm' cannot run on"):
        pyopt.run_passes(pyopt.parse(applying('"convert-func-to-llvm"')), "transform-interpreter")


def test_a_script_prints_without_aliases_on_request(capsys):
    step = "transform.print {use_local_scope, m.map = affine_map<(i) -> (i)>}"
    pyopt.run_passes(pyopt.parse(script(step)), "transform-interpreter")
    assert "m.map = affine_map<(d0) -> (d0)>" in capsys.readouterr().out


def test_a_list_that_is_given_twice_has_both_parts():
    module = pyopt.parse("func.func @f(%a: i8) { %b = arith.addi %a, %a : i8  %c = math.absi %b : i8  return }")
    pyopt.run_passes(module, "convert-to-llvm{filter-dialects=arith filter-dialects=math}")
    assert [op.dialect for op in module.walk()[2:]] == ["llvm", "llvm", "func"]


@pytest.mark.parametrize(
    "words, message",
    [
        ("-cse --threads=4", "'--threads' has no effect"),
        ("-O1 -convert-to-llvm --match-upstream", "'-O' has no effect"),
        ("--interpret --cpu=znver4", "'--cpu' has no effect"),
        ("--exact-floats", "'--exact-floats' has no effect"),
        ("-e other", "'-e' has no effect"),
        ("--shared-libs=a.so --emit=llvm", "'--shared-libs' has no effect"),
        ("--interpret -o out", "'-o' has no effect"),
        ("--interpret --run", "'--run' has no effect"),
        ("--check-seed=3", "'--check-seed' has no effect"),
        ("--max-steps=3", "'--max-steps' has no effect"),
        ("--output-split-marker=x", "'--output-split-marker' has no effect"),
        ("--emit=llvm -mlir-print-debuginfo", "'--mlir-print-debuginfo' has no effect"),
        ("-cse -mlir-print-ir-after=sccp", "no IR was printed for pass 'sccp'"),
        ("-p cse -pass-pipeline=sccp", "only the last one counts"),
        ("-convert-vector-to-llvm=enable-amx", "'enable-amx=true'"),
        ("-convert-to-llvm --threads=4 -O1 --cpu=generic", None),
        ("-fix-vscale --vscale=2", None),
        ("--interpret --vscale=2 --max-steps=9 --exact-floats -e main", None),
        ("-convert-to-llvm -mlir-print-ir-after=cse -mlir-disable-threading", None),
    ],
)
def test_a_flag_without_effect_gets_a_warning(words, message, command):
    status, _, errors = command(words)
    assert (status, errors.count("warning: ")) == (0, message is not None)
    assert (message or "") in errors


def test_the_last_value_of_a_flag_counts(command):
    assert command("-mlir-print-op-generic -mlir-print-op-generic=false") == command("")


def attributes_read(source):
    nodes = ast.walk(ast.parse(source))
    return {node.attr for node in nodes if isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Load)}


def built_in_passes():
    return [kind for kind in dict.fromkeys(map(find_pass, pass_names())) if kind.__module__.startswith("pyopt.")]


def test_every_option_is_read_or_inert():
    unread = []
    for kind in built_in_passes():
        modules = {sys.modules[base.__module__] for base in kind.__mro__[:-2]} if kind.options else ()
        read = {name for module in modules for name in attributes_read(inspect.getsource(module))}
        unread += [
            f"{kind.name} {key}"
            for key, option in kind.options.items()
            if (option.name in read) == isinstance(option, InertOption)
        ]
    assert unread == []


def test_every_property_of_a_step_is_read_or_inert():
    sources = "\n".join(path.read_text() for path in Path(inspect.getfile(pyopt.script)).parent.glob("*.py"))
    read = set(re.findall(r"\bop\.(\w+)", sources))
    unread = {
        (kind, field.key)
        for kind in all_ops().values()
        if kind.dialect == "transform" and kind is not transform.NamedSequenceOp  # Its properties are a function's.
        for field in kind.declaration.properties
        if field.name not in read
    }
    assert unread == {*INERT, *HARMLESS}
