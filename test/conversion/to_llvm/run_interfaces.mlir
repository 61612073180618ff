// RUN: not pyopt %s -O0 --run 2>&1 | FileCheck %s
// RUN: not pyopt %s -convert-func-to-llvm=use-bare-ptr-memref-call-conv -finalize-memref-to-llvm=use-aligned-alloc \
// RUN:   --run 2>&1 | FileCheck %s

func.func @filled(%x: i32) -> (memref<2xi32>, i32) {
  %c1 = arith.constant 1 : index
  %m = memref.alloc() {alignment = 4096} : memref<2xi32>
  memref.store %x, %m[%c1] : memref<2xi32>
  return %m, %x : memref<2xi32>, i32
}

func.func @main() {
  %c1 = arith.constant 1 : index
  %x = arith.constant 21 : i32
  %m, %same = call @filled(%x) : (i32) -> (memref<2xi32>, i32)
  %y = memref.load %m[%c1] : memref<2xi32>
  memref.dealloc %m : memref<2xi32>
  // CHECK: 21
  vector.print %y : i32
  %equal = arith.cmpi eq, %y, %same : i32
  cf.assert %equal, "holds"
  %unequal = arith.cmpi ne, %y, %same : i32
  // CHECK-NOT: holds
  // CHECK: error: assertion failed: does not hold
  cf.assert %unequal, "does not hold"
  return
}
