// RUN: pyopt %s -canonicalize | FileCheck %s

// CHECK-LABEL: @constant_positions(
func.func @constant_positions(%v: vector<3x5xf32>, %x: f32) -> (f32, f32, f32, vector<3x5xf32>, vector<3x5xf32>) {
  %two = arith.constant 2 : index
  %nine = arith.constant 9 : index
  %none = arith.constant -1 : index
  // CHECK: %[[A:.*]] = vector.extract %arg0[2, 2]
  %a = vector.extract %v[%two, %two] : f32 from vector<3x5xf32>
  // CHECK: %[[B:.*]] = vector.extract %arg0[2, %c9]
  %b = vector.extract %v[%two, %nine] : f32 from vector<3x5xf32>
  // CHECK-NOT: vector.extract
  %c = vector.extract %v[%none, 0] : f32 from vector<3x5xf32>
  // CHECK: vector.insert %arg1, %arg0 [2, 4]
  %d = vector.insert %x, %v[%two, 4] : f32 into vector<3x5xf32>
  // CHECK-NOT: vector.insert
  %e = vector.insert %x, %v[0, -1] : f32 into vector<3x5xf32>
  return %a, %b, %c, %d, %e : f32, f32, f32, vector<3x5xf32>, vector<3x5xf32>
}

// CHECK-LABEL: @whole_vectors(
func.func @whole_vectors(%v: vector<3xf32>, %w: vector<3xf32>, %z: vector<f32>) -> (vector<3xf32>, vector<3xf32>, f32) {
  // CHECK-NEXT: %[[X:.*]] = vector.extract %arg2[]
  // CHECK-NEXT: return %arg0, %arg1, %[[X]]
  %a = vector.extract %v[] : vector<3xf32> from vector<3xf32>
  %b = vector.insert %w, %v[] : vector<3xf32> into vector<3xf32>
  %c = vector.extract %z[] : f32 from vector<f32>
  return %a, %b, %c : vector<3xf32>, vector<3xf32>, f32
}

// CHECK-LABEL: @constants(
func.func @constants(%i: index) -> (vector<3xi32>, i32, i32, vector<2x3xi32>, f32) {
  // CHECK-DAG: dense<[7, 8, 9]>
  // CHECK-DAG: arith.constant 6 : i32
  // CHECK-DAG: [1, 2, 3], [7, 0, 9]]
  // CHECK-DAG: ub.poison : f32
  // CHECK: vector.extract %{{.*}}[%arg0, 0]
  %table = arith.constant dense<[[1, 2, 3], [7, 8, 9]]> : vector<2x3xi32>
  %huge = arith.constant dense<6> : vector<1000000x1000000xi32>
  %zero = arith.constant 0 : i32
  %poison = ub.poison : vector<3xf32>
  %a = vector.extract %table[1] : vector<3xi32> from vector<2x3xi32>
  %b = vector.extract %huge[%i, 5] : i32 from vector<1000000x1000000xi32>
  %c = vector.extract %table[%i, 0] : i32 from vector<2x3xi32>
  %d = vector.insert %zero, %table[1, 1] : i32 into vector<2x3xi32>
  %e = vector.extract %poison[%i] : f32 from vector<3xf32>
  return %a, %b, %c, %d, %e : vector<3xi32>, i32, i32, vector<2x3xi32>, f32
}

// CHECK-LABEL: @huge_splat_is_not_expanded(
func.func @huge_splat_is_not_expanded() -> vector<1000000x1000000xi32> {
  // CHECK: vector.insert
  %huge = arith.constant dense<6> : vector<1000000x1000000xi32>
  %zero = arith.constant 0 : i32
  %r = vector.insert %zero, %huge[1, 1] : i32 into vector<1000000x1000000xi32>
  return %r : vector<1000000x1000000xi32>
}

// CHECK-LABEL: @extract_of_extract(
func.func @extract_of_extract(%v: vector<3x5xf32>, %i: index) -> (f32, f32) {
  // CHECK-DAG: vector.extract %arg0[1, 4]
  // CHECK-DAG: vector.extract %{{[0-9]}}[%arg1]
  %row = vector.extract %v[1] : vector<5xf32> from vector<3x5xf32>
  %a = vector.extract %row[4] : f32 from vector<5xf32>
  %b = vector.extract %row[%i] : f32 from vector<5xf32>
  return %a, %b : f32, f32
}

