// RUN: not pyopt %s --load-pass-plugin=%S/Inputs/wrong_passes.py --check-passes -cse -wrong-patterns -wrong-edits \
// RUN:   -split-input-file 2>&1 >/dev/null | FileCheck %s

// CHECK: error: pass 'wrong-patterns' changes what '@at_minimum' does: result #1 is false before the pass, and true after it
// CHECK: note: the arguments are ({{.*}}, -9223372036854775808 : i64)
// CHECK: note: the difference first shows after the pattern 'absolute_is_natural' on this 'arith.cmpi'
// CHECK-NEXT: %natural = arith.cmpi
func.func @at_minimum(%other: i64, %x: i64) -> (i64, i1, i64) {
  %zero = arith.constant 0 : i64
  %two = arith.constant 2 : i64
  %first = arith.muli %other, %two : i64
  %size = math.absi %x : i64
  %natural = arith.cmpi sge, %size, %zero : i64
  %last = arith.muli %x, %two : i64
  return %first, %natural, %last : i64, i1, i64
}

// -----

// CHECK: error: pass 'wrong-patterns' changes what '@for_nan' does: result #0 is false before the pass, and true after it
// CHECK: note: the arguments are (nan : f32)
// CHECK: note: the difference first shows after the pattern 'equal_to_itself'
func.func @for_nan(%x: f32) -> i1 {
  %same = arith.cmpf oeq, %x, %x : f32
  return %same : i1
}

// -----

// CHECK: changes what '@for_negative_zero' does: result #0 at {{.*}} is 0.0 before the pass, and -0.0 after it
// CHECK: the pattern 'add_zero'
func.func @for_negative_zero(%t: tensor<?xf64>) -> tensor<?xf64> {
  %zero = arith.constant 0.0 : f64
  %sums = linalg.map ins(%t : tensor<?xf64>) outs(%t : tensor<?xf64>) (%x: f64, %unused: f64) {
    %sum = arith.addf %x, %zero : f64
    linalg.yield %sum : f64
  }
  return %sums : tensor<?xf64>
}

// -----

// CHECK: error: pass 'wrong-edits' changes what '@in_memory' does: the memory of argument #0 at [2] is 77 before the pass
// CHECK-NOT: first shows
func.func @in_memory(%m: memref<4xi32>) {
  %at = arith.constant 2 : index
  %x = arith.constant 77 : i32
  memref.store %x, %m[%at] {drop} : memref<4xi32>
  return
}

// -----

// CHECK: changes what '@in_global' does: the global @total is 77 before the pass, and 5 after it
memref.global @total : memref<i32> = dense<5>
func.func @in_global() {
  %m = memref.get_global @total : memref<i32>
  %x = arith.constant 77 : i32
  memref.store %x, %m[] {drop} : memref<i32>
  return
}

// -----

// CHECK: changes what '@in_output' does: the printed text is 'hello' before the pass, and '' after it
func.func @in_output() {
  vector.print str "hello" {drop}
  return
}

// -----

// CHECK: changes what '@adds_a_fault' does: it returns before the pass, and ends with undefined behaviour in 'arith.divui': division by zero
// CHECK: note: the arguments are ({{.*}}, 0 : i32)
func.func @adds_a_fault(%a: i32, %b: i32) -> i32 {
  %zero = arith.constant 0 : i32
  %safe = arith.cmpi ne, %b, %zero : i32
  %r = scf.if %safe -> i32 {
    %q = arith.divui %a, %b {hoist} : i32
    scf.yield %q : i32
  } else {
    scf.yield %zero : i32
  }
  return %r : i32
}

// -----

// CHECK: changes what '@adds_poison' does: result #0 is {{.*}} before the pass, and poison after it
func.func @adds_poison(%a: i16, %b: i16) -> i16 {
  %sum = arith.addi %a, %b {promise} : i16
  return %sum : i16
}

// -----

// CHECK: changes what '@loses_an_assertion' does: it ends with assertion failed: must hold before the pass, and returns after it
func.func @loses_an_assertion(%c: i1) {
  cf.assert %c, "must hold" {drop}
  return
}

// -----

// The freedom to reorder a sum does not excuse a wrong sum.
// CHECK: changes what '@in_reduction' does: result #0
func.func @in_reduction(%a: vector<8xf32>) -> f32 {
  %squares = arith.mulf %a, %a {drop} : vector<8xf32>
  %sum = vector.reduction <add>, %squares : vector<8xf32> into f32
  return %sum : f32
}

// -----

// CHECK: changes what '@caller' does
func.func private @callee(%a: i32) -> i32 {
  %square = arith.muli %a, %a {drop} : i32
  return %square : i32
}
func.func @caller(%a: i32) -> i32 {
  %r = call @callee(%a) : (i32) -> i32
  return %r : i32
}
