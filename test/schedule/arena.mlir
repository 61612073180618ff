// RUN: pyopt %s -schedule-share-arena | FileCheck %s
// RUN: pyopt %s -schedule-share-arena --run | FileCheck %s --check-prefix=VALUE

!big = memref<4096xf32>

// The third buffer takes the place of the first. A small one and one that is returned stay as they are.
// CHECK-LABEL: @temporaries
// CHECK: %[[ARENA:.*]] = memref.alloc() {alignment = 64 : i64} : memref<32832xi8>
// CHECK: memref.view %[[ARENA]][%c0{{(_[0-9]+)?}}][]
// CHECK: memref.view %[[ARENA]][%c16448][]
// CHECK: memref.view %[[ARENA]][%c0{{(_[0-9]+)?}}][]
// CHECK: memref.alloc() : memref<4096xf32>
// CHECK: memref.alloc() : memref<4xf32>
// CHECK: memref.dealloc %[[ARENA]]
func.func @temporaries(%x: f32) -> !big {
  %a = memref.alloc() : !big
  %b = memref.alloc() : !big
  linalg.fill ins(%x : f32) outs(%a : !big)
  linalg.add ins(%a, %a : !big, !big) outs(%b : !big)
  memref.dealloc %a : !big
  %c = memref.alloc() : !big
  %result = memref.alloc() : !big
  %small = memref.alloc() : memref<4xf32>
  linalg.mul ins(%b, %b : !big, !big) outs(%c : !big)
  linalg.add ins(%b, %c : !big, !big) outs(%result : !big)
  memref.dealloc %small : memref<4xf32>
  memref.dealloc %b : !big
  memref.dealloc %c : !big
  return %result : !big
}

// VALUE: 42
func.func @main() {
  %three = arith.constant 3.0 : f32
  %last = arith.constant 4095 : index
  %result = func.call @temporaries(%three) : (f32) -> !big
  %x = memref.load %result[%last] : !big
  vector.print %x : f32
  memref.dealloc %result : !big
  return
}