// CHECK-LABEL: @through_inserts_and_transposes(
func.func @through_inserts_and_transposes(%v: vector<3x5xf32>, %row: vector<5xf32>) -> (f32, f32, vector<3xf32>) {
  // CHECK: vector.extract %arg1[4]
  // CHECK: vector.extract %arg0[0, 4]
  // CHECK: vector.extract %{{[0-9]}}[4] : vector<3xf32>
  %w = vector.insert %row, %v[2] : vector<5xf32> into vector<3x5xf32>
  %t = vector.transpose %w, [1, 0] : vector<3x5xf32> to vector<5x3xf32>
  %a = vector.extract %t[4, 2] : f32 from vector<5x3xf32>
  %b = vector.extract %t[4, 0] : f32 from vector<5x3xf32>
  %c = vector.extract %t[4] : vector<3xf32> from vector<5x3xf32>
  return %a, %b, %c : f32, f32, vector<3xf32>
}

// CHECK-LABEL: @unknown_insert_may_overlap(
func.func @unknown_insert_may_overlap(%v: vector<3x5xf32>, %x: f32, %i: index) -> (f32, f32) {
  // CHECK: %[[W:.*]] = vector.insert
  // CHECK: vector.extract %[[W]][1, 3]
  // CHECK: vector.extract %arg0[1, 2]
  %w = vector.insert %x, %v[%i, 3] : f32 into vector<3x5xf32>
  %a = vector.extract %w[1, 3] : f32 from vector<3x5xf32>
  %b = vector.extract %w[1, 2] : f32 from vector<3x5xf32>
  return %a, %b : f32, f32
}

// CHECK-LABEL: @of_broadcasts(
func.func @of_broadcasts(%v: vector<3x1xf32>, %x: f32, %i: index) -> (f32, vector<5xf32>, vector<5xf32>) {
  // CHECK-DAG: vector.extract %arg0[%arg2, 0]
  // CHECK-DAG: vector.extract %{{[0-9]}}[0, 1] : vector<5xf32>
  // CHECK-DAG: vector.broadcast %arg1 : f32 to vector<5xf32>
  %wide = vector.broadcast %v : vector<3x1xf32> to vector<2x3x5xf32>
  %a = vector.extract %wide[1, %i, 4] : f32 from vector<2x3x5xf32>
  %b = vector.extract %wide[0, 1] : vector<5xf32> from vector<2x3x5xf32>
  %splat = vector.broadcast %x : f32 to vector<2x5xf32>
  %c = vector.extract %splat[%i] : vector<5xf32> from vector<2x5xf32>
  return %a, %b, %c : f32, vector<5xf32>, vector<5xf32>
}

// CHECK-LABEL: @of_shuffles(
func.func @of_shuffles(%v: vector<3xf32>, %w: vector<2xf32>, %z: vector<f32>, %i: index) -> (f32, f32, f32, f32) {
  // CHECK-DAG: vector.extract %arg1[1]
  // CHECK-DAG: ub.poison
  // CHECK-DAG: vector.extract %{{[0-9]}}[%arg3]
  // CHECK-DAG: vector.extract %arg2[]
  %s = vector.shuffle %v, %w [4, -1, 0] : vector<3xf32>, vector<2xf32>
  %a = vector.extract %s[0] : f32 from vector<3xf32>
  %b = vector.extract %s[1] : f32 from vector<3xf32>
  %c = vector.extract %s[%i] : f32 from vector<3xf32>
  %t = vector.shuffle %z, %z [1, 1, 0] : vector<f32>, vector<f32>
  %d = vector.extract %t[1] : f32 from vector<3xf32>
  return %a, %b, %c, %d : f32, f32, f32, f32
}

// CHECK-LABEL: @of_shape_casts(
func.func @of_shape_casts(%v: vector<3x4xf32>) -> (f32, vector<6xf32>, vector<12xf32>) {
  // CHECK-DAG: vector.extract %arg0[2, 1]
  // CHECK-DAG: vector.extract %{{[0-9]}}[1] : vector<6xf32>
  // CHECK-DAG: vector.shape_cast %arg0 : vector<3x4xf32> to vector<12xf32>
  %s = vector.shape_cast %v : vector<3x4xf32> to vector<2x6xf32>
  %a = vector.extract %s[1, 3] : f32 from vector<2x6xf32>
  %b = vector.extract %s[1] : vector<6xf32> from vector<2x6xf32>
  %t = vector.shape_cast %v : vector<3x4xf32> to vector<1x1x12xf32>
  %c = vector.extract %t[0, 0] : vector<12xf32> from vector<1x1x12xf32>
  return %a, %b, %c : f32, vector<6xf32>, vector<12xf32>
}

// CHECK-LABEL: @row_length_depends_on_vscale(
func.func @row_length_depends_on_vscale(%v: vector<[12]xf32>) -> f32 {
  // CHECK: vector.shape_cast
  %s = vector.shape_cast %v : vector<[12]xf32> to vector<3x[4]xf32>
  %a = vector.extract %s[1, 0] : f32 from vector<3x[4]xf32>
  return %a : f32
}

