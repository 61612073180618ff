"""Scripts use the named sequences of preloaded files."""

import pytest

import pyopt
from pyopt.cli.main import run_command

OP = "!transform.any_op"
READ, CONSUME = f"{OP} {{transform.readonly}}", f"{OP} {{transform.consumed}}"


def script(*sequences):
    return "module attributes {transform.with_named_sequence} {\n" + "\n".join(sequences) + "\n}"


def sequence(name, step):
    return f"transform.named_sequence {name}(%op: {READ}) {{\n  {step}\n  transform.yield\n}}"


def declaration(name, argument=READ):
    return f"transform.named_sequence private {name}({argument})"


def marking(name, mark):
    return sequence(name, f'transform.annotate %op "my.{mark}" : {OP}')


def including(name, callee):
    return sequence(name, f"transform.include {callee} failures(propagate) (%op) : ({OP}) -> ()")


USER = script(declaration("@mark"), including("@__transform_main", "@mark"))


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(program, paths="a.mlir", then="", **files):
        for name, text in files.items():
            (tmp_path / f"{name}.mlir").write_text(text)
        module = pyopt.parse(f"module {{ {program} }}")
        pyopt.run_passes(
            module, f"transform-preload-library{{transform-library-paths={paths}}},transform-interpreter{then}"
        )
        return module

    return run


def test_a_declaration_gets_its_definition(run):
    assert "my.library" in run(USER, a=script(marking("@mark", "library"))).attrs


def test_the_entry_point_may_be_in_the_library_and_then_stays_out_of_the_program(run):
    module = run("func.func private @f()", a=script(marking("@__transform_main", "library")))
    assert "my.library" in module.attrs
    assert "named_sequence" not in str(module)


def test_the_files_of_a_folder_use_one_another(run, tmp_path):
    (tmp_path / "notes.txt").write_text("not IR")
    first = script(declaration("@inner"), including("@mark", "@inner"))
    assert "my.inner" in run(USER, ".,b.mlir", a=first, b=script(marking("@inner", "inner"))).attrs


def test_private_sequences_of_one_name_stay_apart(run):
    own = script(
        declaration("@mark"),
        marking("private @helper", "own"),
        including("@__transform_main", "@mark"),
        including("@again", "@helper"),
    )
    library = script(marking("private @helper", "library"), including("@mark", "@helper"))
    assert set(run(own, a=library).attrs) == {"my.library"}
    twice = run(own, then=",transform-interpreter{entry-point=again}", a=library)
    assert set(twice.attrs) == {"my.library", "my.own"}


@pytest.mark.parametrize(
    ("program", "library", "message"),
    [
        (USER, script(), r"<string>:2:1: error: unresolved external named sequence @mark"),
        (USER, "module {", r"a.mlir:1:\d+: error: expected"),
        (USER, script(declaration("@mark", f"{READ}, {READ}")), r"a.mlir:2:1: error: this declaration has the type"),
        (USER, script(declaration("@mark", CONSUME)), "whether argument #0 is consumed"),
        (
            script(marking("@__transform_main", "own")),
            script(marking("@__transform_main", "library")),
            "a library defines it too",
        ),
    ],
)
def test_faults_are_located(run, program, library, message):
    with pytest.raises(pyopt.Error, match=message):
        run(program, a=library)


def test_a_missing_file_is_named(run):
    with pytest.raises(pyopt.Error, match=r"cannot find the library 'missing\.mlir'"):
        run(USER, "missing.mlir")


def test_a_library_ends_with_its_run(run):
    run(USER, a=script(marking("@mark", "library")))
    with pytest.raises(pyopt.Error, match="unresolved external"):
        pyopt.run_passes(pyopt.parse(USER), "transform-interpreter")


def test_each_piece_of_a_split_file_gets_the_library(tmp_path, capfd):
    (tmp_path / "library.mlir").write_text(script(marking("@mark", "library")))
    (tmp_path / "input.mlir").write_text(f"{USER}\n// -----\n{USER}")
    preload = f"-transform-preload-library=transform-library-paths={tmp_path / 'library.mlir'}"
    assert run_command([str(tmp_path / "input.mlir"), "-split-input-file", preload, "-transform-interpreter"]) == 0
    assert capfd.readouterr().out.count("module attributes {my.library") == 2
