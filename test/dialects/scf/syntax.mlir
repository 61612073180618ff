// RUN: pyopt %s -mlir-print-op-generic | pyopt | FileCheck %s

func.func @sequential(%n: i16, %c: i1, %i: index) {
  // CHECK: %0 = scf.for unsigned %arg3 = %arg0 to %arg0 step %arg0 iter_args(%arg4 = %arg1) -> (i1) : i16 {
  %0 = scf.for unsigned %k = %n to %n step %n iter_args(%x = %c) -> i1 : i16 {
    scf.yield %x : i1
  }
  // CHECK:      scf.if %arg1 {
  // CHECK-NEXT: } else {
  // CHECK-NEXT: } {note}
  scf.if %c {} else {} {note}
  // CHECK:      scf.while (%arg3 = %arg0) : (i16) -> i1 {
  // CHECK-NEXT:   scf.condition(%arg1) %arg1 : i1
  // CHECK:      } attributes {note}
  %1 = scf.while (%x = %n) : (i16) -> i1 {
    scf.condition(%c) %c : i1
  } do {
  ^bb0(%y: i1):
    scf.yield %n : i16
  } attributes {note}
  // CHECK: scf.execute_region -> i16 no_inline {
  %2 = scf.execute_region -> i16 no_inline {
    cf.br ^end
  ^end:
    scf.yield %n : i16
  }
  // CHECK:      scf.index_switch %arg2 -> i1
  // CHECK-NEXT: case -3 {
  // CHECK:      default {
  %3 = scf.index_switch %i -> i1 case -3 { scf.yield %c : i1 } default { scf.yield %0 : i1 }
  return
}

func.func @parallel(%n: index, %x: f32, %t: tensor<?xf32>, %part: tensor<1xf32>) {
  // CHECK:      scf.parallel (%arg4) = (%arg0) to (%arg0) step (%arg0) init (%arg1) -> f32 {
  // CHECK-NEXT:   scf.reduce(%arg1 : f32) {
  %0 = scf.parallel (%i) = (%n) to (%n) step (%n) init (%x) -> f32 {
    scf.reduce(%x : f32) {
    ^bb0(%a: f32, %b: f32):
      scf.reduce.return %b : f32
    }
  }
  // CHECK:      scf.forall (%arg4) in (%arg0) shared_outs(%arg5 = %arg2) -> (tensor<?xf32>) {
  // CHECK-NEXT:   scf.forall.in_parallel {
  %1 = scf.forall (%i) = (0) to (%n) step (1) shared_outs(%out = %t) -> tensor<?xf32> {
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %part into %out[%i] [1] [1] : tensor<1xf32> into tensor<?xf32>
    }
  }
  // CHECK:      scf.forall (%arg4, %arg5) = (1, 0) to (%arg0, 8) step (2, %arg0) {
  // CHECK-NEXT: }
  scf.forall (%i, %j) = (1, 0) to (%n, 8) step (2, %n) {}
  return
}