// CHECK-LABEL: @of_slices(
func.func @of_slices(%v: vector<6x5xf32>, %part: vector<2x3xf32>) -> (f32, vector<2xf32>, f32, vector<5xf32>) {
  // CHECK: vector.extract %arg0[3, 2]
  // CHECK: vector.extract %{{[0-9]}}[1] : vector<2xf32>
  // CHECK: vector.extract %arg1[1, 0]
  // CHECK: vector.extract %{{[0-9]}}[4] : vector<5xf32>
  %s = vector.extract_strided_slice %v {offsets = [2, 1], sizes = [3, 2], strides = [1, 1]} : vector<6x5xf32> to vector<3x2xf32>
  %a = vector.extract %s[1, 1] : f32 from vector<3x2xf32>
  %b = vector.extract %s[1] : vector<2xf32> from vector<3x2xf32>
  %w = vector.insert_strided_slice %part, %v {offsets = [3, 2], strides = [1, 1]} : vector<2x3xf32> into vector<6x5xf32>
  %c = vector.extract %w[4, 2] : f32 from vector<6x5xf32>
  %d = vector.extract %w[4] : vector<5xf32> from vector<6x5xf32>
  return %a, %b, %c, %d : f32, vector<2xf32>, f32, vector<5xf32>
}

// CHECK-LABEL: @of_from_elements(
func.func @of_from_elements(%x: f32, %y: f32, %i: index) -> (f32, vector<2xf32>, f32) {
  // CHECK: %[[ROW:.*]] = vector.from_elements %arg1, %arg0 : vector<2xf32>
  // CHECK: %[[ANY:.*]] = vector.extract
  // CHECK: return %arg1, %[[ROW]], %[[ANY]]
  %v = vector.from_elements %x, %y, %y, %x : vector<2x2xf32>
  %a = vector.extract %v[0, 1] : f32 from vector<2x2xf32>
  %b = vector.extract %v[1] : vector<2xf32> from vector<2x2xf32>
  %c = vector.extract %v[%i, 1] : f32 from vector<2x2xf32>
  return %a, %b, %c : f32, vector<2xf32>, f32
}

// CHECK-LABEL: @overwritten_insert(
func.func @overwritten_insert(%v: vector<5xf32>, %x: f32, %y: f32, %i: index, %j: index) -> (vector<5xf32>, vector<5xf32>) {
  // CHECK: %[[W:.*]] = vector.insert %arg1, %arg0 [%arg3]
  // CHECK: vector.insert %arg2, %arg0 [%arg3]
  // CHECK: vector.insert %arg2, %[[W]] [%arg4]
  %w = vector.insert %x, %v[%i] : f32 into vector<5xf32>
  %a = vector.insert %y, %w[%i] : f32 into vector<5xf32>
  %b = vector.insert %y, %w[%j] : f32 into vector<5xf32>
  return %a, %b : vector<5xf32>, vector<5xf32>
}

// CHECK-LABEL: @insert_of_everything(
func.func @insert_of_everything(%row: vector<5xf32>, %v: vector<1x5xf32>, %w: vector<[1]x5xf32>) -> (vector<1x5xf32>, vector<[1]x5xf32>) {
  // CHECK: vector.broadcast %arg0 : vector<5xf32> to vector<1x5xf32>
  // CHECK: vector.insert %arg0, %arg2
  %a = vector.insert %row, %v[0] : vector<5xf32> into vector<1x5xf32>
  %b = vector.insert %row, %w[0] : vector<5xf32> into vector<[1]x5xf32>
  return %a, %b : vector<1x5xf32>, vector<[1]x5xf32>
}

// CHECK-LABEL: @insert_into_splats(
func.func @insert_into_splats(%x: f32, %y: f32) -> (vector<3x5xf32>, vector<3x5xf32>) {
  // CHECK-NOT: [1]
  // CHECK: vector.insert {{.*}} [2]
  %xs = vector.broadcast %x : f32 to vector<3x5xf32>
  %same = vector.broadcast %x : f32 to vector<5xf32>
  %other = vector.broadcast %y : f32 to vector<5xf32>
  %a = vector.insert %same, %xs[1] : vector<5xf32> into vector<3x5xf32>
  %b = vector.insert %other, %xs[2] : vector<5xf32> into vector<3x5xf32>
  return %a, %b : vector<3x5xf32>, vector<3x5xf32>
}

