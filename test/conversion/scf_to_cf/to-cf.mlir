// RUN: pyopt %s -convert-scf-to-cf | FileCheck %s
// RUN: pyopt %s -scf-forall-to-for | FileCheck %s --check-prefix=FOR
// RUN: pyopt %s -O0 --run | FileCheck %s --check-prefix=VALUES

// CHECK-LABEL: @count
// CHECK:         cf.br ^bb1(%arg0, %arg0 : i8, i8)
// CHECK-NEXT:  ^bb1(%[[I:.*]]: i8, %[[SUM:.*]]: i8):
// CHECK-NEXT:    arith.cmpi ult, %[[I]], %arg1
// CHECK:       ^bb3:
// CHECK-NEXT:    return %[[SUM]]
func.func @count(%one: i8, %end: i8) -> i8 {
  %0 = scf.for unsigned %i = %one to %end step %one iter_args(%sum = %one) -> i8 : i8 {
    %next = arith.addi %sum, %one : i8
    scf.yield %next : i8
  }
  return %0 : i8
}

// CHECK-LABEL: @choose
// CHECK:         arith.index_cast %arg0 : index to i64
// CHECK-NEXT:    cf.switch
func.func @choose(%x: index) -> index {
  %zero = arith.constant 0 : index
  %0 = scf.index_switch %x -> index
  case 1 { scf.yield %zero : index }
  default {
    %1 = scf.execute_region -> index { scf.yield %x : index }
    scf.yield %1 : index
  }
  return %0 : index
}

// A second region that only hands values back needs no block.
// CHECK-LABEL: @double_until
// CHECK:         cf.cond_br %{{.*}}, ^bb1(%{{.*}} : index), ^bb2
func.func @double_until(%x: index, %limit: index) -> index {
  %0 = scf.while (%a = %x) : (index) -> index {
    %twice = arith.addi %a, %a : index
    %more = arith.cmpi slt, %twice, %limit : index
    scf.condition(%more) %twice : index
  } do {
  ^bb0(%a: index):
    scf.yield %a : index
  }
  return %0 : index
}

// CHECK-LABEL: @sum_of_products
// CHECK-NOT:     scf.
// FOR-LABEL:   @sum_of_products
// FOR:           scf.parallel
func.func @sum_of_products(%n: index) -> index {
  %one = arith.constant 1 : index
  %0 = scf.parallel (%i, %j) = (%one, %one) to (%n, %n) step (%one, %one) init (%n) -> index {
    %product = arith.muli %i, %j : index
    scf.reduce(%product : index) {
    ^bb0(%a: index, %b: index):
      %sum = arith.addi %a, %b : index
      scf.reduce.return %sum : index
    }
  }
  return %0 : index
}

// FOR-LABEL: @odd_places
// FOR:         scf.for %[[I:.*]] = %c1 to %c4 step %c2 iter_args(%[[OUT:.*]] = %{{.*}})
// FOR:           tensor.insert_slice %{{.*}} into %[[OUT]][%[[I]]]
func.func @odd_places(%at: index) -> index {
  %zeros = arith.constant dense<0> : tensor<4xindex>
  %0 = scf.forall (%i) = (1) to (4) step (2) shared_outs(%out = %zeros) -> tensor<4xindex> {
    %part = tensor.from_elements %i : tensor<1xindex>
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %part into %out[%i] [1] [1] : tensor<1xindex> into tensor<4xindex>
    }
  }
  %1 = tensor.extract %0[%at] : tensor<4xindex>
  return %1 : index
}

// VALUES:      -56
// VALUES-NEXT: 4294967297
// VALUES-NEXT: 12
// VALUES-NEXT: 231
// VALUES-NEXT: 3
func.func @main() {
  %one = arith.constant 1 : i8
  %end = arith.constant 200 : i8
  %large = arith.constant 0x100000001 : index
  %c3 = arith.constant 3 : index
  %c6 = arith.constant 6 : index
  %c7 = arith.constant 7 : index
  %0 = call @count(%one, %end) : (i8, i8) -> i8
  vector.print %0 : i8
  %1 = call @choose(%large) : (index) -> index
  vector.print %1 : index
  %2 = call @double_until(%c3, %c7) : (index, index) -> index
  vector.print %2 : index
  %3 = call @sum_of_products(%c6) : (index) -> index
  vector.print %3 : index
  %4 = call @odd_places(%c3) : (index) -> index
  vector.print %4 : index
  return
}
