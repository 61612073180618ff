// RUN: pyopt %s -mlir-print-op-generic | pyopt | FileCheck %s

func.func @all(%t: tensor<?x2xi8>, %n: index, %m: memref<?x2xi8>, %c: i1, %u: tensor<*xi8>) {
  // CHECK: bufferization.alloc_tensor(%arg1) size_hint=%arg1 {memory_space = 3 : i64} : tensor<?x2xi8>
  %0 = bufferization.alloc_tensor(%n) size_hint = %n {memory_space = 3} : tensor<?x2xi8>
  // CHECK: bufferization.alloc_tensor() copy(%arg0) : tensor<?x2xi8>
  %1 = bufferization.alloc_tensor() copy(%t) : tensor<?x2xi8>
  // CHECK: bufferization.to_tensor %arg2 restrict writable : memref<?x2xi8> to tensor<?x2xi8>
  %2 = bufferization.to_tensor %m restrict writable : memref<?x2xi8> to tensor<?x2xi8>
  // CHECK: bufferization.to_buffer %arg4 read_only : tensor<*xi8> to memref<*xi8>
  %3 = bufferization.to_buffer %u read_only : tensor<*xi8> to memref<*xi8>
  // CHECK: bufferization.clone %arg2 : memref<?x2xi8> to memref<?x2xi8>
  %4 = bufferization.clone %m : memref<?x2xi8> to memref<?x2xi8>
  // CHECK: bufferization.materialize_in_destination %arg0 in %1 : (tensor<?x2xi8>, tensor<?x2xi8>) -> tensor<?x2xi8>
  %5 = bufferization.materialize_in_destination %t in %1 : (tensor<?x2xi8>, tensor<?x2xi8>) -> tensor<?x2xi8>
  // CHECK: bufferization.materialize_in_destination %arg0 in restrict writable %arg2 : (tensor<?x2xi8>, memref<?x2xi8>) -> ()
  bufferization.materialize_in_destination %t in restrict writable %m : (tensor<?x2xi8>, memref<?x2xi8>) -> ()
  // CHECK: %6:2 = bufferization.dealloc (%4 : memref<?x2xi8>) if (%arg3) retain (%arg2, %3 : memref<?x2xi8>, memref<*xi8>)
  %6:2 = bufferization.dealloc (%4 : memref<?x2xi8>) if (%c) retain (%m, %3 : memref<?x2xi8>, memref<*xi8>)
  // CHECK: bufferization.dealloc{{$}}
  bufferization.dealloc
  // CHECK: bufferization.dealloc_tensor %0 : tensor<?x2xi8>
  bufferization.dealloc_tensor %0 : tensor<?x2xi8>
  return
}
