// RUN: pyopt %s -transform-interpreter | FileCheck %s
// RUN: pyopt %s -transform-interpreter --run -O0 | FileCheck %s --check-prefix=VALUE

// CHECK-LABEL: func.func @main
// CHECK: scf.for
// CHECK: memref.subview
// CHECK: linalg.dot
// Every third of ten twos, squared and added to a two.
// VALUE: 1.800000e+01
module attributes {transform.with_named_sequence} {
  func.func @main() -> f32 {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c3 = arith.constant 3 : index
    %c10 = arith.constant 10 : index
    %two = arith.constant 2.0 : f32
    %buffer = linalg.buffer_alloc %c10 : !linalg.buffer<f32>
    %all = linalg.range %c0:%c10:%c1 : !linalg.range
    %thirds = linalg.range %c0:%c10:%c3 : !linalg.range
    %view = linalg.view %buffer[%all] : !linalg.view<?xf32>
    %x = linalg.slice %view[%thirds] : !linalg.view<?xf32>, !linalg.range, !linalg.view<?xf32>
    %sum = linalg.slice %view[%c1] : !linalg.view<?xf32>, index, !linalg.view<f32>
    linalg.fill ins(%two : f32) outs(%view : !linalg.view<?xf32>)
    linalg.dot ins(%x, %x : !linalg.view<?xf32>, !linalg.view<?xf32>) outs(%sum : !linalg.view<f32>)
    %result = linalg.load %sum[] : !linalg.view<f32>
    return %result : f32
  }
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %dot = transform.structured.match ops{["linalg.dot"]} in %root : (!transform.any_op) -> !transform.any_op
    %tiled, %loop = transform.structured.tile_using_for %dot tile_sizes [3]
        : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
    transform.yield
  }
}
