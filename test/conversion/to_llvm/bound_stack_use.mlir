// RUN: pyopt %s -bound-stack-use | FileCheck %s

// CHECK-LABEL: @given_back_each_iteration
// CHECK-NEXT: scf.for
// CHECK-NEXT: %[[MARK:.*]] = llvm.intr.stacksave
// CHECK-NEXT: memref.alloca
// CHECK-NEXT: llvm.intr.stackrestore %[[MARK]]
func.func @given_back_each_iteration(%n: index) {
  scf.for %i = %n to %n step %n {
    %0 = memref.alloca(%i) : memref<?xf32>
  }
  return
}

// CHECK-LABEL: @one_slot_will_do
// CHECK-NOT: stacksave
// CHECK-NOT: alloca_scope
func.func @one_slot_will_do() {
  memref.alloca_scope {
    %0 = memref.alloca() : memref<4xf32>
  }
  return
}

// CHECK-LABEL: @carried_to_the_next_iteration
// CHECK-NOT: stacksave
func.func @carried_to_the_next_iteration(%n: index, %first: memref<*xf32>, %m: memref<4xf32>) {
  %last = scf.for %i = %n to %n step %n iter_args(%previous = %first) -> memref<*xf32> {
    %0 = memref.alloca(%i) : memref<?xf32>
    %erased = memref.cast %m : memref<4xf32> to memref<*xf32>
    scf.yield %erased : memref<*xf32>
  }
  return
}
