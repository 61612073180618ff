// RUN: pyopt %s -canonicalize | FileCheck %s

// CHECK-LABEL: @cast_chains
// CHECK-NEXT: %[[CHECKED:.*]] = tensor.cast %arg0 : tensor<?x?xi8> to tensor<3x?xi8>
// CHECK-NEXT: %[[BOTH:.*]] = tensor.cast %arg0 : tensor<?x?xi8> to tensor<3x4xi8>
// CHECK-NEXT: %[[KEPT:.*]] = tensor.cast %[[CHECKED]] : tensor<3x?xi8> to tensor<?x4xi8>
// CHECK-NEXT: %[[BITS:.*]] = tensor.bitcast %arg0 : tensor<?x?xi8> to tensor<?x?xsi8>
// CHECK-NEXT: return %[[BOTH]], %[[KEPT]], %arg0, %[[BITS]]
func.func @cast_chains(%t: tensor<?x?xi8>) -> (tensor<3x4xi8>, tensor<?x4xi8>, tensor<?x?xi8>, tensor<?x?xsi8>) {
  %rows = tensor.cast %t : tensor<?x?xi8> to tensor<3x?xi8>
  %0 = tensor.cast %rows : tensor<3x?xi8> to tensor<3x4xi8>
  %1 = tensor.cast %rows : tensor<3x?xi8> to tensor<?x4xi8>
  %any = tensor.cast %t : tensor<?x?xi8> to tensor<*xi8>
  %2 = tensor.cast %any : tensor<*xi8> to tensor<?x?xi8>
  %bits = tensor.bitcast %t : tensor<?x?xi8> to tensor<?x?xui8>
  %3 = tensor.bitcast %bits : tensor<?x?xui8> to tensor<?x?xsi8>
  return %0, %1, %2, %3 : tensor<3x4xi8>, tensor<?x4xi8>, tensor<?x?xi8>, tensor<?x?xsi8>
}

// CHECK-LABEL: @update_of_cast
// CHECK: tensor.insert %arg2 into %arg0[%arg3] : tensor<3xi8>
// CHECK: tensor.insert %arg2 into %cast{{.*}} : tensor<3xi8>
func.func @update_of_cast(%t: tensor<3xi8>, %u: tensor<?xi8>, %x: i8, %i: index) -> (tensor<?xi8>, tensor<3xi8>) {
  %less = tensor.cast %t : tensor<3xi8> to tensor<?xi8>
  %more = tensor.cast %u : tensor<?xi8> to tensor<3xi8>
  %0 = tensor.insert %x into %less[%i] : tensor<?xi8>
  %1 = tensor.insert %x into %more[%i] : tensor<3xi8>
  return %0, %1 : tensor<?xi8>, tensor<3xi8>
}

// CHECK-LABEL: @sizes
// CHECK: %[[LISTED:.*]] = tensor.extract %arg2[%c0]
// CHECK: %[[BEYOND:.*]] = tensor.dim %arg0, %c1
// CHECK: return %c5, %arg1, %arg1, %[[LISTED]], %[[BEYOND]], %c1
func.func @sizes(%t: tensor<5xi8>, %n: index, %shape: tensor<1xindex>, %x: i8) -> (index, index, index, index, index, index) {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %any = tensor.cast %t : tensor<5xi8> to tensor<*xi8>
  %empty = tensor.empty(%n) : tensor<?xi8>
  %filled = tensor.insert %x into %empty[%zero] : tensor<?xi8>
  %slice = tensor.extract_slice %t[0] [%n] [1] : tensor<5xi8> to tensor<?xi8>
  %reshaped = tensor.reshape %t(%shape) : (tensor<5xi8>, tensor<1xindex>) -> tensor<?xi8>
  %0 = tensor.dim %any, %zero : tensor<*xi8>
  %1 = tensor.dim %filled, %zero : tensor<?xi8>
  %2 = tensor.dim %slice, %zero : tensor<?xi8>
  %3 = tensor.dim %reshaped, %zero : tensor<?xi8>
  %4 = tensor.dim %t, %one : tensor<5xi8>
  %5 = tensor.rank %t : tensor<5xi8>
  return %0, %1, %2, %3, %4, %5 : index, index, index, index, index, index
}

