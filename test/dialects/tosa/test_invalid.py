"""Each rule of the verifiers of tosa and quant, broken once. MLIR 22 refuses each of these too."""

import re
import shutil
import subprocess

import pytest

import pyopt

WINDOW = "stride = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>"
POOL, CONV = f"kernel = array<i64: 2, 2>, {WINDOW}", f"dilation = array<i64: 1, 1>, {WINDOW}"
RESCALE = "rounding_mode = SINGLE_ROUND, input_unsigned = false, output_unsigned = false"
BLOCKS = "block_size = BLOCK_SIZE_32"

# An operand is the inside of a tensor's type, perhaps with `=` and its value, or a list for a shape.
OPS = [
    ("add", ["2xf32", "2xf16"], "2xf32", "", "one type of element"),
    ("add", ["2xf32", "3xf32"], "3xf32", "", "cannot broadcast"),
    ("add", ["1xf32", "3xf32"], "1xf32", "", "broadcasts to"),
    ("add", ["f32", "3xf32"], "3xf32", "", "one rank"),
    ("abs", ["0xf32"], "0xf32", "", "no size 0"),
    ("abs", ["2xsi8"], "2xsi8", "", "tensor of numbers"),
    ("select", ["2xi1", "2xf32", "2xi32"], "2xf32", "", "one type of element"),
    ("clamp", ["2xf32"], "2xf32", "min_val = 1.0 : f32, max_val = 0.0 : f32", "above its 'max_val'"),
    ("clamp", ["2xf32"], "2xf32", "min_val = 0x7FC00000 : f32, max_val = 0.0 : f32", "NaN"),
    ("clamp", ["2xi8"], "2xi8", "min_val = 0 : i32, max_val = 1 : i32", "of type 'i8'"),
    ("maximum", ["2xf32", "2xf32"], "2xf32", "nan_mode = SOMETIMES", "one of PROPAGATE, IGNORE"),
    ("mul", ["2xi32", "2xi32", "1xi8=0"], "2xi16", "", "cannot give 'i16'"),
    ("mul", ["2xf32", "2xf32", "1xi8=1"], "2xf32", "", "only a product of integers"),
    ("negate", ["2xi32", "1xi32=1", "1xi32=0"], "2xi32", "", "'input1_zp' to be 0"),
    ("negate", ["2xi8", "1xi8=0", "1xi32=0"], "2xi8", "", "'output_zp' to hold 'i8'"),
    ("cast", ["2xi8"], "3xf32", "", "one shape"),
    (
        "rescale",
        ["2xi8", "1xi16", "1xi8", "1xi8", "1xi8"],
        "2xi8",
        f"{RESCALE}, scale32 = true, per_channel = false",
        "multiplier of 'i32'",
    ),
    (
        "rescale",
        ["2xi8", "1xi32", "1xi8", "1xi8", "1xi8"],
        "2xi8",
        f"{RESCALE}, scale32 = true, per_channel = true",
        "size 2",
    ),
    (
        "rescale",
        ["2xi8", "1xi32", "1xi8", "1xi8", "1xi16=5"],
        "2xi16",
        f"{RESCALE}, scale32 = true, per_channel = false",
        "'output_zp' to be 0",
    ),
    ("reduce_sum", ["2x3xf32"], "2x1xf32", "axis = 2 : i32", "no dimension"),
    ("reduce_sum", ["2x?xf32"], "2x3xf32", "axis = 1 : i32", "leaves size 1"),
    ("argmax", ["2x3xf32"], "3xi32", "axis = 1 : i32", r"give \[2\]"),
    ("max_pool2d", ["1x4x4x1xf32"], "1x4x3x1xf32", POOL, "size 3, not 4"),
    ("max_pool2d", ["1x5x4x1xf32"], "1x2x3x1xf32", POOL.replace("1, 1", "2, 1"), "no multiple of the stride"),
    ("max_pool2d", ["1x4x4x1xf32"], "1x5x3x1xf32", POOL.replace("0, 0,", "2, 0,"), "fills a whole window"),
    ("max_pool2d", ["1x4x4x1xf32"], "1x3x3x1xf32", POOL.replace("1, 1", "0, 1"), "at least 1"),
    ("avg_pool2d", ["1x2x2x1xi8", "1xi8", "1xi8"], "1x1x1x1xi8", f"{POOL}, acc_type = f32", "'acc_type' of i32"),
    (
        "conv2d",
        ["1x1x1x1xf32", "4x1x1x1xf32", "3xf32", "1xf32", "1xf32"],
        "1x1x1x4xf32",
        f"{CONV}, acc_type = f32",
        "3 biases",
    ),
    (
        "conv2d",
        ["1x1x1x1xf32", "1x1x1x1xi8", "1xf32", "1xf32", "1xi8"],
        "1x1x1x1xf32",
        f"{CONV}, acc_type = f32",
        "cannot multiply",
    ),
    (
        "matmul",
        ["1x1x1x!quant.uniform<i8:f32, 1.0>", "1x1x1xi8", "1xi8", "1xi8"],
        "1x1x1xi32",
        "",
        "quantized to one width",
    ),
    ("rfft2d", ["1x3x4xf32"], "1x3x3xf32 1x3x3xf32", "", "powers of two"),
    ("reshape", ["6xf32", [4, 2]], "4x2xf32", "", "cannot reshape 6"),
    ("reshape", ["6xf32", [-1, -1]], "?x?xf32", "", "only one size"),
    ("reshape", ["6xf32", [2, 3]], "3x2xf32", "", "for the shape"),
    ("transpose", ["2x2xf32"], "2x2xf32", "perms = array<i32: 1, 1>", "no permutation"),
    ("slice", ["2x2xf32", [0], [1, 1]], "1x1xf32", "", "2 numbers in 'start'"),
    ("tile", ["2xf32", [0]], "?xf32", "", "positive, or -1"),
    ("pad", ["2xf32", [1, 1], "1xf32"], "5xf32", "", r"give \[4\]"),
    ("pad", ["2xf32", [-2, 1], "1xf32"], "?xf32", "", "cannot pad by -2"),
    ("concat", ["2x3xf32", "2x4xf32"], "4x?xf32", "axis = 0 : i32", "differ in dimension 1"),
    ("gather", ["2x3x4xf32", "3x5xi32"], "2x5x4xf32", "", "dimension 0 of 'indices'"),
    ("scatter", ["1x2x4xf32", "1x3xi32", "1x3x4xf32"], "1x2x4xf32", "", "3 distinct rows"),
    ("resize", ["1x2x2x1xf32", [2, 1, 2, 1], [0, 0], [0, 0]], "1x4x3x1xf32", "mode = BILINEAR", "size 3, not 4"),
    ("resize", ["1x2x2x1xf32", [2, 0, 2, 1], [0, 0], [0, 0]], "1x4x3x1xf32", "mode = BILINEAR", "positive 'scale'"),
    ("cast_to_block_scaled", ["33xf32"], "33xf8E5M2 1xf8E8M0FNU", BLOCKS, "blocks of 32"),
    ("cast_from_block_scaled", ["64xf8E5M2", "1xf8E8M0FNU"], "64xf32", BLOCKS, r"scales of shape \[2\]"),
]

