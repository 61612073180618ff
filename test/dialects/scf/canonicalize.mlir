// RUN: pyopt %s -allow-unregistered-dialect -canonicalize | FileCheck %s

func.func private @step(index) -> index
func.func private @test(index) -> i1
func.func private @grow(tensor<?xf32>) -> tensor<?xf32>

// CHECK-LABEL: @trip_counts
// CHECK:         %[[ONCE:.*]] = call @step(%c6)
// CHECK-NOT:     scf.for
// CHECK:         return %arg0, %[[ONCE]], %arg1
func.func @trip_counts(%x: index, %y: index) -> (index, index, index) {
  %c2 = arith.constant 2 : index
  %c6 = arith.constant 6 : index
  %c7 = arith.constant 7 : index
  %never = scf.for %i = %c6 to %c2 step %y iter_args(%a = %x) -> index { scf.yield %i : index }
  %once = scf.for %i = %c6 to %c7 step %c2 iter_args(%a = %x) -> index {
    %0 = func.call @step(%i) : (index) -> index
    scf.yield %0 : index
  }
  // 255 trips, which do not fit a signed i8.
  %least = arith.constant -128 : i8
  %most = arith.constant 127 : i8
  %one = arith.constant 1 : i8
  %often = scf.for %i = %least to %most step %one iter_args(%a = %x) -> index : i8 { scf.yield %y : index }
  return %never, %once, %often : index, index, index
}

// The constant -1 is a large bound to an unsigned loop.
// CHECK-LABEL: @unsigned_loop_runs
// CHECK:         scf.for unsigned
func.func @unsigned_loop_runs() -> i8 {
  %one = arith.constant 1 : i8
  %most = arith.constant -1 : i8
  %0 = scf.for unsigned %i = %one to %most step %one iter_args(%a = %one) -> i8 : i8 { scf.yield %i : i8 }
  return %0 : i8
}

// CHECK-LABEL: @carried_values
// CHECK-NEXT:    %0 = scf.for {{.*}} iter_args(%arg3 = %arg0) -> (index)
// CHECK:         return %arg1, %0, %0
func.func @carried_values(%x: index, %y: index) -> (index, index, index) {
  %0:4 = scf.for %i = %x to %y step %y iter_args(%same = %y, %a = %x, %twin = %x, %dead = %x) -> (index, index, index, index) {
    %next = func.call @step(%twin) : (index) -> index
    scf.yield %same, %next, %next, %i : index, index, index, index
  }
  return %0#0, %0#1, %0#2 : index, index, index
}

// CHECK-LABEL: @swapped_values_stay
// CHECK-NEXT:    %0:2 = scf.for
func.func @swapped_values_stay(%x: index, %y: index) -> index {
  %0:2 = scf.for %i = %x to %y step %y iter_args(%a = %x, %b = %y) -> (index, index) {
    scf.yield %b, %a : index, index
  }
  return %0#0 : index
}

// CHECK-LABEL: @cast_moves_only_if_the_shape_is_kept
// CHECK:         scf.for {{.*}} -> (tensor<4xf32>)
// CHECK:         scf.for {{.*}} -> (tensor<?xf32>)
func.func @cast_moves_only_if_the_shape_is_kept(%t: tensor<4xf32>, %n: index, %m: index, %x: f32) -> (tensor<?xf32>, tensor<?xf32>) {
  %any = tensor.cast %t : tensor<4xf32> to tensor<?xf32>
  %0 = scf.for %i = %n to %m step %n iter_args(%a = %any) -> tensor<?xf32> {
    %next = tensor.insert %x into %a[%i] : tensor<?xf32>
    scf.yield %next : tensor<?xf32>
  }
  %1 = scf.for %i = %n to %m step %n iter_args(%a = %any) -> tensor<?xf32> {
    %next = func.call @grow(%a) : (tensor<?xf32>) -> tensor<?xf32>
    scf.yield %next : tensor<?xf32>
  }
  return %0, %1 : tensor<?xf32>, tensor<?xf32>
}