// CHECK-LABEL: @constant_sizes
// CHECK: tensor.generate %c-1 {
// CHECK: } : tensor<3x?xindex>
// CHECK: tensor.empty() : tensor<3x7xi8>
func.func @constant_sizes(%n: index) -> (tensor<?x?xindex>, tensor<3x7xi8>) {
  %three = arith.constant 3 : index
  %negative = arith.constant -1 : index
  %0 = tensor.generate %three, %negative { ^bb0(%i: index, %j: index): tensor.yield %j : index } : tensor<?x?xindex>
  %1 = tensor.empty(%three, %n) : tensor<?x?xi8>
  %2 = tensor.cast %1 : tensor<?x?xi8> to tensor<3x7xi8>
  return %0, %2 : tensor<?x?xindex>, tensor<3x7xi8>
}

// CHECK-LABEL: @constant_elements
// CHECK-DAG: arith.constant dense<[4, 9]> : tensor<2xi8>
// CHECK-DAG: arith.constant dense<4> : tensor<1000000x1000000xi8>
// CHECK: tensor.splat
// CHECK-NOT: tensor.insert
func.func @constant_elements(%n: index) -> (tensor<2xi8>, tensor<1000000x1000000xi8>, tensor<?xi8>) {
  %a = arith.constant 4 : i8
  %b = arith.constant 9 : i8
  %0 = tensor.from_elements %a, %b : tensor<2xi8>
  %1 = tensor.splat %a : tensor<1000000x1000000xi8>
  %2 = tensor.splat %a[%n] : tensor<?xi8>
  %3 = tensor.insert %a into %1[%n, %n] : tensor<1000000x1000000xi8>
  return %0, %3, %2 : tensor<2xi8>, tensor<1000000x1000000xi8>, tensor<?xi8>
}

// CHECK-LABEL: @concat
// CHECK: %[[WIDE:.*]] = tensor.cast %arg1 : tensor<3x?xi8> to tensor<3x4xi8>
// CHECK: tensor.concat dim(0) %arg0, %[[WIDE]] : (tensor<2x4xi8>, tensor<3x4xi8>) -> tensor<5x4xi8>
// CHECK: tensor.cast %arg0 : tensor<2x4xi8> to tensor<?x4xi8>
func.func @concat(%a: tensor<2x4xi8>, %b: tensor<3x?xi8>) -> (tensor<?x?xi8>, tensor<?x4xi8>) {
  %0 = tensor.concat dim(0) %a, %b : (tensor<2x4xi8>, tensor<3x?xi8>) -> tensor<?x?xi8>
  %1 = tensor.concat dim(0) %a : (tensor<2x4xi8>) -> tensor<?x4xi8>
  return %0, %1 : tensor<?x?xi8>, tensor<?x4xi8>
}

// CHECK-LABEL: @known_elements
// CHECK: %[[OUTSIDE:.*]] = tensor.extract %from_elements[%c0, %c2]
// CHECK: return %c7_i8, %c3_i8, %c8_i8, %c0_i8, %arg1, %[[OUTSIDE]], %arg0
func.func @known_elements(%a: i8, %b: i8, %i: index) -> (i8, i8, i8, i8, i8, i8, i8) {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %two = arith.constant 2 : index
  %splat = arith.constant dense<7> : tensor<9xi8>
  %dense = arith.constant dense<[[1, 2], [3, 4]]> : tensor<2x2xi8>
  %sparse = arith.constant sparse<[[0, 1]], [8]> : tensor<2x2xi8>
  %listed = tensor.from_elements %a, %a, %b, %a : tensor<2x2xi8>
  %updated = tensor.insert %a into %splat[%two] : tensor<9xi8>
  %0 = tensor.extract %splat[%i] : tensor<9xi8>
  %1 = tensor.extract %dense[%one, %zero] : tensor<2x2xi8>
  %2 = tensor.extract %sparse[%zero, %one] : tensor<2x2xi8>
  %3 = tensor.extract %sparse[%one, %one] : tensor<2x2xi8>
  %4 = tensor.extract %listed[%one, %zero] : tensor<2x2xi8>
  %5 = tensor.extract %listed[%zero, %two] : tensor<2x2xi8>
  %6 = tensor.extract %updated[%two] : tensor<9xi8>
  return %0, %1, %2, %3, %4, %5, %6 : i8, i8, i8, i8, i8, i8, i8
}