// CHECK-LABEL: @inserts_that_fill(
func.func @inserts_that_fill(%v: vector<2x2xf32>, %row: vector<2xf32>, %x: f32, %y: f32) -> (vector<2x2xf32>, vector<2x2xf32>) {
  // CHECK: %[[E:.*]]:2 = vector.to_elements %arg1
  // CHECK: vector.from_elements %arg3, %arg2, %[[E]]#0, %[[E]]#1
  // CHECK: vector.insert %arg1, %arg0 [0]
  %a = vector.insert %row, %v[1] : vector<2xf32> into vector<2x2xf32>
  %b = vector.insert %x, %a[0, 1] : f32 into vector<2x2xf32>
  %c = vector.insert %y, %b[0, 0] : f32 into vector<2x2xf32>
  %half = vector.insert %row, %v[0] : vector<2xf32> into vector<2x2xf32>
  return %c, %half : vector<2x2xf32>, vector<2x2xf32>
}

// CHECK-LABEL: @from_elements(
func.func @from_elements(%v: vector<2xi32>, %x: i32) -> (vector<2xi32>, vector<2xi32>, vector<2xi32>, vector<2xi32>) {
  // CHECK: %[[C:.*]] = arith.constant dense<[3, 4]>
  // CHECK: %[[SWAPPED:.*]] = vector.from_elements
  // CHECK: %[[SPLAT:.*]] = vector.broadcast %arg1
  // CHECK: return %arg0, %[[SWAPPED]], %[[C]], %[[SPLAT]]
  %e:2 = vector.to_elements %v : vector<2xi32>
  %three = arith.constant 3 : i32
  %four = arith.constant 4 : i32
  %a = vector.from_elements %e#0, %e#1 : vector<2xi32>
  %b = vector.from_elements %e#1, %e#0 : vector<2xi32>
  %c = vector.from_elements %three, %four : vector<2xi32>
  %d = vector.from_elements %x, %x : vector<2xi32>
  return %a, %b, %c, %d : vector<2xi32>, vector<2xi32>, vector<2xi32>, vector<2xi32>
}

// CHECK-LABEL: @consecutive_extracts(
func.func @consecutive_extracts(%v: vector<3x2xf32>) -> (vector<2x1xf32>, vector<2xf32>) {
  // CHECK: %[[ROW:.*]] = vector.extract %arg0[1] : vector<2xf32>
  // CHECK: vector.shape_cast %[[ROW]]
  // CHECK: vector.from_elements
  %x = vector.extract %v[1, 0] : f32 from vector<3x2xf32>
  %y = vector.extract %v[1, 1] : f32 from vector<3x2xf32>
  %z = vector.extract %v[2, 0] : f32 from vector<3x2xf32>
  %a = vector.from_elements %x, %y : vector<2x1xf32>
  %b = vector.from_elements %y, %z : vector<2xf32>
  return %a, %b : vector<2x1xf32>, vector<2xf32>
}

// CHECK-LABEL: @to_elements(
func.func @to_elements(%x: f32, %y: f32, %column: vector<2x1xf32>) -> (f32, f32, f32, f32) {
  // CHECK-NEXT: %[[E:.*]]:2 = vector.to_elements %arg2
  // CHECK-NEXT: return %arg1, %arg0, %[[E]]#0, %[[E]]#1
  %pair = vector.from_elements %x, %y : vector<2xf32>
  %a:2 = vector.to_elements %pair : vector<2xf32>
  %splat = vector.broadcast %x : f32 to vector<2xf32>
  %b:2 = vector.to_elements %splat : vector<2xf32>
  %wide = vector.broadcast %column : vector<2x1xf32> to vector<2x3xf32>
  %c:6 = vector.to_elements %wide : vector<2x3xf32>
  return %a#1, %b#1, %c#2, %c#3 : f32, f32, f32, f32
}

// CHECK-LABEL: @comparison_of_step(
func.func @comparison_of_step() -> (vector<5xi1>, vector<5xi1>, vector<5xi1>, vector<5xi1>, vector<[5]xi1>) {
  // CHECK-DAG: dense<true>
  // CHECK-DAG: dense<false>
  // CHECK-NOT: cmpi u
  // CHECK: arith.cmpi eq
  // CHECK: arith.cmpi slt
  // CHECK: arith.cmpi ule
  %step = vector.step : vector<5xindex>
  %four = arith.constant dense<4> : vector<5xindex>
  %a = arith.cmpi ule, %step, %four : vector<5xindex>
  %b = arith.cmpi ugt, %step, %four : vector<5xindex>
  %c = arith.cmpi eq, %step, %four : vector<5xindex>
  %d = arith.cmpi slt, %step, %four : vector<5xindex>
  %longer = vector.step : vector<[5]xindex>
  %fours = arith.constant dense<4> : vector<[5]xindex>
  %e = arith.cmpi ule, %longer, %fours : vector<[5]xindex>
  return %a, %b, %c, %d, %e : vector<5xi1>, vector<5xi1>, vector<5xi1>, vector<5xi1>, vector<[5]xi1>
}
