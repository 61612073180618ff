// RUN: pyopt %s --load-dialect-plugin=%S/Inputs/geometry.py -lower-plugin-ops -split-input-file -verify-diagnostics \
// RUN:   | FileCheck %s

// CHECK: func.func private @containers(tuple<i32, i32, f32>, (i32, i32) -> (), tensor<2xi32>, tensor<2xi32>)
func.func private @containers(tuple<!geo.point, f32>, (!geo.point) -> !geo.nothing, tensor<2x!geo.point>)

// -----

func.func @no_lowering(%point: !geo.point) {
  // expected-error @+1 {{'geo.stuck' op cannot be lowered: no function is registered for it with @lowers}}
  geo.stuck %point
  return
}

// -----

// expected-error @+1 {{it works on a value that does not become exactly one}}
memref.global "private" @points : memref<2x!geo.point>
