// RUN: pyopt %s -canonicalize | FileCheck %s

// CHECK-LABEL: @idle_casts(
func.func @idle_casts(%v: vector<2x3xf32>) -> vector<2x3xf32> {
  // CHECK-NEXT: return %arg0
  %a = vector.broadcast %v : vector<2x3xf32> to vector<1x2x3xf32>
  %b = vector.shape_cast %a : vector<1x2x3xf32> to vector<6xf32>
  %c = vector.shape_cast %b : vector<6xf32> to vector<2x3xf32>
  %d = vector.bitcast %c : vector<2x3xf32> to vector<2x6xi16>
  %e = vector.bitcast %d : vector<2x6xi16> to vector<2x3xf32>
  %f = vector.transpose %e, [1, 0] : vector<2x3xf32> to vector<3x2xf32>
  %g = vector.transpose %f, [1, 0] : vector<3x2xf32> to vector<2x3xf32>
  return %g : vector<2x3xf32>
}

// CHECK-LABEL: @constants(
func.func @constants() -> (vector<3x2xi32>, vector<2x2xi8>, vector<3x2xf32>, vector<1xi32>, vector<1xi32>) {
  // CHECK-DAG: dense<7> : vector<3x2xi32>
  // CHECK-DAG: [1, 2], [3, 4]]> : vector<2x2xi8>
  // CHECK-DAG: ub.poison : vector<3x2xf32>
  // CHECK-DAG: dense<16843009> : vector<1xi32>
  // CHECK: vector.bitcast
  %seven = arith.constant 7 : i32
  %splat = vector.broadcast %seven : i32 to vector<2x3xi32>
  %a = vector.transpose %splat, [1, 0] : vector<2x3xi32> to vector<3x2xi32>
  %list = arith.constant dense<[1, 2, 3, 4]> : vector<4xi8>
  %b = vector.shape_cast %list : vector<4xi8> to vector<2x2xi8>
  %poison = ub.poison : vector<2xf32>
  %c = vector.broadcast %poison : vector<2xf32> to vector<3x2xf32>
  %ones = arith.constant dense<1> : vector<4xi8>
  %d = vector.bitcast %ones : vector<4xi8> to vector<1xi32>
  %e = vector.bitcast %list : vector<4xi8> to vector<1xi32>
  return %a, %b, %c, %d, %e : vector<3x2xi32>, vector<2x2xi8>, vector<3x2xf32>, vector<1xi32>, vector<1xi32>
}

// CHECK-LABEL: @broadcast_of_shape_cast(
func.func @broadcast_of_shape_cast(%v: vector<3xf32>) -> (vector<2x3x3xf32>, vector<3x3xf32>) {
  // CHECK: vector.broadcast %arg0 : vector<3xf32> to vector<2x3x3xf32>
  // CHECK: vector.shape_cast %arg0 : vector<3xf32> to vector<3x1xf32>
  %row = vector.shape_cast %v : vector<3xf32> to vector<1x3xf32>
  %rows = vector.broadcast %row : vector<1x3xf32> to vector<3x3xf32>
  %a = vector.broadcast %rows : vector<3x3xf32> to vector<2x3x3xf32>
  %column = vector.shape_cast %v : vector<3xf32> to vector<3x1xf32>
  %b = vector.broadcast %column : vector<3x1xf32> to vector<3x3xf32>
  return %a, %b : vector<2x3x3xf32>, vector<3x3xf32>
}