// CHECK-LABEL: @extract_of_casts
// CHECK: %[[RANKED:.*]] = tensor.cast %arg1
// CHECK: %[[X:.*]] = tensor.extract %arg0[%arg2]
// CHECK: arith.index_cast %[[X]] : i8 to index
// CHECK: tensor.extract %[[RANKED]]
func.func @extract_of_casts(%t: tensor<3xi8>, %u: tensor<*xi8>, %i: index) -> (index, i8) {
  %open = tensor.cast %t : tensor<3xi8> to tensor<?xi8>
  %ranked = tensor.cast %u : tensor<*xi8> to tensor<?xi8>
  %indices = arith.index_cast %open : tensor<?xi8> to tensor<?xindex>
  %0 = tensor.extract %indices[%i] : tensor<?xindex>
  %1 = tensor.extract %ranked[%i] : tensor<?xi8>
  return %0, %1 : index, i8
}

// A body that reads must not move past a store.
// CHECK-LABEL: @extract_of_generate
// CHECK-NEXT: %[[READ:.*]] = tensor.generate
// CHECK: memref.store
// CHECK-NEXT: arith.muli %arg1, %arg1
// CHECK-NEXT: tensor.extract %[[READ]]
func.func @extract_of_generate(%m: memref<4xindex>, %at: index) -> (index, index) {
  %squares = tensor.generate {
  ^bb0(%i: index):
    %x = arith.muli %i, %i : index
    tensor.yield %x : index
  } : tensor<4xindex>
  %snapshot = tensor.generate {
  ^bb0(%i: index):
    %x = memref.load %m[%i] : memref<4xindex>
    tensor.yield %x : index
  } : tensor<4xindex>
  memref.store %at, %m[%at] : memref<4xindex>
  %0 = tensor.extract %squares[%at] : tensor<4xindex>
  %1 = tensor.extract %snapshot[%at] : tensor<4xindex>
  return %0, %1 : index, index
}

// CHECK-LABEL: @slices_that_cancel
// CHECK-NEXT: %[[ONCE:.*]] = tensor.insert_slice %arg1 into %arg0[%arg2]
// CHECK-NEXT: %[[OTHER:.*]] = tensor.extract_slice %[[ONCE]][0]
// CHECK-NEXT: return %arg0, %arg0, %[[ONCE]], %arg1, %[[OTHER]]
func.func @slices_that_cancel(%t: tensor<8xi8>, %u: tensor<2xi8>, %i: index)
    -> (tensor<8xi8>, tensor<8xi8>, tensor<8xi8>, tensor<2xi8>, tensor<2xi8>) {
  %0 = tensor.extract_slice %t[0] [8] [1] : tensor<8xi8> to tensor<8xi8>
  %part = tensor.extract_slice %t[%i] [2] [1] : tensor<8xi8> to tensor<2xi8>
  %1 = tensor.insert_slice %part into %t[%i] [2] [1] : tensor<2xi8> into tensor<8xi8>
  %first = tensor.insert_slice %u into %t[%i] [2] [1] : tensor<2xi8> into tensor<8xi8>
  %2 = tensor.insert_slice %u into %first[%i] [2] [1] : tensor<2xi8> into tensor<8xi8>
  %3 = tensor.extract_slice %2[%i] [2] [1] : tensor<8xi8> to tensor<2xi8>
  %4 = tensor.extract_slice %2[0] [2] [1] : tensor<8xi8> to tensor<2xi8>
  return %0, %1, %2, %3, %4 : tensor<8xi8>, tensor<8xi8>, tensor<8xi8>, tensor<2xi8>, tensor<2xi8>
}

