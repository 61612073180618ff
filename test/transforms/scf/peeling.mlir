// RUN: pyopt %s -scf-for-loop-peeling -mlir-print-local-scope | FileCheck %s
// RUN: pyopt %s -scf-for-loop-peeling=skip-partial=false | FileCheck %s --check-prefix=ALL
// RUN: pyopt %s -scf-for-loop-peeling=peel-front | FileCheck %s --check-prefix=FRONT

func.func private @use(index)

// CHECK-LABEL: @tiles
// CHECK:         %[[SPLIT:.*]] = affine.apply affine_map<()[s0, s1, s2] -> (s1 - (s1 - s0) mod s2)>()[%c0, %dim, %c8]
// CHECK-NEXT:    scf.for %{{.*}} = %c0 to %[[SPLIT]] step %c8
// CHECK-NEXT:      call @use(%c8)
// CHECK-NEXT:      affine.min affine_map<(d0)[s0] -> (9, -d0 + s0)>
// CHECK:         scf.for %{{.*}} = %[[SPLIT]] to %dim step %c8
// CHECK-NEXT:      affine.apply affine_map<(d0)[s0] -> (-d0 + s0)>
func.func @tiles(%m: memref<?xf32>) {
  %c0 = arith.constant 0 : index
  %c8 = arith.constant 8 : index
  %n = memref.dim %m, %c0 : memref<?xf32>
  scf.for %i = %c0 to %n step %c8 {
    %size = affine.min affine_map<(d0)[s0] -> (8, s0 - d0)>(%i)[%n]
    func.call @use(%size) : (index) -> ()
    %wider = affine.min affine_map<(d0)[s0] -> (9, s0 - d0)>(%i)[%n]
    func.call @use(%wider) : (index) -> ()
  }
  return
}

// If the bounds are the wrong way round, neither loop may run.
// CHECK-LABEL: @perhaps_empty
// CHECK:         %[[START:.*]] = arith.maxsi %{{.*}}, %arg0
// CHECK:         scf.for %{{.*}} = %[[START]] to %arg1
// FRONT-LABEL: @perhaps_empty
// FRONT:         %[[RUNS:.*]] = arith.cmpi slt, %arg0, %arg1
// FRONT-NEXT:    scf.if %[[RUNS]]
// FRONT-NEXT:      scf.for %{{.*}} = %arg0 to %[[SECOND:.*]] step
// FRONT:         scf.for %{{.*}} = %[[SECOND]] to %arg1
func.func @perhaps_empty(%low: index, %high: index, %step: index) {
  scf.for %i = %low to %high step %step { func.call @use(%i) : (index) -> () }
  return
}

// CHECK-LABEL: @whole_steps
// CHECK:         scf.for
// CHECK-NOT:     scf.for
// FRONT-LABEL: @whole_steps
// FRONT:         scf.for %{{.*}} = %c0 to %c3 step %c3
// FRONT:         scf.for %{{.*}} = %c3 to %c12 step %c3
func.func @whole_steps() {
  %c0 = arith.constant 0 : index
  %c3 = arith.constant 3 : index
  %c12 = arith.constant 12 : index
  scf.for %i = %c0 to %c12 step %c3 { func.call @use(%i) : (index) -> () }
  return
}

// CHECK-LABEL: @nest
// CHECK-COUNT-5: scf.for
// CHECK-NOT:     scf.for
// ALL-LABEL:   @nest
// ALL-COUNT-6:   scf.for
func.func @nest(%low: index, %high: index, %step: index) {
  scf.for %i = %low to %high step %step {
    scf.for %j = %low to %high step %step { func.call @use(%j) : (index) -> () }
  }
  return
}