// CHECK-LABEL: @results_of_if
// CHECK:         %[[PICK:.*]] = arith.select %arg0, %arg1, %arg2
// CHECK:         %[[IF:.*]] = scf.if %arg0 -> (index)
// CHECK:         return %[[PICK]], %[[IF]], %arg0
func.func @results_of_if(%c: i1, %x: index, %y: index) -> (index, index, i1) {
  %0:3 = scf.if %c -> (index, index, i1) {
    %1 = func.call @step(%x) : (index) -> index
    scf.yield %x, %1, %c : index, index, i1
  } else {
    scf.yield %y, %y, %c : index, index, i1
  }
  return %0#0, %0#1, %0#2 : index, index, i1
}

// CHECK-LABEL: @adjacent_ifs
// CHECK-NEXT:    scf.if %arg0 {
// CHECK-NEXT:      call @step
// CHECK-NEXT:    } else {
// CHECK-NEXT:      call @test
// CHECK-NEXT:    }
// CHECK-NEXT:    scf.if %arg1 {
// CHECK-NOT:     else
func.func @adjacent_ifs(%c: i1, %d: i1, %x: index) {
  %true = arith.constant true
  %not = arith.xori %c, %true : i1
  scf.if %c { %0 = func.call @step(%x) : (index) -> index }
  scf.if %not { %0 = func.call @test(%x) : (index) -> i1 }
  scf.if %d { %0 = func.call @step(%x) : (index) -> index } else {}
  return
}

// CHECK-LABEL: @nested_ifs
// CHECK-NEXT:    %0 = arith.andi %arg0, %arg1
// CHECK-NEXT:    scf.if %0 {
// CHECK:         scf.if %arg1 {
// CHECK-NEXT:      scf.if %arg0 {
func.func @nested_ifs(%c: i1, %d: i1, %x: index) {
  scf.if %c { scf.if %d { %0 = func.call @step(%x) : (index) -> index } }
  scf.if %d {
    scf.if %c { %0 = func.call @step(%x) : (index) -> index } else { %0 = func.call @test(%x) : (index) -> i1 }
  }
  return
}

// CHECK-LABEL: @regions_that_run_once
// CHECK:         cf.cond_br %arg0
// CHECK:         call @step(%arg1)
// CHECK:         scf.execute_region no_inline
// CHECK-NOT:     scf.
func.func @regions_that_run_once(%c: i1, %x: index, %y: index) -> index {
  %two = arith.constant 2 : index
  %true = arith.constant true
  %0 = scf.index_switch %two -> index case 2 { scf.yield %x : index } default { scf.yield %y : index }
  %1 = scf.execute_region -> index {
    cf.cond_br %c, ^early, ^late
  ^early:
    scf.yield %y : index
  ^late:
    %2 = func.call @step(%0) : (index) -> index
    scf.yield %2 : index
  }
  scf.if %true {
    scf.execute_region no_inline {
      %2 = func.call @test(%x) : (index) -> i1
      ub.unreachable
    }
  }
  return %1 : index
}

// CHECK-LABEL: @while_knows_its_condition
// CHECK:         scf.condition(%{{.*}}) %arg2 : index
// CHECK:         %[[OTHER:.*]] = arith.cmpi ult
// CHECK-NEXT:    cf.assert %[[OTHER]], "unknown"
// CHECK-NOT:     cf.assert
func.func @while_knows_its_condition(%x: index, %n: index) {
  %0:2 = scf.while (%i = %x) : (index) -> (index, i1) {
    %less = arith.cmpi slt, %i, %n : index
    scf.condition(%less) %i, %less : index, i1
  } do {
  ^bb0(%i: index, %passed: i1):
    %other = arith.cmpi ult, %i, %n : index
    cf.assert %other, "unknown"
    %again = arith.cmpi slt, %i, %n : index
    cf.assert %again, "compared before"
    cf.assert %passed, "the condition itself"
    %next = func.call @step(%i) : (index) -> index
    scf.yield %next : index
  }
  return
}

