// RUN: pyopt %S/Inputs/scalable.mlir -fix-vscale --run | FileCheck %s --check-prefix=ONE
// RUN: pyopt %S/Inputs/scalable.mlir -fix-vscale=vscale=2 --run | FileCheck %s --check-prefix=TWO
// RUN: pyopt %s -lower-vectors --target=x86_64 --vscale=2 | FileCheck %s --check-prefix=FIXED
// RUN: pyopt %s -lower-vectors --target=aarch64 --features=+sve | FileCheck %s --check-prefix=KEPT

// ONE: ( ( 105, 107 ), ( 110, 120 ) )
// ONE-NEXT: ( 4, 5 )
// ONE-NEXT: ( 1, 4, 4, 5 )
// ONE-NEXT: ( 100, 101, 105, 109 )
// ONE-NEXT: 6

// TWO: ( ( 105, 107, 109, 100 ), ( 110, 120, 130, 100 ) )
// TWO-NEXT: ( 4, 5, 6, 0 )
// TWO-NEXT: ( 1, 4, 4, 5, 0, 6, 0, 0 )
// TWO-NEXT: ( 100, 101, 105, 109, 114, 114, 120, 120 )
// TWO-NEXT: 28

// FIXED: @length(%arg0: memref<?xvector<8xf32>>)
// FIXED-NEXT: arith.constant 2 : index
// KEPT: @length(%arg0: memref<?xvector<[4]xf32>>)
// KEPT-NEXT: vector.vscale
func.func @length(%rows: memref<?xvector<[4]xf32>>) -> index {
  %vscale = vector.vscale
  return %vscale : index
}
