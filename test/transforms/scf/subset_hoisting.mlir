// RUN: pyopt %s -loop-invariant-subset-hoisting --check-passes | FileCheck %s
// RUN: not pyopt %s -scf-forall-to-parallel 2>&1 | FileCheck %s --check-prefix=SHARED

// CHECK-LABEL: @two_parts
// CHECK:         tensor.extract_slice
// CHECK-NEXT:    vector.transfer_read
// CHECK-NEXT:    scf.for
// CHECK-NEXT:      scf.for
// CHECK-NEXT:        arith.addi
// CHECK-NEXT:        arith.muli
// CHECK-NEXT:        scf.yield
// CHECK-DAG:     vector.transfer_write
// CHECK-DAG:     tensor.insert_slice
func.func @two_parts(%t: tensor<8xi32>, %pad: i32) -> tensor<8xi32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %r = scf.for %i = %c0 to %c4 step %c1 iter_args(%a = %t) -> tensor<8xi32> {
    %s = scf.for %j = %c0 to %i step %c1 iter_args(%b = %a) -> tensor<8xi32> {
      %x = tensor.extract_slice %b[0] [4] [1] : tensor<8xi32> to tensor<4xi32>
      %y = arith.addi %x, %x : tensor<4xi32>
      %c = tensor.insert_slice %y into %b[0] [4] [1] : tensor<4xi32> into tensor<8xi32>
      %v = vector.transfer_read %c[%c4], %pad : tensor<8xi32>, vector<4xi32>
      %w = arith.muli %v, %v : vector<4xi32>
      %d = vector.transfer_write %w, %c[%c4] : vector<4xi32>, tensor<8xi32>
      scf.yield %d : tensor<8xi32>
    }
    scf.yield %s : tensor<8xi32>
  }
  return %r : tensor<8xi32>
}

// CHECK-LABEL: @overlapping
// CHECK:         scf.for
// CHECK-NEXT:      tensor.extract_slice
// CHECK:           vector.transfer_read
func.func @overlapping(%t: tensor<8xi32>, %pad: i32) -> (tensor<8xi32>, tensor<8xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c6 = arith.constant 6 : index
  %r:2 = scf.for %i = %c0 to %c6 step %c1 iter_args(%a = %t, %b = %t) -> (tensor<8xi32>, tensor<8xi32>) {
    %x = tensor.extract_slice %a[0] [4] [1] : tensor<8xi32> to tensor<4xi32>
    %moved = tensor.insert_slice %x into %a[2] [4] [1] : tensor<4xi32> into tensor<8xi32>
    %c = tensor.insert_slice %x into %moved[0] [4] [1] : tensor<4xi32> into tensor<8xi32>
    // Each trip reads the padding anew, and rotates it in.
    %v = vector.transfer_read %b[%c6], %pad : tensor<8xi32>, vector<4xi32>
    %w = vector.shuffle %v, %v [3, 0, 1, 2] : vector<4xi32>, vector<4xi32>
    %d = vector.transfer_write %w, %b[%c6] : vector<4xi32>, tensor<8xi32>
    scf.yield %c, %d : tensor<8xi32>, tensor<8xi32>
  }
  return %r#0, %r#1 : tensor<8xi32>, tensor<8xi32>
}

// SHARED: error: 'scf.forall' op can become an 'scf.parallel' only once it is bufferized
func.func @shared(%t: tensor<8xi32>) -> tensor<8xi32> {
  %r = scf.forall (%i) in (2) shared_outs(%out = %t) -> tensor<8xi32> {
  }
  return %r : tensor<8xi32>
}
