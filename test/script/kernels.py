"""Functions of one structured op, and a check that a script leaves their values as they were."""

import numpy as np
import pytest
from script.test_values import ANY, compiled, match, numbers, tensor

import pyopt


def named(name, *shapes, attrs="", dynamic=()):
    """The last shape is the output's. The operands at the positions in `dynamic` have no static sizes."""
    *inputs, output = types = [tensor(shape, at in dynamic) for at, shape in enumerate(shapes)]
    arguments = ", ".join(f"%a{at}: {type}" for at, type in enumerate(types))
    ins = f"ins({', '.join(f'%a{at}' for at in range(len(inputs)))} : {', '.join(inputs)})"
    return f"""func.func @f({arguments}) -> {output} {{
      %0 = {name} {attrs} {ins} outs(%a{len(inputs)} : {output}) -> {output}
      return %0 : {output}
    }}"""


def generic(maps, iterators, body, *shapes, dynamic=()):
    """The loops are i, j and k, each `p` or `r`. The body takes %x0, %x1, ... and %old, and defines %new."""
    loops = ", ".join("ijk"[: len(iterators)])
    spelled = ", ".join(f"affine_map<({loops}) -> ({each})>" for each in maps)
    kinds = ", ".join('"parallel"' if kind == "p" else '"reduction"' for kind in iterators)
    attrs = f"{{indexing_maps = [{spelled}], iterator_types = [{kinds}]}}"
    arguments = "".join(f"%x{at}: f32, " for at in range(len(shapes) - 1))
    region = f"{{\n^bb0({arguments}%old: f32):\n{body}\nlinalg.yield %new : f32\n}}"
    start, _, end = named("linalg.generic", *shapes, attrs=attrs, dynamic=dynamic).rpartition(") -> ")
    return f"{start}) {region} -> {end}"


def weighted(loop, term="%x0"):
    """A body that sums its terms, each times its position in a loop."""
    return f"""%at = linalg.index {loop} : index
        %whole = arith.index_cast %at : index to i32
        %weight = arith.sitofp %whole : i32 to f32
        %term = arith.mulf {term}, %weight : f32
        %new = arith.addf %old, %term : f32"""


def target_of(program):
    return match("%op", program.split("%0 = ")[1].split()[0])


def assert_same_values(program, steps, expect, *shape_lists, tolerance=0.0):
    """For each list of the arguments' shapes."""
    after = compiled(program, [target_of(program), *steps], expect)
    before = pyopt.jit(program, optimization=0).f
    for shapes in shape_lists:
        arguments = [numbers(*shape) + at for at, shape in enumerate(shapes)]
        arguments = [np.asarray(each, np.float32) for each in arguments]
        np.testing.assert_allclose(after(*arguments), before(*arguments), rtol=0, atol=tolerance)


def assert_refused(program, steps, reason, **settings):
    """With a silenceable failure, and before anything has changed."""
    lines = "\n".join([target_of(program), *steps])

    def run(mode):
        module = pyopt.parse(f"""{program}
            module attributes {{transform.with_named_sequence}} {{
              transform.named_sequence @__transform_main(%top: {ANY} {{transform.readonly}}) {{
                transform.sequence %top : {ANY} failures({mode}) {{
                ^bb0(%root: {ANY}):
                  {lines}
                }}
                transform.yield
              }}
            }}""")
        text = str(module)
        pyopt.run_passes(module, "transform-interpreter", **settings)
        assert str(module) == text

    run("suppress")
    with pytest.raises(pyopt.Error, match=reason):
        run("propagate")
