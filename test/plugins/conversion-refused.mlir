// RUN: pyopt %s --load-dialect-plugin=%S/Inputs/geometry.py -lower-plugin-ops -split-input-file -verify-diagnostics

func.func @no_lowering(%point: !geo.point) {
  // expected-error @+1 {{'geo.stuck' op cannot be lowered: no function is registered for it with @lowers}}
  geo.stuck %point
  return
}

// -----

// expected-error @+1 {{a type in its attributes does not become exactly one}}
memref.global "private" @points : memref<2x!geo.point>
