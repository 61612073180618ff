// RUN: pyopt %s -schedule-share-buffers | FileCheck %s

!t = memref<8192xf32>
func.func private @use(!t, !t)

// The third takes the place of the first. The result is the caller's to free.
// CHECK-LABEL: @chain
// CHECK: %[[ARENA:.*]] = memref.alloc() {alignment = 64 : i64} : memref<65664xi8>
// CHECK: memref.view %[[ARENA]][%c0]
// CHECK: memref.view %[[ARENA]][%c32832]
// CHECK: memref.view %[[ARENA]][%c0{{.*}}]
// CHECK: %[[RESULT:.*]] = memref.alloc() : memref<8192xf32>
// CHECK-NEXT: call @use
// CHECK-NEXT: memref.dealloc %[[ARENA]]
// CHECK-NEXT: return %[[RESULT]]
func.func @chain() -> !t {
  %a = memref.alloc() : !t
  %b = memref.alloc() : !t
  call @use(%a, %b) : (!t, !t) -> ()
  memref.dealloc %a : !t
  %c = memref.alloc() : !t
  call @use(%b, %c) : (!t, !t) -> ()
  memref.dealloc %b : !t
  %d = memref.alloc() : !t
  call @use(%c, %d) : (!t, !t) -> ()
  memref.dealloc %c : !t
  return %d : !t
}

// CHECK-LABEL: @unfit
// CHECK-NOT: memref.view
func.func @unfit(%n: index, %early: i1) {
  %plain = memref.alloc() : !t
  %other = memref.alloc() : !t
  %small = memref.alloc() : memref<8xf32>
  %huge = memref.alloc() : memref<16000000xf32>
  %unknown = memref.alloc(%n) : memref<?xf32>
  %aligned = memref.alloc() {alignment = 4096} : !t
  %sometimes = memref.alloc() : !t
  scf.if %early {
    memref.dealloc %sometimes : !t
  }
  memref.dealloc %plain : !t
  memref.dealloc %other : !t
  memref.dealloc %small : memref<8xf32>
  memref.dealloc %huge : memref<16000000xf32>
  memref.dealloc %unknown : memref<?xf32>
  memref.dealloc %aligned : !t
  return
}