// Of two sizes of 1, the one that was dropped stays dropped.
// CHECK-LABEL: @static_slices
// CHECK: tensor.extract_slice %arg0[0, 0, 0] [1, 4, 1] [1, 1, 1] : tensor<2x4x2xi8> to tensor<1x4xi8>
// CHECK: tensor.extract_slice %arg0[0, 0, 0] [1, 3, 1] [1, 1, 1] : tensor<2x4x2xi8> to tensor<3xi8>
// CHECK: tensor.extract_slice %arg0[%c9, 0, 0]
func.func @static_slices(%t: tensor<2x4x2xi8>, %n: index) -> (tensor<?x4xi8>, tensor<3xi8>, tensor<i8>) {
  %one = arith.constant 1 : index
  %nine = arith.constant 9 : index
  %open = tensor.cast %t : tensor<2x4x2xi8> to tensor<?x?x?xi8>
  %0 = tensor.extract_slice %open[0, 0, 0] [%one, 4, 1] [1, 1, 1] : tensor<?x?x?xi8> to tensor<?x4xi8>
  %column = tensor.extract_slice %t[0, 0, 0] [1, %n, 1] [1, 1, 1] : tensor<2x4x2xi8> to tensor<?xi8>
  %1 = tensor.cast %column : tensor<?xi8> to tensor<3xi8>
  %2 = tensor.extract_slice %t[%nine, 0, 0] [1, 1, 1] [1, 1, 1] : tensor<2x4x2xi8> to tensor<i8>
  return %0, %1, %2 : tensor<?x4xi8>, tensor<3xi8>, tensor<i8>
}

// CHECK-LABEL: @static_insertions
// CHECK: tensor.insert_slice %arg0 into %arg1[%arg3] [2] [1] : tensor<2xi8> into tensor<6xi8>
// CHECK: %[[FOUR:.*]] = tensor.cast %arg2 : tensor<?xi8> to tensor<4xi8>
// CHECK: tensor.insert_slice %[[FOUR]] into %arg1[0] [4] [1]
// CHECK: tensor.insert_slice %arg2 into %arg1[3] [%c4] [1]
func.func @static_insertions(%t: tensor<2xi8>, %d: tensor<6xi8>, %u: tensor<?xi8>, %i: index, %n: index)
    -> (tensor<?xi8>, tensor<6xi8>, tensor<6xi8>) {
  %four = arith.constant 4 : index
  %source = tensor.cast %t : tensor<2xi8> to tensor<?xi8>
  %dest = tensor.cast %d : tensor<6xi8> to tensor<?xi8>
  %0 = tensor.insert_slice %source into %dest[%i] [%n] [1] : tensor<?xi8> into tensor<?xi8>
  %1 = tensor.insert_slice %u into %d[0] [%four] [1] : tensor<?xi8> into tensor<6xi8>
  %2 = tensor.insert_slice %u into %d[3] [%four] [1] : tensor<?xi8> into tensor<6xi8>
  return %0, %1, %2 : tensor<?xi8>, tensor<6xi8>, tensor<6xi8>
}

// CHECK-LABEL: @reshapes_of_one_kind
// CHECK-NEXT: tensor.expand_shape %arg0 {{\[}}[0, 1, 2]] output_shape [2, 3, 4]
// CHECK-NEXT: tensor.collapse_shape %arg1 {{\[}}[0, 1, 2]]
// CHECK-NEXT: return
func.func @reshapes_of_one_kind(%t: tensor<24xi8>, %u: tensor<2x3x4xi8>) -> (tensor<2x3x4xi8>, tensor<24xi8>) {
  %0 = tensor.expand_shape %t [[0, 1]] output_shape [6, 4] : tensor<24xi8> into tensor<6x4xi8>
  %1 = tensor.expand_shape %0 [[0, 1], [2]] output_shape [2, 3, 4] : tensor<6x4xi8> into tensor<2x3x4xi8>
  %2 = tensor.collapse_shape %u [[0], [1, 2]] : tensor<2x3x4xi8> into tensor<2x12xi8>
  %3 = tensor.collapse_shape %2 [[0, 1]] : tensor<2x12xi8> into tensor<24xi8>
  return %1, %3 : tensor<2x3x4xi8>, tensor<24xi8>
}

