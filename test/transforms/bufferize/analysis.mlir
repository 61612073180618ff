// DEFINE: %{analyze} = pyopt %s -one-shot-bufferize="bufferize-function-boundaries test-analysis-only
// RUN: %{analyze}" | FileCheck %s --check-prefixes=CHECK,UP,THREADS
// RUN: %{analyze} analysis-heuristic=top-down check-parallel-regions=false" | FileCheck %s --check-prefixes=CHECK,DOWN,TRUSTING
// RUN: %{analyze} dump-alias-sets print-conflicts" | FileCheck %s --check-prefix=WHY

// CHECK-LABEL: @read_after_write
// CHECK-SAME: bufferization.access = "read"
// CHECK-NEXT: tensor.insert {{.*}} ["none", "false", "none"]
// WHY-LABEL: @read_after_write
// WHY-SAME: "C_0[DEF: bbArg 0]"
// WHY-NEXT: "C_0[CONFL-WRITE: 1]"
// WHY-NEXT: "C_0[READ: 0]"
func.func @read_after_write(%t: tensor<4xf32>, %x: f32, %i: index) -> (tensor<4xf32>, f32) {
  %u = tensor.insert %x into %t[%i] : tensor<4xf32>
  %old = tensor.extract %t[%i] : tensor<4xf32>
  return %u, %old : tensor<4xf32>, f32
}

// CHECK-LABEL: @slice_put_back
// CHECK-SAME: bufferization.access = "read-write"
// CHECK-NOT: "false"
// CHECK: return {__equivalent_func_args__ = [0]
// WHY-LABEL: @slice_put_back
// WHY: __opresult_alias_set_attr__ = {{\[\[}}"%0", "%extracted_slice", "%inserted_slice", "%arg0"]]
func.func @slice_put_back(%t: tensor<4xf32>, %x: f32, %i: index) -> tensor<4xf32> {
  %part = tensor.extract_slice %t[%i] [2] [1] : tensor<4xf32> to tensor<2xf32>
  %full = linalg.fill ins(%x : f32) outs(%part : tensor<2xf32>) -> tensor<2xf32>
  %u = tensor.insert_slice %full into %t[%i] [2] [1] : tensor<2xf32> into tensor<4xf32>
  return %u : tensor<4xf32>
}

// CHECK-LABEL: @slice_put_elsewhere
// UP-NEXT: tensor.extract_slice {{.*}} ["false", "none"]
func.func @slice_put_elsewhere(%t: tensor<4xf32>, %x: f32, %i: index) -> tensor<4xf32> {
  %part = tensor.extract_slice %t[%i] [2] [1] : tensor<4xf32> to tensor<2xf32>
  %full = linalg.fill ins(%x : f32) outs(%part : tensor<2xf32>) -> tensor<2xf32>
  %u = tensor.insert_slice %full into %t[0] [2] [1] : tensor<2xf32> into tensor<4xf32>
  return %u : tensor<4xf32>
}

// CHECK-LABEL: @two_writers
// UP-NEXT: ["none", "false"]
// UP-NEXT: ["none", "true"]
// DOWN-NEXT: ["none", "true"]
// DOWN-NEXT: ["none", "false"]
func.func @two_writers(%t: tensor<4xf32>, %x: f32, %y: f32) -> (tensor<4xf32>, tensor<4xf32>) {
  %xs = linalg.fill ins(%x : f32) outs(%t : tensor<4xf32>) -> tensor<4xf32>
  %ys = linalg.fill ins(%y : f32) outs(%t : tensor<4xf32>) -> tensor<4xf32>
  return %xs, %ys : tensor<4xf32>, tensor<4xf32>
}

// CHECK-LABEL: @elementwise
// CHECK-NEXT: linalg.add {{.*}} ["true", "true", "true"]
// CHECK-NEXT: linalg.transpose {{.*}} ["true", "false"]
func.func @elementwise(%t: tensor<4x4xf32>) -> tensor<4x4xf32> {
  %sum = linalg.add ins(%t, %t : tensor<4x4xf32>, tensor<4x4xf32>) outs(%t : tensor<4x4xf32>) -> tensor<4x4xf32>
  %turned = linalg.transpose ins(%sum : tensor<4x4xf32>) outs(%sum : tensor<4x4xf32>) permutation = [1, 0]
  return %turned : tensor<4x4xf32>
}

// CHECK-LABEL: @constant
// CHECK: tensor.insert {{.*}} ["none", "false", "none"]
// WHY: arith.constant {"W_0[NOT-WRITABLE: result 0]"
func.func @constant(%x: f32, %i: index) -> tensor<4xf32> {
  %ones = arith.constant dense<1.0> : tensor<4xf32>
  %u = tensor.insert %x into %ones[%i] : tensor<4xf32>
  return %u : tensor<4xf32>
}

// CHECK-LABEL: @older_than_the_loop
// CHECK: tensor.insert {{.*}} ["none", "false", "none"]
func.func @older_than_the_loop(%t: tensor<4xf32>, %x: f32, %n: index) {
  scf.for %i = %n to %n step %n {
    %u = tensor.insert %x into %t[%i] : tensor<4xf32>
  }
  return
}

// CHECK-LABEL: @threads
// THREADS: linalg.fill {{.*}} ["none", "false"]
// TRUSTING: linalg.fill {{.*}} ["none", "true"]
func.func @threads(%x: f32, %out: memref<4xf32>) {
  %scratch = tensor.empty() : tensor<4xf32>
  scf.forall (%i) in (4) {
    %full = linalg.fill ins(%x : f32) outs(%scratch : tensor<4xf32>) -> tensor<4xf32>
    %y = tensor.extract %full[%i] : tensor<4xf32>
    memref.store %y, %out[%i] : memref<4xf32>
  }
  return
}

// CHECK-LABEL: @tiles_of_threads
// CHECK-NOT: "false"
// CHECK: return
func.func @tiles_of_threads(%t: tensor<4xf32>, %x: f32) -> tensor<4xf32> {
  %r = scf.forall (%i) in (2) shared_outs(%shared = %t) -> tensor<4xf32> {
    %tile = tensor.extract_slice %shared[%i] [2] [2] : tensor<4xf32> to tensor<2xf32>
    %full = linalg.fill ins(%x : f32) outs(%tile : tensor<2xf32>) -> tensor<2xf32>
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %full into %shared[%i] [2] [2] : tensor<2xf32> into tensor<4xf32>
    }
  }
  return %r : tensor<4xf32>
}
