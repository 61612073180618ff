// DEFINE: %{pyopt} = pyopt %s --load-dialect-plugin=%S/Inputs/geometry.py
// RUN: %{pyopt} -transform-interpreter | FileCheck %s --check-prefix=TILED
// RUN: %{pyopt} -one-shot-bufferize | FileCheck %s --check-prefix=BUFFERS
// RUN: %{pyopt} --run | FileCheck %s
// RUN: %{pyopt} -transform-interpreter --run | FileCheck %s

// TILED:      scf.for {{.*}} step %c2
// TILED:        tensor.extract_slice
// TILED:        tensor.extract_slice
// TILED-NEXT:   geo.shift {{.*}} : tensor<?xi32>, tensor<?xi32>
// TILED-NEXT:   tensor.insert_slice
// The destination is read later, so it gets a new buffer. The op reads none of it, so that is not filled.
// BUFFERS-COUNT-2: memref.alloc
// BUFFERS-NOT:     memref.copy
// BUFFERS:         return
// CHECK:      14
// CHECK-NEXT: 4
func.func @main() -> (i32, i32) {
  %c4 = arith.constant 4 : index
  %c5 = arith.constant 5 : index
  %ten = arith.constant 10 : i32
  %by = unit.metres %ten
  %ramp = geo.ramp %c5
  %moved = geo.shift %ramp by %by into %ramp : tensor<?xi32>, tensor<?xi32>
  %new = tensor.extract %moved[%c4] : tensor<?xi32>
  %old = tensor.extract %ramp[%c4] : tensor<?xi32>
  return %new, %old : i32, i32
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["geo.shift"]} in %root : (!transform.any_op) -> !transform.any_op
    %tile, %loop = transform.structured.tile_using_for %op tile_sizes [2]
      : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
    transform.yield
  }
}
