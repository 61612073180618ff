"""Each assertion of -generate-runtime-verification lets the last valid number through, and stops the next."""

import subprocess
import sys

import pytest

import pyopt

PROGRAM = """
func.func @f(%m: memref<?x4xf32>, %t: tensor<?xf32>, %n: index) {{
  %c0 = arith.constant 0 : index
  %x = arith.constant 1.0 : f32
  {body}
  return
}}
func.func @main() {{
  %three = arith.constant 3 : index
  %n = arith.constant {number} : index
  %m = memref.alloc(%three) {{alignment = 64}} : memref<?x4xf32>
  %t = tensor.empty(%three) : tensor<?xf32>
  call @f(%m, %t, %n) : (memref<?x4xf32>, tensor<?xf32>, index) -> ()
  return
}}
"""
ROWS = "memref<?x4xf32, strided<[4, 1], offset: ?>>"
SLICE = "%s = tensor.empty(%n) : tensor<?xf32>\n"
BUFFER = "%b = memref.alloc(%n) : memref<?x4xf32>\n"
CASES = [
    ("memref.store %x, %m[%n, %c0] : memref<?x4xf32>", 2, 3, "out-of-bounds access"),
    ("memref.store %x, %m[%c0, %n] : memref<?x4xf32>", 0, -1, "out-of-bounds access"),
    ("%0 = tensor.insert %x into %t[%n] : tensor<?xf32>", 2, 3, "out-of-bounds access"),
    ("%0 = memref.dim %m, %n : memref<?x4xf32>", 1, 2, "index is out of bounds"),
    (f"%0 = memref.subview %m[%n, 0] [%c0, 4] [1, 1] : memref<?x4xf32> to {ROWS}", 3, 4, "offset 0 is out-of-bounds"),
    (
        "%0 = tensor.extract_slice %t[0] [%n] [2] : tensor<?xf32> to tensor<?xf32>",
        *(2, 3, "extract_slice runs out-of-bounds along dimension 0"),
    ),
    (SLICE + "%0 = tensor.cast %s : tensor<?xf32> to tensor<5xf32>", 5, 4, "size mismatch of dim 0"),
    (
        f"%v = memref.subview %m[%n, 0] [%c0, 4] [1, 1] : memref<?x4xf32> to {ROWS}\n"
        "%r = memref.reinterpret_cast %m to offset: [%n], sizes: [2], strides: [1]"
        " : memref<?x4xf32> to memref<2xf32, strided<[1], offset: ?>>\n"
        "%0 = memref.cast %r : memref<2xf32, strided<[1], offset: ?>> to memref<2xf32>",
        *(0, 1, "offset mismatch"),
    ),
    (BUFFER + "memref.copy %m, %b : memref<?x4xf32> to memref<?x4xf32>", 3, 4, "size of 0-th source/target dim"),
    (
        "%0 = memref.expand_shape %m [[0, 1], [2]] output_shape [%n, 3, 4] : memref<?x4xf32> into memref<?x3x4xf32>",
        *(1, 2, "do not divide src dim evenly"),
    ),
    (
        SLICE + "%0 = linalg.copy ins(%t : tensor<?xf32>) outs(%s : tensor<?xf32>) -> tensor<?xf32>",
        *(3, 2, "dimension #0 of input/output operand #1 is incompatible"),
    ),
    (
        SLICE + "%w = tensor.empty() : tensor<2xf32>\n"
        "%0 = linalg.conv_1d ins(%t, %w : tensor<?xf32>, tensor<2xf32>) outs(%s : tensor<?xf32>) -> tensor<?xf32>",
        *(2, 3, "dimension #0 of input/output operand #0 is incompatible"),
    ),
]


def run(body, number):
    command = [sys.executable, "-m", "pyopt", "-generate-runtime-verification", "-O0", "--run"]
    text = PROGRAM.format(body=body, number=number)
    done = subprocess.run(command, input=text, capture_output=True, text=True, check=False)
    return done.returncode, done.stdout + done.stderr


@pytest.mark.parametrize(("body", "valid", "invalid", "message"), CASES)
def test_it_stops_just_past_the_edge(body, valid, invalid, message):
    assert run(body, valid) == (0, "")
    status, printed = run(body, invalid)
    assert status and "Runtime op verification failed" in printed and message in printed


def verified(text, options=""):
    module = pyopt.parse(text)
    pyopt.run_passes(module, f"generate-runtime-verification{{{options}}}")
    return str(module)


def test_the_message_has_the_op_unless_it_is_to_be_brief():
    text = "func.func @f(%m: memref<?xf32>) {\n%0 = memref.assume_alignment %m, 32 : memref<?xf32>\nreturn\n}"
    assert r"failed\0A%assume_align = memref.assume_alignment %arg0, 32 : memref<?xf32>\0A^ memref is" in verified(text)
    assert r"failed\0A^ memref is not aligned to 32\0ALocation: loc(" in verified(text, "verbose-level=0")


def test_what_is_sure_to_hold_is_not_asserted():
    text = "func.func @f(%m: memref<4xf32>) {\naffine.for %i = 0 to 4 { %0 = memref.load %m[%i] : memref<4xf32> }\nreturn\n}"
    assert "cf.assert" not in verified(text)
    assert "cf.assert" in verified(text.replace("to 4", "to 5"))
