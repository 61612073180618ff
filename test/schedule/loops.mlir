// RUN: pyopt %s -schedule-tensors -bufferize-program -schedule-buffers --target=x86_64-linux-gnu --cpu=x86-64-v3 \
// RUN:   | FileCheck %s
// RUN: pyopt %s -schedule-tensors -bufferize-program -schedule-buffers --target=aarch64-linux-gnu \
// RUN:   | FileCheck %s --check-prefix=NEON

#all = affine_map<(i, j) -> (i, j)>
#row = affine_map<(i, j) -> (i)>
#pair = {indexing_maps = [#all, #row, #row], iterator_types = ["parallel", "reduction"]}
#by_row = {indexing_maps = [#row, #all], iterator_types = ["parallel", "parallel"]}
#by_element = {indexing_maps = [#all, #all], iterator_types = ["parallel", "parallel"]}
!t = tensor<16x1024xf32>
!v = tensor<16xf32>
!i = tensor<16xi32>

// CHECK-LABEL: @maximum
// CHECK-NOT: arith.maximumf
// CHECK: arith.maxsi {{.*}} : vector<32xi32>
// CHECK-NOT: arith.maximumf
// CHECK: return
// NEON-LABEL: @maximum
// NEON: arith.maximumf {{.*}} : vector<16xf32>
func.func @maximum(%x: !t, %start: !v) -> !v {
  %0 = linalg.reduce { arith.maximumf } ins(%x : !t) outs(%start : !v) dimensions = [1]
  return %0 : !v
}

// CHECK-LABEL: @long_search
// CHECK: arith.cmpf uge, {{.*}} : vector<32xf32>
// CHECK: vector.reduction <or>
// CHECK: scf.if
// CHECK: arith.cmpi ne, {{.*}} : vector<8xi32>
// CHECK: scf.if
// CHECK: arith.maximumf {{.*}} : vector<1xf32>
func.func @long_search(%x: !t, %low: !v, %zero: !i) -> !i {
  %0:2 = linalg.generic #pair ins(%x : !t) outs(%low, %zero : !v, !i) {
  ^bb0(%in: f32, %best: f32, %at: i32):
    %j = linalg.index 1 : index
    %here = arith.index_cast %j : index to i32
    %max = arith.maximumf %in, %best : f32
    %wins = arith.cmpf ogt, %in, %best : f32
    %where = arith.select %wins, %here, %at : i32
    linalg.yield %max, %where : f32, i32
  } -> (!v, !i)
  return %0#1 : !i
}

// Nearly every element changes these results, so there is nothing to skip. Each lane takes a row.
// CHECK-LABEL: @recurrence
// CHECK-NOT: scf.if
// CHECK: vector.transpose {{.*}} to vector<8x8xf32>
// CHECK-NOT: scf.if
// CHECK: return
func.func @recurrence(%x: !t, %a: !v, %b: !v) -> !v {
  %0:2 = linalg.generic #pair ins(%x : !t) outs(%a, %b : !v, !v) {
  ^bb0(%in: f32, %last: f32, %before: f32):
    %next = arith.subf %in, %before : f32
    linalg.yield %next, %last : f32, f32
  } -> (!v, !v)
  return %0#0 : !v
}

// CHECK-LABEL: @sum_and_squares
// CHECK-COUNT-2: vector.reduction <add>
// CHECK-NOT: vector.reduction
// CHECK: return
func.func @sum_and_squares(%x: !t, %a: !v, %b: !v) -> (!v, !v) {
  %0:2 = linalg.generic #pair ins(%x : !t) outs(%a, %b : !v, !v) {
  ^bb0(%in: f32, %sum: f32, %squares: f32):
    %square = arith.mulf %in, %in : f32
    %more = arith.addf %in, %sum : f32
    %more_squares = arith.addf %square, %squares : f32
    linalg.yield %more, %more_squares : f32, f32
  } -> (!v, !v)
  return %0#0, %0#1 : !v, !v
}

// CHECK-LABEL: @mask
// CHECK: vector.load {{.*}} vector<32xi1>
func.func @mask(%keep: tensor<16x1024xi1>, %x: !t, %y: !t) -> !t {
  %0 = linalg.select ins(%keep, %x, %y : tensor<16x1024xi1>, !t, !t) outs(%y : !t) -> !t
  return %0 : !t
}

// CHECK-LABEL: @embedding
// CHECK: cf.assert
// CHECK-NEXT: vector.extract
// CHECK-NEXT: vector.load %arg1
func.func @embedding(%ids: !i, %table: tensor<9x1024xf32>, %out: !t) -> !t {
  %count = arith.constant 9 : i32
  %0 = linalg.generic #by_row ins(%ids : !i) outs(%out : !t) {
  ^bb0(%id: i32, %old: f32):
    %j = linalg.index 1 : index
    %row = arith.index_cast %id : i32 to index
    %fits = arith.cmpi ult, %id, %count : i32
    cf.assert %fits, "no such row"
    %x = tensor.extract %table[%row, %j] : tensor<9x1024xf32>
    linalg.yield %x : f32
  } -> !t
  return %0 : !t
}

// Vectors would do nothing here but be put together lane by lane.
// CHECK-LABEL: @bare_gather
// CHECK-NOT: vector
func.func @bare_gather(%ids: tensor<16x1024xindex>, %table: !v, %out: !t) -> !t {
  %0 = linalg.generic #by_element ins(%ids : tensor<16x1024xindex>) outs(%out : !t) {
  ^bb0(%id: index, %old: f32):
    %x = tensor.extract %table[%id] : !v
    linalg.yield %x : f32
  } -> !t
  return %0 : !t
}
