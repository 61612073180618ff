// RUN: pyopt %s -schedule-hoist-scratch | FileCheck %s

func.func private @use(memref<?xf32>)

// CHECK-LABEL: @same_size
// CHECK-NEXT: %[[SIZE:.*]] = arith.muli
// CHECK-NEXT: memref.alloc(%[[SIZE]])
// CHECK-NEXT: scf.for
// CHECK-NEXT: call @use
// CHECK-NEXT: }
// CHECK-NEXT: memref.dealloc
func.func @same_size(%from: index, %to: index, %step: index) {
  scf.for %i = %from to %to step %step {
    %size = arith.muli %step, %step : index
    %scratch = memref.alloc(%size) : memref<?xf32>
    func.call @use(%scratch) : (memref<?xf32>) -> ()
    memref.dealloc %scratch : memref<?xf32>
  }
  return
}

// The first size changes with each trip, and the second may divide by zero if there is no trip.
// CHECK-LABEL: @sizes_that_stay
// CHECK-NEXT: scf.for
// CHECK-COUNT-2: memref.dealloc
// CHECK-NEXT: }
func.func @sizes_that_stay(%from: index, %to: index, %step: index) {
  scf.for %i = %from to %to step %step {
    %share = arith.divui %step, %to : index
    %growing = memref.alloc(%i) : memref<?xf32>
    %divided = memref.alloc(%share) : memref<?xf32>
    memref.dealloc %growing : memref<?xf32>
    memref.dealloc %divided : memref<?xf32>
  }
  return
}

// CHECK-LABEL: @threads_need_their_own
// CHECK-NEXT: scf.for
// CHECK-NEXT: memref.alloc
func.func @threads_need_their_own(%from: index, %to: index, %step: index) {
  scf.for %i = %from to %to step %step {
    %scratch = memref.alloc(%step) : memref<?xf32>
    func.call @use(%scratch) : (memref<?xf32>) -> ()
    memref.dealloc %scratch : memref<?xf32>
  } {schedule.parallel}
  return
}