// CHECK-LABEL: @collapse_of_expand
// CHECK: %[[FINE:.*]] = tensor.expand_shape %arg0
// CHECK: %[[FLAT:.*]] = tensor.collapse_shape %arg0 {{\[}}[0, 1]]
// CHECK: %[[ACROSS:.*]] = tensor.collapse_shape %[[FINE]]
// CHECK: return %arg0, %[[FLAT]], %[[ACROSS]]
func.func @collapse_of_expand(%t: tensor<6x4xi8>) -> (tensor<6x4xi8>, tensor<24xi8>, tensor<2x12xi8>) {
  %fine = tensor.expand_shape %t [[0, 1], [2]] output_shape [2, 3, 4] : tensor<6x4xi8> into tensor<2x3x4xi8>
  %0 = tensor.collapse_shape %fine [[0, 1], [2]] : tensor<2x3x4xi8> into tensor<6x4xi8>
  %1 = tensor.collapse_shape %fine [[0, 1, 2]] : tensor<2x3x4xi8> into tensor<24xi8>
  %2 = tensor.collapse_shape %fine [[0], [1, 2]] : tensor<2x3x4xi8> into tensor<2x12xi8>
  return %0, %1, %2 : tensor<6x4xi8>, tensor<24xi8>, tensor<2x12xi8>
}

// CHECK-LABEL: @expand_of_collapse
// CHECK-NEXT: tensor.collapse_shape %arg0 {{\[}}[0], [1, 2]] : tensor<?x3x4xi8> into tensor<?x12xi8>
// CHECK-NEXT: %[[FLAT:.*]] = tensor.collapse_shape %arg1
// CHECK-NEXT: tensor.expand_shape %[[FLAT]]
func.func @expand_of_collapse(%t: tensor<?x3x4xi8>, %u: tensor<?x?xi8>, %n: index) -> (tensor<?x12xi8>, tensor<?x?xi8>) {
  %0 = tensor.collapse_shape %t [[0, 1, 2]] : tensor<?x3x4xi8> into tensor<?xi8>
  %1 = tensor.expand_shape %0 [[0, 1]] output_shape [%n, 12] : tensor<?xi8> into tensor<?x12xi8>
  %2 = tensor.collapse_shape %u [[0, 1]] : tensor<?x?xi8> into tensor<?xi8>
  %3 = tensor.expand_shape %2 [[0, 1]] output_shape [%n, %n] : tensor<?xi8> into tensor<?x?xi8>
  return %1, %3 : tensor<?x12xi8>, tensor<?x?xi8>
}

// CHECK-LABEL: @reshapes_of_known_tensors
// CHECK: arith.constant dense<[1, 2]> : tensor<2xi8>
// CHECK: tensor.from_elements %arg0, %arg0 : tensor<2xi8>
// CHECK: tensor.collapse_shape %arg1 {{.*}} into tensor<6xi8>
// CHECK: tensor.expand_shape %arg1 {{.*}} into tensor<1x2x3xi8>
func.func @reshapes_of_known_tensors(%x: i8, %t: tensor<2x3xi8>) -> (tensor<2xi8>, tensor<2xi8>, tensor<?xi8>, tensor<1x?x3xi8>) {
  %two = arith.constant 2 : index
  %dense = arith.constant dense<[[1, 2]]> : tensor<1x2xi8>
  %listed = tensor.from_elements %x, %x : tensor<1x2xi8>
  %open = tensor.cast %t : tensor<2x3xi8> to tensor<?x3xi8>
  %0 = tensor.collapse_shape %dense [[0, 1]] : tensor<1x2xi8> into tensor<2xi8>
  %1 = tensor.collapse_shape %listed [[0, 1]] : tensor<1x2xi8> into tensor<2xi8>
  %2 = tensor.collapse_shape %open [[0, 1]] : tensor<?x3xi8> into tensor<?xi8>
  %3 = tensor.expand_shape %open [[0, 1], [2]] output_shape [1, %two, 3] : tensor<?x3xi8> into tensor<1x?x3xi8>
  return %0, %1, %2, %3 : tensor<2xi8>, tensor<2xi8>, tensor<?xi8>, tensor<1x?x3xi8>
}

// CHECK-LABEL: @reshape_by_operand
// CHECK: %[[SWAPPED:.*]] = tensor.reshape %arg0
// CHECK-NEXT: return %[[SWAPPED]], %arg0
func.func @reshape_by_operand(%t: tensor<?x?xi8>) -> (tensor<?x?xi8>, tensor<?x?xi8>) {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %rows = tensor.dim %t, %zero : tensor<?x?xi8>
  %columns = tensor.dim %t, %one : tensor<?x?xi8>
  %own = tensor.from_elements %rows, %columns : tensor<2xindex>
  %swapped = tensor.from_elements %columns, %rows : tensor<2xindex>
  %0 = tensor.reshape %t(%swapped) : (tensor<?x?xi8>, tensor<2xindex>) -> tensor<?x?xi8>
  %1 = tensor.reshape %0(%own) : (tensor<?x?xi8>, tensor<2xindex>) -> tensor<?x?xi8>
  return %0, %1 : tensor<?x?xi8>, tensor<?x?xi8>
}