// CHECK-LABEL: @shape_cast_of_broadcast(
func.func @shape_cast_of_broadcast(%v: vector<2x1xf32>) -> (vector<2x2x2x2xf32>, vector<1x2x2x4xf32>) {
  // Only the second cast leaves each repeated element where a broadcast would put it.
  // CHECK: %[[WIDE:.*]] = vector.broadcast %arg0 : vector<2x1xf32> to vector<2x2x4xf32>
  // CHECK: vector.shape_cast %[[WIDE]]
  // CHECK: vector.broadcast %arg0 : vector<2x1xf32> to vector<1x2x2x4xf32>
  %wide = vector.broadcast %v : vector<2x1xf32> to vector<2x2x4xf32>
  %a = vector.shape_cast %wide : vector<2x2x4xf32> to vector<2x2x2x2xf32>
  %b = vector.shape_cast %wide : vector<2x2x4xf32> to vector<1x2x2x4xf32>
  return %a, %b : vector<2x2x2x2xf32>, vector<1x2x2x4xf32>
}

// CHECK-LABEL: @transposes_that_move_nothing(
func.func @transposes_that_move_nothing(%v: vector<3x1x2xf32>, %flat: vector<6xf32>, %s: vector<3x[1]xf32>) -> (vector<6xf32>, vector<6xf32>, vector<1x3x2xf32>, vector<[3]xf32>) {
  // CHECK-NEXT: vector.shape_cast %arg0
  // CHECK-NEXT: vector.transpose %arg0, [2, 1, 0]
  // CHECK: vector.shape_cast %arg1 : vector<6xf32> to vector<1x3x2xf32>
  // CHECK-NEXT: vector.transpose %arg2
  %kept = vector.transpose %v, [1, 0, 2] : vector<3x1x2xf32> to vector<1x3x2xf32>
  %a = vector.shape_cast %kept : vector<1x3x2xf32> to vector<6xf32>
  %moved = vector.transpose %v, [2, 1, 0] : vector<3x1x2xf32> to vector<2x1x3xf32>
  %b = vector.shape_cast %moved : vector<2x1x3xf32> to vector<6xf32>
  %cast = vector.shape_cast %flat : vector<6xf32> to vector<3x1x2xf32>
  %c = vector.transpose %cast, [1, 0, 2] : vector<3x1x2xf32> to vector<1x3x2xf32>
  %long = vector.transpose %s, [1, 0] : vector<3x[1]xf32> to vector<[1]x3xf32>
  %d = vector.shape_cast %long : vector<[1]x3xf32> to vector<[3]xf32>
  return %a, %b, %c, %d : vector<6xf32>, vector<6xf32>, vector<1x3x2xf32>, vector<[3]xf32>
}

// CHECK-LABEL: @transpose_of_producers(
func.func @transpose_of_producers(%v: vector<5xf32>, %x: f32, %y: f32) -> (vector<3x2x5xf32>, vector<2x5x3xf32>, vector<2x2xf32>) {
  // CHECK: vector.broadcast %arg0 : vector<5xf32> to vector<3x2x5xf32>
  // CHECK: vector.transpose %{{.*}}, [0, 2, 1]
  // CHECK: vector.from_elements %arg1, %arg2, %arg1, %arg2
  %wide = vector.broadcast %v : vector<5xf32> to vector<2x3x5xf32>
  %a = vector.transpose %wide, [1, 0, 2] : vector<2x3x5xf32> to vector<3x2x5xf32>
  %b = vector.transpose %wide, [0, 2, 1] : vector<2x3x5xf32> to vector<2x5x3xf32>
  %square = vector.from_elements %x, %x, %y, %y : vector<2x2xf32>
  %c = vector.transpose %square, [1, 0] : vector<2x2xf32> to vector<2x2xf32>
  return %a, %b, %c : vector<3x2x5xf32>, vector<2x5x3xf32>, vector<2x2xf32>
}