TEXTS = [
    ("func.func @f(%x: tensor<2xf32>, %s: !tosa.shape<1>) { tosa.tile %x, %s : (tensor<2xf32>, !tosa.shape<1>) -> tensor<2xf32> return }", "shape ops must give it"),
    ("tosa.const_shape {values = dense<1> : tensor<2xindex>} : () -> !tosa.shape<3>", "2 values for a shape of rank 3"),
    ('"tosa.const"() {values = dense<1> : tensor<2xi8>} : () -> tensor<2xi16>', "for a result of 'i16'"),
    ("func.func private @f(!tosa.shape<-1>)", "rank of a shape"),
    ("tosa.variable_read @v : tensor<2xf32>", "no 'tosa.variable' declares"),
    ("tosa.variable @v : tensor<3xf32> tosa.variable_read @v : tensor<2xf32>", "cannot access a variable"),
    ("""func.func @f(%c: tensor<2xi1>) { tosa.cond_if %c : tensor<2xi1> -> tensor<2xi1>
        { tosa.yield %c : tensor<2xi1> } else { tosa.yield %c : tensor<2xi1> } return }""", "one boolean"),
    ("""func.func @f(%c: tensor<i1>, %x: tensor<f32>) { tosa.while_loop (%a = %c) : (tensor<i1>) -> tensor<i1>
        { tosa.yield %a : tensor<i1> } do { ^bb0(%b: tensor<i1>): tosa.yield %x : tensor<f32> } return }""", "yielded value #0"),
    ("func.func private @f(!quant.uniform<i64:f32, 1.0>)", "1 to 32 bits"),
    ("func.func private @f(!quant.uniform<i4<-9:7>:f32, 1.0>)", "within -8 to 7"),
    ("func.func private @f(!quant.uniform<i8:f32, -1.0>)", "positive number"),
    ("func.func private @f(!quant.uniform<i8:i32, 1.0>)", "expresses floats"),
    ("func.func private @f(!quant.uniform<i8:f32:{0:1}, {{1.0}, {1.0, 2.0}}>)", "one shape"),
    ("func.func private @f(!quant.calibrated<f32<1.0:-1.0>>)", "must rise"),
    ("func.func @f(%x: f16) { quant.qcast %x : f16 to !quant.uniform<i8:f32, 1.0> return }", "elements of 'f32'"),
    ("func.func @f(%x: i8) { quant.scast %x : i8 to i8 return }", "exactly one side"),
    ("func.func @f(%x: tensor<3xf32>) { quant.qcast %x : tensor<3xf32> to tensor<3x!quant.uniform<i8:f32:0, {1.0, 2.0}>> return }", "2 scales"),
    ("func.func @f(%x: tensor<5xf32>) { quant.qcast %x : tensor<5xf32> to tensor<5x!quant.uniform<i8:f32:{0:2}, {1.0, 2.0}>> return }", "2 blocks of 2"),
]  # fmt: skip


