// RUN: pyopt %s -schedule-tensors --target=x86_64-linux-gnu --cpu=x86-64-v3 | FileCheck %s
// RUN: pyopt %s -schedule-tensors --exact-floats | FileCheck %s --check-prefix=EXACT

!t = tensor<256x256xf32>
!r = tensor<256xf32>

// A block of rows fills a quarter of the first cache. The sum is inverted once for each row.
// CHECK-LABEL: @rows
// CHECK: scf.for
// CHECK: ins(%{{.*}} : tensor<8x256xf32>) outs(%{{.*}} : tensor<8xf32>)
// CHECK: %[[INVERSE:.*]] = arith.divf
// CHECK: arith.mulf %{{.*}}, %[[INVERSE]]
// CHECK: tensor.insert_slice
// EXACT-LABEL: @rows
// EXACT-NOT: arith.mulf
// EXACT: return
func.func @rows(%a: !t, %start: !r) -> !t {
  %e = tensor.empty() : !t
  %sums = linalg.reduce { arith.addf } ins(%a : !t) outs(%start : !r) dimensions = [1]
  %wide = linalg.broadcast ins(%sums : !r) outs(%e : !t) dimensions = [1]
  %0 = linalg.div ins(%a, %wide : !t, !t) outs(%e : !t) -> !t
  return %0 : !t
}

// CHECK-LABEL: @columns
// CHECK: scf.for
// CHECK: ins(%{{.*}} : tensor<256x64xf32>) outs(%{{.*}} : tensor<64xf32>)
func.func @columns(%a: !t, %start: !r) -> !t {
  %e = tensor.empty() : !t
  %sums = linalg.reduce { arith.addf } ins(%a : !t) outs(%start : !r) dimensions = [0]
  %wide = linalg.broadcast ins(%sums : !r) outs(%e : !t) dimensions = [0]
  %0 = linalg.div ins(%a, %wide : !t, !t) outs(%e : !t) -> !t
  return %0 : !t
}

// Here a row of the result needs the sums of all rows.
// CHECK-LABEL: @not_rows
// CHECK-NOT: scf.for
// CHECK: return
func.func @not_rows(%a: !t, %start: !r) -> !t {
  %e = tensor.empty() : !t
  %sums = linalg.reduce { arith.addf } ins(%a : !t) outs(%start : !r) dimensions = [1]
  %wide = linalg.broadcast ins(%sums : !r) outs(%e : !t) dimensions = [1]
  %tall = linalg.broadcast ins(%sums : !r) outs(%e : !t) dimensions = [0]
  %0 = linalg.div ins(%tall, %wide : !t, !t) outs(%e : !t) -> !t
  return %0 : !t
}

// The quotient of an exact number stays exact.
// CHECK-LABEL: @not_a_sum
// CHECK-NOT: arith.mulf
// CHECK: return
func.func @not_a_sum(%a: !t, %start: !r) -> !t {
  %e = tensor.empty() : !t
  %tops = linalg.reduce { arith.maximumf } ins(%a : !t) outs(%start : !r) dimensions = [1]
  %wide = linalg.broadcast ins(%tops : !r) outs(%e : !t) dimensions = [1]
  %0 = linalg.div ins(%a, %wide : !t, !t) outs(%e : !t) -> !t
  return %0 : !t
}

// CHECK-LABEL: @cheap_is_recomputed
// CHECK-COUNT-2: arith.mulf
func.func @cheap_is_recomputed(%a: !t, %start: !r) -> !t {
  %e = tensor.empty() : !t
  %squares = linalg.square ins(%a : !t) outs(%e : !t) -> !t
  %sums = linalg.reduce { arith.addf } ins(%squares : !t) outs(%start : !r) dimensions = [1]
  %wide = linalg.broadcast ins(%sums : !r) outs(%e : !t) dimensions = [1]
  %0 = linalg.sub ins(%squares, %wide : !t, !t) outs(%e : !t) -> !t
  return %0 : !t
}

// It is stored where the result goes.
// CHECK-LABEL: @costly_is_stored
// CHECK: %[[PLACE:.*]] = tensor.extract_slice
// CHECK: %[[POWERS:.*]] = linalg.generic {{.*}} outs(%[[PLACE]] :
// CHECK: math.exp
// CHECK-NOT: math.exp
// CHECK: outs(%[[POWERS]] :
// CHECK-NOT: math.exp
func.func @costly_is_stored(%a: !t, %start: !r) -> !t {
  %e = tensor.empty() : !t
  %powers = linalg.exp ins(%a : !t) outs(%e : !t) -> !t
  %sums = linalg.reduce { arith.addf } ins(%powers : !t) outs(%start : !r) dimensions = [1]
  %wide = linalg.broadcast ins(%sums : !r) outs(%e : !t) dimensions = [1]
  %0 = linalg.sub ins(%powers, %wide : !t, !t) outs(%e : !t) -> !t
  return %0 : !t
}

// Only the first has the maximum of its own row taken off.
// CHECK-LABEL: @exponents
// CHECK: math.exp %{{.*}} {schedule.below_maximum}
// CHECK-NOT: below_maximum
func.func @exponents(%a: !t, %b: !t, %start: !r) -> (!t, !t, !t) {
  %e = tensor.empty() : !t
  %tops = linalg.reduce { arith.maximumf } ins(%a : !t) outs(%start : !r) dimensions = [1]
  %wide = linalg.broadcast ins(%tops : !r) outs(%e : !t) dimensions = [1]
  %tall = linalg.broadcast ins(%tops : !r) outs(%e : !t) dimensions = [0]
  %own = linalg.sub ins(%a, %wide : !t, !t) outs(%e : !t) -> !t
  %0 = linalg.exp ins(%own : !t) outs(%e : !t) -> !t
  %other_row = linalg.sub ins(%a, %tall : !t, !t) outs(%e : !t) -> !t
  %1 = linalg.exp ins(%other_row : !t) outs(%e : !t) -> !t
  %other_tensor = linalg.sub ins(%b, %wide : !t, !t) outs(%e : !t) -> !t
  %2 = linalg.exp ins(%other_tensor : !t) outs(%e : !t) -> !t
  return %0, %1, %2 : !t, !t, !t
}

// Any block would be a sliver of one of the two layouts.
// CHECK-LABEL: @around_a_transpose
// CHECK-NOT: scf.for
// CHECK: return
func.func @around_a_transpose(%a: !t) -> !t {
  %e = tensor.empty() : !t
  %powers = linalg.exp ins(%a : !t) outs(%e : !t) -> !t
  %turned = linalg.transpose ins(%powers : !t) outs(%e : !t) permutation = [1, 0]
  %0 = linalg.add ins(%turned, %turned : !t, !t) outs(%e : !t) -> !t
  %1 = linalg.div ins(%0, %turned : !t, !t) outs(%e : !t) -> !t
  return %1 : !t
}
