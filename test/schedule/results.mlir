// RUN: pyopt %s -schedule-trim-results | FileCheck %s

#all = affine_map<(i, j) -> (i, j)>
#row = affine_map<(i, j) -> (i)>
#kept = affine_map<(i, j) -> (i, 0)>
#pair = {indexing_maps = [#all, #row, #row], iterator_types = ["parallel", "reduction"]}
!t = tensor<8x32xf32>
!v = tensor<8xf32>
!i = tensor<8xindex>

// CHECK-LABEL: @unused_index
// CHECK: %[[MAX:.*]] = linalg.generic {{.*}} outs(%arg1 : tensor<8xf32>)
// CHECK-NEXT: ^bb0
// CHECK-NEXT: arith.maximumf
// CHECK-NEXT: linalg.yield
// CHECK-NOT: tensor.expand_shape
// CHECK: ins(%[[MAX]] : tensor<8xf32>)
func.func @unused_index(%x: !t, %low: !v, %zero: !i) -> !t {
  %0:2 = linalg.generic #pair ins(%x : !t) outs(%low, %zero : !v, !i) {
  ^bb0(%in: f32, %best: f32, %at: index):
    %j = linalg.index 1 : index
    %max = arith.maximumf %in, %best : f32
    %wins = arith.cmpf ogt, %in, %best : f32
    %where = arith.select %wins, %j, %at : index
    linalg.yield %max, %where : f32, index
  } -> (!v, !i)
  %column = tensor.expand_shape %0#0 [[0, 1]] output_shape [8, 1] : !v into tensor<8x1xf32>
  %1 = linalg.generic {indexing_maps = [#kept, #all], iterator_types = ["parallel", "parallel"]}
      ins(%column : tensor<8x1xf32>) outs(%x : !t) {
  ^bb0(%max: f32, %in: f32):
    %less = arith.subf %in, %max : f32
    linalg.yield %less : f32
  } -> !t
  return %1 : !t
}

// Nothing outside uses the maximum, but the index depends on it.
// CHECK-LABEL: @unused_maximum
// CHECK: :2 = linalg.generic
func.func @unused_maximum(%x: !t, %low: !v, %zero: !i) -> !i {
  %0:2 = linalg.generic #pair ins(%x : !t) outs(%low, %zero : !v, !i) {
  ^bb0(%in: f32, %best: f32, %at: index):
    %j = linalg.index 1 : index
    %max = arith.maximumf %in, %best : f32
    %wins = arith.cmpf ogt, %in, %best : f32
    %where = arith.select %wins, %j, %at : index
    linalg.yield %max, %where : f32, index
  } -> (!v, !i)
  return %0#1 : !i
}

// CHECK-LABEL: @assertion_needs_it
// CHECK: :2 = linalg.generic
func.func @assertion_needs_it(%x: !t, %a: !v, %b: !v) -> !v {
  %0:2 = linalg.generic #pair ins(%x : !t) outs(%a, %b : !v, !v) {
  ^bb0(%in: f32, %sum: f32, %best: f32):
    %rises = arith.cmpf ogt, %in, %best : f32
    cf.assert %rises, "not sorted"
    %more = arith.addf %in, %sum : f32
    linalg.yield %more, %in : f32, f32
  } -> (!v, !v)
  return %0#0 : !v
}