def function(name, operands, results, attrs):
    parameters, lines, types = [], [], []
    for at, operand in enumerate(operands):
        if isinstance(operand, list):
            types.append(f"!tosa.shape<{len(operand)}>")
            values = f"dense<{operand}> : tensor<{len(operand)}xindex>"
            lines.append(f"%v{at} = tosa.const_shape {{values = {values}}} : () -> {types[-1]}")
            continue
        inside, _, value = operand.partition("=")
        types.append(f"tensor<{inside}>")
        if value:
            lines.append(f'%v{at} = "tosa.const"() {{values = dense<{value}> : {types[-1]}}} : () -> {types[-1]}')
        else:
            parameters.append(f"%v{at}: {types[-1]}")
    names = ", ".join(f"%v{at}" for at in range(len(types)))
    returned = ", ".join(f"tensor<{each}>" for each in results.split())
    lines.append(f"tosa.{name} {names} {{{attrs}}} : ({', '.join(types)}) -> ({returned})")
    return f"func.func @f({', '.join(parameters)}) {{ {' '.join(lines)} return }}"


CASES = [(function(*parts), message) for *parts, message in OPS] + TEXTS


@pytest.mark.parametrize(("text", "message"), CASES, ids=[message for _, message in CASES])
def test_it_is_refused(text, message):
    with pytest.raises(pyopt.Error) as caught:
        pyopt.parse(text)
    assert re.search(message, caught.value.message)


@pytest.mark.skipif(not shutil.which("mlir-opt-22"), reason="needs MLIR 22")
def test_mlir_refuses_them_too():
    text = "\n// -----\n".join(text for text, _ in CASES)
    done = subprocess.run(["mlir-opt-22", "-split-input-file"], input=text, capture_output=True, text=True, timeout=600)
    assert done.stdout.split("// -----\n") == [""] * len(CASES)