// A pad that adds at one end what it cuts from the other keeps the type, but shifts the elements.
// CHECK-LABEL: @pads_of_nothing
// CHECK: %[[KEPT:.*]] = tensor.pad %arg0 nofold
// CHECK: %[[SHIFTED:.*]] = tensor.pad %arg0 low[1] high[-1]
// CHECK: return %arg0, %[[KEPT]], %[[SHIFTED]]
func.func @pads_of_nothing(%t: tensor<4xi8>, %x: i8) -> (tensor<4xi8>, tensor<4xi8>, tensor<4xi8>) {
  %0 = tensor.pad %t low[0] high[0] { ^bb0(%i: index): tensor.yield %x : i8 } : tensor<4xi8> to tensor<4xi8>
  %1 = tensor.pad %t nofold low[0] high[0] { ^bb0(%i: index): tensor.yield %x : i8 } : tensor<4xi8> to tensor<4xi8>
  %2 = tensor.pad %t low[1] high[-1] { ^bb0(%i: index): tensor.yield %x : i8 } : tensor<4xi8> to tensor<4xi8>
  return %0, %1, %2 : tensor<4xi8>, tensor<4xi8>, tensor<4xi8>
}

// CHECK-LABEL: @static_pads
// CHECK: tensor.pad %arg0 low[1] high[2]
// CHECK: tensor<4xi8> to tensor<7xi8>
// CHECK: tensor.pad %arg0 low[0] high[%arg2]
// CHECK: tensor<4xi8> to tensor<9xi8>
// CHECK-NEXT: return
func.func @static_pads(%t: tensor<4xi8>, %x: i8, %n: index) -> (tensor<?xi8>, tensor<9xi8>) {
  %two = arith.constant 2 : index
  %open = tensor.cast %t : tensor<4xi8> to tensor<?xi8>
  %0 = tensor.pad %open low[1] high[%two] { ^bb0(%i: index): tensor.yield %x : i8 } : tensor<?xi8> to tensor<?xi8>
  %1 = tensor.pad %t low[0] high[%n] { ^bb0(%i: index): tensor.yield %x : i8 } : tensor<4xi8> to tensor<?xi8>
  %2 = tensor.cast %1 : tensor<?xi8> to tensor<9xi8>
  return %0, %2 : tensor<?xi8>, tensor<9xi8>
}

// CHECK-LABEL: @pad_of_pad
// CHECK: %[[INNER:.*]] = tensor.pad %arg0 low[1] high[0]
// CHECK: tensor.pad %arg0 low[3] high[1]
// CHECK: tensor.pad %[[INNER]] low[2] high[1]
func.func @pad_of_pad(%t: tensor<4xi8>, %x: i8, %y: i8) -> (tensor<8xi8>, tensor<8xi8>) {
  %inner = tensor.pad %t low[1] high[0] { ^bb0(%i: index): tensor.yield %x : i8 } : tensor<4xi8> to tensor<5xi8>
  %0 = tensor.pad %inner low[2] high[1] { ^bb0(%i: index): tensor.yield %x : i8 } : tensor<5xi8> to tensor<8xi8>
  %1 = tensor.pad %inner low[2] high[1] { ^bb0(%i: index): tensor.yield %y : i8 } : tensor<5xi8> to tensor<8xi8>
  return %0, %1 : tensor<8xi8>, tensor<8xi8>
}