// CHECK-LABEL: @if_moves_into_while_body
// CHECK-NOT:     scf.if
// CHECK:         } do {
// CHECK-NEXT:    ^bb0(%[[I:.*]]: index):
// CHECK-NEXT:      %[[NEXT:.*]] = func.call @step(%[[I]])
// CHECK-NEXT:      scf.yield %[[NEXT]]
func.func @if_moves_into_while_body(%x: index) -> index {
  %0 = scf.while (%i = %x) : (index) -> index {
    %more = func.call @test(%i) : (index) -> i1
    %next = scf.if %more -> index {
      %1 = func.call @step(%i) : (index) -> index
      scf.yield %1 : index
    } else {
      scf.yield %i : index
    }
    scf.condition(%more) %next : index
  } do {
  ^bb0(%i: index):
    scf.yield %i : index
  }
  return %0 : index
}

// CHECK-LABEL: @parallel_dimensions
// CHECK:         scf.parallel (%arg1, %arg2) = (%c0, %c0) to (%arg0, %arg0) step (%c1, %c1)
// CHECK-NEXT:      call @step(%c0)
// CHECK:         scf.parallel (%arg1) =
// CHECK-NEXT:      scf.parallel (%arg2) = (%c0) to (%arg1)
func.func @parallel_dimensions(%n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.parallel (%i, %once) = (%c0, %c0) to (%n, %c1) step (%c1, %c1) {
    scf.parallel (%j) = (%c0) to (%n) step (%c1) { %0 = func.call @step(%once) : (index) -> index }
  }
  scf.parallel (%i) = (%c0) to (%n) step (%c1) {
    scf.parallel (%j) = (%c0) to (%i) step (%c1) { %0 = func.call @step(%j) : (index) -> index }
  }
  return
}

// CHECK-LABEL: @forall_outputs
// CHECK:         %[[ALL:.*]] = scf.forall (%{{.*}}) in (4) shared_outs(%{{.*}} = %arg0) -> (tensor<4xf32>)
// CHECK:         %[[CAST:.*]] = tensor.cast %[[ALL]]
// CHECK:         return %[[CAST]], %arg0, %c4
func.func @forall_outputs(%t: tensor<4xf32>, %part: tensor<1xf32>) -> (tensor<?xf32>, tensor<4xf32>, index) {
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  %any = tensor.cast %t : tensor<4xf32> to tensor<?xf32>
  %0:2 = scf.forall (%i, %once) in (%c4, 1) shared_outs(%out = %any, %unwritten = %t) -> (tensor<?xf32>, tensor<4xf32>) {
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %part into %out[%i] [1] [1] : tensor<1xf32> into tensor<?xf32>
    }
  }
  %size = tensor.dim %0#0, %c0 : tensor<?xf32>
  return %0#0, %0#1, %size : tensor<?xf32>, tensor<4xf32>, index
}

// Each insertion of the one trip builds on the one before.
// CHECK-LABEL: @forall_of_one_trip
// CHECK-NEXT:    %[[FIRST:.*]] = tensor.insert_slice %arg1 into %arg0[0]
// CHECK-NEXT:    %[[BOTH:.*]] = tensor.insert_slice %arg1 into %[[FIRST]][2]
// CHECK-NEXT:    return %[[BOTH]]
func.func @forall_of_one_trip(%t: tensor<4xf32>, %part: tensor<1xf32>) -> tensor<4xf32> {
  %0 = scf.forall (%i) in (1) shared_outs(%out = %t) -> tensor<4xf32> {
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %part into %out[%i] [1] [1] : tensor<1xf32> into tensor<4xf32>
      tensor.parallel_insert_slice %part into %out[2] [1] [1] : tensor<1xf32> into tensor<4xf32>
    }
  }
  return %0 : tensor<4xf32>
}

// CHECK-LABEL: @negation_swaps_regions
// CHECK-NEXT: scf.if %arg0
// CHECK-NEXT: call @step(%arg2)
// CHECK-NEXT: else
// CHECK-NEXT: call @step(%arg1)
func.func @negation_swaps_regions(%c: i1, %a: index, %b: index) {
  %one = arith.constant true
  %not = arith.xori %c, %one : i1
  scf.if %not {
    %x = func.call @step(%a) : (index) -> index
  } else {
    %x = func.call @step(%b) : (index) -> index
  }
  return
}

