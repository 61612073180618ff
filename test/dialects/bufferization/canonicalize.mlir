// RUN: pyopt %s -canonicalize | FileCheck %s

// CHECK-LABEL: @constant_sizes
// CHECK: %[[NEW:.*]] = bufferization.alloc_tensor(%arg0) : tensor<6x?xi8>
// CHECK: %[[CAST:.*]] = tensor.cast %[[NEW]] : tensor<6x?xi8> to tensor<?x?xi8>
// CHECK: %[[ODD:.*]] = bufferization.alloc_tensor(%c-3) : tensor<?xi8>
// CHECK: return %[[CAST]], %arg0, %[[ODD]]
func.func @constant_sizes(%n: index) -> (tensor<?x?xi8>, index, tensor<?xi8>) {
  %six = arith.constant 6 : index
  %one = arith.constant 1 : index
  %negative = arith.constant -3 : index
  %t = bufferization.alloc_tensor(%six, %n) : tensor<?x?xi8>
  %d = tensor.dim %t, %one : tensor<?x?xi8>
  %odd = bufferization.alloc_tensor(%negative) : tensor<?xi8>
  return %t, %d, %odd : tensor<?x?xi8>, index, tensor<?xi8>
}

// CHECK-LABEL: @there_and_back
// CHECK: memref.store
// CHECK: %[[CHANGED:.*]] = bufferization.to_tensor
// CHECK: return %arg0, %[[CHANGED]]
func.func @there_and_back(%t: tensor<i8>, %x: i8) -> (tensor<i8>, tensor<i8>) {
  %m = bufferization.to_buffer %t : tensor<i8> to memref<i8>
  %same = bufferization.to_tensor %m : memref<i8> to tensor<i8>
  memref.store %x, %m[] : memref<i8>
  %changed = bufferization.to_tensor %m : memref<i8> to tensor<i8>
  return %same, %changed : tensor<i8>, tensor<i8>
}

// CHECK-LABEL: @layouts
// CHECK: %[[CAST:.*]] = memref.cast %arg0
// CHECK: %[[COPY:.*]] = memref.alloc() : memref<4xi8>
// CHECK: memref.copy %arg1, %[[COPY]]
// CHECK: return %arg0, %[[CAST]], %[[COPY]]
func.func @layouts(%dense: memref<4xi8>, %any: memref<4xi8, strided<[?]>>)
    -> (memref<4xi8>, memref<4xi8, strided<[?]>>, memref<4xi8>) {
  %t = bufferization.to_tensor %dense : memref<4xi8> to tensor<4xi8>
  %u = bufferization.to_tensor %any : memref<4xi8, strided<[?]>> to tensor<4xi8>
  %a = bufferization.to_buffer %t : tensor<4xi8> to memref<4xi8>
  %b = bufferization.to_buffer %t : tensor<4xi8> to memref<4xi8, strided<[?]>>
  %c = bufferization.to_buffer %u : tensor<4xi8> to memref<4xi8>
  return %a, %b, %c : memref<4xi8>, memref<4xi8, strided<[?]>>, memref<4xi8>
}

// CHECK-LABEL: @questions
// CHECK: tensor.dim %arg0
// CHECK: memref.dim %arg1
// CHECK: tensor.extract %arg0[%arg2]
// CHECK: memref.load
func.func @questions(%t: tensor<?xi8>, %m: memref<?xi8>, %i: index) -> (index, index, i8, i8) {
  %fixed = bufferization.to_buffer %t read_only : tensor<?xi8> to memref<?xi8>
  %open = bufferization.to_buffer %t : tensor<?xi8> to memref<?xi8>
  %u = bufferization.to_tensor %m : memref<?xi8> to tensor<?xi8>
  %a = memref.dim %open, %i : memref<?xi8>
  %b = tensor.dim %u, %i : tensor<?xi8>
  %c = memref.load %fixed[%i] : memref<?xi8>
  memref.store %c, %open[%b] : memref<?xi8>
  %d = memref.load %open[%i] : memref<?xi8>
  return %a, %b, %c, %d : index, index, i8, i8
}

// CHECK-LABEL: @buffer_of_cast
// CHECK: %[[M:.*]] = bufferization.to_buffer %arg0 : tensor<3xi8> to memref<3xi8>
// CHECK: memref.cast %[[M]] : memref<3xi8> to memref<?xi8>
func.func @buffer_of_cast(%t: tensor<3xi8>) -> memref<?xi8> {
  %u = tensor.cast %t : tensor<3xi8> to tensor<?xi8>
  %m = bufferization.to_buffer %u : tensor<?xi8> to memref<?xi8>
  return %m : memref<?xi8>
}

// CHECK-LABEL: @clone_outlives_source
// CHECK-NEXT: return %arg0
func.func @clone_outlives_source(%m: memref<2xi8>) -> memref<2xi8> {
  %unused = bufferization.clone %m : memref<2xi8> to memref<2xi8>
  %c = bufferization.clone %m : memref<2xi8> to memref<2xi8>
  memref.dealloc %m : memref<2xi8>
  return %c : memref<2xi8>
}

// The other buffer may be the source under another name.
// CHECK-LABEL: @clone_across_free
// CHECK-NEXT: bufferization.clone %arg0 : memref<2xi8> to memref<?xi8>
func.func @clone_across_free(%m: memref<2xi8>, %other: memref<2xi8>, %i: index) -> i8 {
  %any = memref.cast %m : memref<2xi8> to memref<?xi8>
  %c = bufferization.clone %any : memref<?xi8> to memref<?xi8>
  memref.dealloc %other : memref<2xi8>
  %x = memref.load %c[%i] : memref<?xi8>
  memref.dealloc %c : memref<?xi8>
  return %x : i8
}

// CHECK-LABEL: @dealloc_lists
// CHECK-NOT: memref.alloc
// CHECK: %[[EITHER:.*]] = arith.ori %arg2, %arg3
// CHECK: %[[KEPT:.*]] = bufferization.dealloc (%arg0 : memref<i8>) if (%[[EITHER]]) retain (%arg1 : memref<i8>)
// CHECK-NEXT: return %[[KEPT]], %[[KEPT]], %false
func.func @dealloc_lists(%m: memref<i8>, %n: memref<i8>, %a: i1, %b: i1) -> (i1, i1, i1) {
  %no = arith.constant false
  %new = memref.alloc() : memref<i8>
  %base, %offset = memref.extract_strided_metadata %new : memref<i8> -> memref<i8>, index
  %r:2 = bufferization.dealloc (%m, %n, %m, %base : memref<i8>, memref<i8>, memref<i8>, memref<i8>)
      if (%a, %no, %b, %a) retain (%n, %n : memref<i8>, memref<i8>)
  %s = bufferization.dealloc retain (%m : memref<i8>)
  return %r#0, %r#1, %s : i1, i1, i1
}