// CHECK-LABEL: @orthogonal_pads
// CHECK: %[[BOTH:.*]] = tensor.extract_slice %arg0[2, 3] [%arg1, %arg2] [1, 1]
// CHECK-NEXT: tensor.pad %[[BOTH]] low[0, 0] high[%arg3, %arg4]
// CHECK: tensor.pad %extracted_slice{{.*}} low[0, 0] high[0, %arg4]
func.func @orthogonal_pads(%t: tensor<9x9xi8>, %m: index, %n: index, %p: index, %q: index) -> (tensor<4x5xi8>, tensor<4x5xi8>) {
  %zero = arith.constant 0 : i8
  %one = arith.constant 1 : i8
  %rows = tensor.extract_slice %t[2, 0] [%m, 9] [1, 1] : tensor<9x9xi8> to tensor<?x9xi8>
  %tall = tensor.pad %rows low[0, 0] high[%p, 0] { ^bb0(%i: index, %j: index): tensor.yield %zero : i8 } : tensor<?x9xi8> to tensor<4x9xi8>
  %tile = tensor.extract_slice %tall[0, 3] [4, %n] [1, 1] : tensor<4x9xi8> to tensor<4x?xi8>
  %0 = tensor.pad %tile low[0, 0] high[0, %q] { ^bb0(%i: index, %j: index): tensor.yield %zero : i8 } : tensor<4x?xi8> to tensor<4x5xi8>
  %1 = tensor.pad %tile low[0, 0] high[0, %q] { ^bb0(%i: index, %j: index): tensor.yield %one : i8 } : tensor<4x?xi8> to tensor<4x5xi8>
  return %0, %1 : tensor<4x5xi8>, tensor<4x5xi8>
}

// CHECK-LABEL: @extract_where_inserted
//  CHECK-SAME: %[[X:[a-z0-9]+]]: f32
//       CHECK: %[[KEPT:.*]] = tensor.extract
//       CHECK: return %[[X]], %[[KEPT]]
func.func @extract_where_inserted(%x: f32, %t: tensor<4xf32>, %i: index) -> (f32, f32) {
  %c1 = arith.constant 1 : index
  %at_one = tensor.insert %x into %t[%c1] : tensor<4xf32>
  %0 = tensor.extract %at_one[%c1] : tensor<4xf32>
  %at_i = tensor.insert %x into %t[%i] : tensor<4xf32>
  %1 = tensor.extract %at_i[%i] : tensor<4xf32>
  return %0, %1 : f32, f32
}

// CHECK-LABEL: @nothing_is_moved
// CHECK-NEXT: return %arg0, %arg0, %arg0
func.func @nothing_is_moved(%t: tensor<?x4xf32>, %x: f32) -> (tensor<?x4xf32>, tensor<?x4xf32>, tensor<?x4xf32>) {
  %collapsed = tensor.collapse_shape %t [[0], [1]] : tensor<?x4xf32> into tensor<?x4xf32>
  %joined = tensor.concat dim(0) %t : (tensor<?x4xf32>) -> tensor<?x4xf32>
  %padded = tensor.pad %t low[0, 0] high[0, 0] {
  ^bb0(%i: index, %j: index):
    tensor.yield %x : f32
  } : tensor<?x4xf32> to tensor<?x4xf32>
  return %collapsed, %joined, %padded : tensor<?x4xf32>, tensor<?x4xf32>, tensor<?x4xf32>
}

// CHECK-LABEL: @parts_of_a_splat
// CHECK: %[[PART:.*]] = arith.constant dense<7> : tensor<2xi8>
// CHECK: %[[OPEN:.*]] = tensor.extract_slice
// CHECK-NEXT: return %[[PART]], %[[OPEN]]
func.func @parts_of_a_splat(%n: index) -> (tensor<2xi8>, tensor<?xi8>) {
  %sevens = arith.constant dense<7> : tensor<9xi8>
  %part = tensor.extract_slice %sevens[%n] [2] [1] : tensor<9xi8> to tensor<2xi8>
  %open = tensor.extract_slice %sevens[0] [%n] [1] : tensor<9xi8> to tensor<?xi8>
  return %part, %open : tensor<2xi8>, tensor<?xi8>
}

// CHECK-LABEL: @extract_complex
//       CHECK: complex.constant [1.000000e+00 : f32, 2.000000e+00 : f32] : complex<f32>
//       CHECK: tensor.extract {{.*}} : tensor<complex<i8>>
func.func @extract_complex() -> (complex<f32>, complex<i8>) {
  %floats = arith.constant dense<(1.0, 2.0)> : tensor<complex<f32>>
  %0 = tensor.extract %floats[] : tensor<complex<f32>>
  %integers = arith.constant dense<(1, 2)> : tensor<complex<i8>>
  %1 = tensor.extract %integers[] : tensor<complex<i8>>
  return %0, %1 : complex<f32>, complex<i8>
}