// CHECK-LABEL: @shuffles(
func.func @shuffles(%v: vector<2xi32>, %w: vector<2xi32>, %y: vector<i32>, %z: vector<i32>) -> (vector<2xi32>, vector<2xi32>, vector<4xi32>, vector<1xi32>) {
  // CHECK-NEXT: %[[B:.*]] = vector.shuffle %arg0, %arg1 [1, 2]
  // CHECK-NEXT: %[[C:.*]] = vector.interleave %arg0, %arg1
  // CHECK-NEXT: %[[D:.*]] = vector.broadcast %arg3
  // CHECK-NEXT: return %arg1, %[[B]], %[[C]], %[[D]]
  %a = vector.shuffle %v, %w [2, 3] : vector<2xi32>, vector<2xi32>
  %b = vector.shuffle %v, %w [1, 2] : vector<2xi32>, vector<2xi32>
  %c = vector.shuffle %v, %w [0, 2, 1, 3] : vector<2xi32>, vector<2xi32>
  %d = vector.shuffle %y, %z [1] : vector<i32>, vector<i32>
  return %a, %b, %c, %d : vector<2xi32>, vector<2xi32>, vector<4xi32>, vector<1xi32>
}

// CHECK-LABEL: @shuffles_of_known_lanes(
func.func @shuffles_of_known_lanes(%x: i32) -> (vector<3xi32>, vector<3xi32>, vector<3xi32>) {
  // CHECK: dense<[6, 5, 5]>
  // CHECK: vector.broadcast %arg0 : i32 to vector<3xi32>
  // CHECK: vector.shuffle
  %list = arith.constant dense<[5, 6]> : vector<2xi32>
  %poison = ub.poison : vector<2xi32>
  %splat = vector.broadcast %x : i32 to vector<2xi32>
  %a = vector.shuffle %poison, %list [3, 0, -1] : vector<2xi32>, vector<2xi32>
  %b = vector.shuffle %splat, %splat [3, 0, 1] : vector<2xi32>, vector<2xi32>
  %c = vector.shuffle %splat, %list [3, 0, 1] : vector<2xi32>, vector<2xi32>
  return %a, %b, %c : vector<3xi32>, vector<3xi32>, vector<3xi32>
}

// CHECK-LABEL: @slice_of_inserted_slices(
func.func @slice_of_inserted_slices(%v: vector<9xf32>, %p: vector<3xf32>, %q: vector<3xf32>) -> (vector<3xf32>, vector<2xf32>) {
  // The second slice starts in one part and ends in the other.
  // CHECK: vector.insert_strided_slice
  // CHECK: %[[BOTH:.*]] = vector.insert_strided_slice
  // CHECK: %[[B:.*]] = vector.extract_strided_slice %[[BOTH]]
  // CHECK: return %arg1, %[[B]]
  %one = vector.insert_strided_slice %p, %v {offsets = [1], strides = [1]} : vector<3xf32> into vector<9xf32>
  %two = vector.insert_strided_slice %q, %one {offsets = [4], strides = [1]} : vector<3xf32> into vector<9xf32>
  %a = vector.extract_strided_slice %two {offsets = [1], sizes = [3], strides = [1]} : vector<9xf32> to vector<3xf32>
  %b = vector.extract_strided_slice %two {offsets = [3], sizes = [2], strides = [1]} : vector<9xf32> to vector<2xf32>
  return %a, %b : vector<3xf32>, vector<2xf32>
}

// CHECK-LABEL: @slice_that_runs_into_a_later_insert(
func.func @slice_that_runs_into_a_later_insert(%v: vector<9xf32>, %p: vector<5xf32>, %q: vector<2xf32>) -> vector<3xf32> {
  // CHECK: %[[LATER:.*]] = vector.insert_strided_slice %arg2
  // CHECK: vector.extract_strided_slice %[[LATER]]
  %one = vector.insert_strided_slice %p, %v {offsets = [0], strides = [1]} : vector<5xf32> into vector<9xf32>
  %two = vector.insert_strided_slice %q, %one {offsets = [3], strides = [1]} : vector<2xf32> into vector<9xf32>
  %a = vector.extract_strided_slice %two {offsets = [1], sizes = [3], strides = [1]} : vector<9xf32> to vector<3xf32>
  return %a : vector<3xf32>
}