// CHECK-LABEL: @negation_without_else
// CHECK: %[[NOT:.*]] = arith.xori
// CHECK-NEXT: scf.if %[[NOT]]
func.func @negation_without_else(%c: i1, %a: index) {
  %one = arith.constant true
  %not = arith.xori %c, %one : i1
  scf.if %not {
    %x = func.call @step(%a) : (index) -> index
  }
  return
}

// CHECK-LABEL: @yields_its_condition
// CHECK: %[[NOT:.*]] = arith.xori %arg0, %true
// CHECK: return %arg0, %[[NOT]]
func.func @yields_its_condition(%c: i1, %a: index) -> (i1, i1) {
  %r:2 = scf.if %c -> (i1, i1) {
    %x = func.call @step(%a) : (index) -> index
    %true = arith.constant true
    %false = arith.constant false
    scf.yield %true, %false : i1, i1
  } else {
    %true = arith.constant true
    %false = arith.constant false
    scf.yield %false, %true : i1, i1
  }
  return %r#0, %r#1 : i1, i1
}

// CHECK-LABEL: @condition_permutes_arguments
// CHECK: %[[R:.*]]:2 = scf.while (%[[A:.*]] = %arg0, %[[B:.*]] = %arg1)
// CHECK: scf.condition(%{{.*}}) %[[A]], %[[B]]
// CHECK: ^bb0(%[[X:.*]]: index, %[[Y:.*]]: index)
// CHECK-NEXT: %[[NEXT:.*]] = func.call @step(%[[Y]])
// CHECK-NEXT: scf.yield %[[NEXT]], %[[X]]
// CHECK: return %[[R]]#1, %[[R]]#0
func.func @condition_permutes_arguments(%first: index, %second: index) -> (index, index) {
  %r:2 = scf.while (%a = %first, %b = %second) : (index, index) -> (index, index) {
    %go = arith.cmpi ult, %a, %b : index
    scf.condition(%go) %b, %a : index, index
  } do {
  ^bb0(%b: index, %a: index):
    %next = func.call @step(%b) : (index) -> index
    scf.yield %next, %a : index, index
  }
  return %r#0, %r#1 : index, index
}

// CHECK-LABEL: @mapped_dimension_of_one_trip
// CHECK: scf.forall (%{{.*}}, %[[J:.*]]) in (1, 4)
// CHECK-NEXT: call @step(%c0)
// CHECK-NEXT: call @step(%[[J]])
func.func @mapped_dimension_of_one_trip() {
  scf.forall (%i, %j) in (1, 4) {
    %x = func.call @step(%i) : (index) -> index
    %y = func.call @step(%j) : (index) -> index
  } {mapping = [#gpu.thread<y>, #gpu.thread<x>]}
  return
}

// CHECK-LABEL: @size_of_shared_output
// CHECK-NOT: scf.forall
// CHECK: tensor.dim %arg0
func.func @size_of_shared_output(%t: tensor<?xf32>, %part: tensor<1xf32>, %dim: index) -> index {
  %r = scf.forall (%i) in (4) shared_outs(%out = %t) -> tensor<?xf32> {
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %part into %out[%i] [1] [1] : tensor<1xf32> into tensor<?xf32>
    }
  }
  %size = tensor.dim %r, %dim : tensor<?xf32>
  return %size : index
}

// CHECK-LABEL: @regions_of_one_block
// CHECK-NEXT: %[[X:.*]] = call @step(%arg0)
// CHECK-NEXT: scf.execute_region -> index no_inline
// CHECK-NEXT: call @step(%[[X]])
func.func @regions_of_one_block(%a: index) -> index {
  %x = scf.execute_region -> index {
    %next = func.call @step(%a) : (index) -> index
    scf.yield %next : index
  }
  %y = scf.execute_region -> index no_inline {
    %next = func.call @step(%x) : (index) -> index
    scf.yield %next : index
  }
  return %y : index
}