// CHECK-LABEL: @slices_of_constants(
func.func @slices_of_constants() -> (vector<2x1xi32>, vector<2x3xi32>) {
  // CHECK-DAG: [2], [5]]>
  // CHECK-DAG: [1, 2, 2], [4, 5, 5]]>
  %table = arith.constant dense<[[1, 2, 3], [4, 5, 6]]> : vector<2x3xi32>
  %a = vector.extract_strided_slice %table {offsets = [0, 1], sizes = [2, 1], strides = [1, 1]} : vector<2x3xi32> to vector<2x1xi32>
  %b = vector.insert_strided_slice %a, %table {offsets = [0, 2], strides = [1, 1]} : vector<2x1xi32> into vector<2x3xi32>
  return %a, %b : vector<2x1xi32>, vector<2x3xi32>
}

// CHECK-LABEL: @slice_of_broadcast(
func.func @slice_of_broadcast(%v: vector<1x6xf32>) -> vector<2x2x3xf32> {
  // CHECK: %[[PART:.*]] = vector.extract_strided_slice %arg0 {offsets = [0, 2], sizes = [1, 3]
  // CHECK: vector.broadcast %[[PART]]
  %wide = vector.broadcast %v : vector<1x6xf32> to vector<3x5x6xf32>
  %a = vector.extract_strided_slice %wide {offsets = [1, 3, 2], sizes = [2, 2, 3], strides = [1, 1, 1]} : vector<3x5x6xf32> to vector<2x2x3xf32>
  return %a : vector<2x2x3xf32>
}

// CHECK-LABEL: @contiguous_slices(
func.func @contiguous_slices(%v: vector<3x5xf32>) -> (vector<1x5xf32>, vector<2x5xf32>) {
  // CHECK: vector.extract %arg0[2]
  // CHECK: vector.extract_strided_slice %arg0 {offsets = [1]
  %a = vector.extract_strided_slice %v {offsets = [2], sizes = [1], strides = [1]} : vector<3x5xf32> to vector<1x5xf32>
  %b = vector.extract_strided_slice %v {offsets = [1], sizes = [2], strides = [1]} : vector<3x5xf32> to vector<2x5xf32>
  return %a, %b : vector<1x5xf32>, vector<2x5xf32>
}

// CHECK-LABEL: @slices_that_change_nothing(
func.func @slices_that_change_nothing(%v: vector<5xf32>, %x: f32) -> (vector<5xf32>, vector<5xf32>, vector<5xf32>) {
  // CHECK: %[[B:.*]] = vector.insert_strided_slice {{.*}} {offsets = [2]
  // CHECK: %[[C:.*]] = vector.broadcast %arg1 : f32 to vector<5xf32>
  // CHECK: return %arg0, %[[B]], %[[C]]
  %part = vector.extract_strided_slice %v {offsets = [1], sizes = [2], strides = [1]} : vector<5xf32> to vector<2xf32>
  %a = vector.insert_strided_slice %part, %v {offsets = [1], strides = [1]} : vector<2xf32> into vector<5xf32>
  %b = vector.insert_strided_slice %part, %v {offsets = [2], strides = [1]} : vector<2xf32> into vector<5xf32>
  %short = vector.broadcast %x : f32 to vector<2xf32>
  %long = vector.broadcast %x : f32 to vector<5xf32>
  %c = vector.insert_strided_slice %short, %long {offsets = [2], strides = [1]} : vector<2xf32> into vector<5xf32>
  return %a, %b, %c : vector<5xf32>, vector<5xf32>, vector<5xf32>
}

// CHECK-LABEL: @cast_back_from_broadcast(
// CHECK-NEXT: return %arg0
func.func @cast_back_from_broadcast(%v: vector<2x3xf32>) -> vector<2x3xf32> {
  %wide = vector.broadcast %v : vector<2x3xf32> to vector<1x1x2x3xf32>
  %back = vector.shape_cast %wide : vector<1x1x2x3xf32> to vector<2x3xf32>
  return %back : vector<2x3xf32>
}
