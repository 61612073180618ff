// RUN: pyopt %s -split-input-file -mlir-print-local-scope -verify-roundtrip 2> %t | FileCheck %s
// RUN: FileCheck %s --check-prefix=WARNING < %t

// One warning serves all the pieces.
// WARNING: standard.mlir:22:1: warning: older syntax was upgraded, starting with 'func'
// WARNING-NOT: warning:

// CHECK-LABEL: func.func @scalars
// CHECK: arith.constant 2 : i32
// CHECK: arith.divsi
// CHECK: arith.remui
// CHECK: arith.xori
// CHECK: arith.shrsi
// CHECK: arith.cmpi slt
// CHECK: arith.select
// CHECK: arith.extsi
// CHECK: arith.sitofp
// CHECK: math.ceil
// CHECK: arith.maximumf
// CHECK: math.absf
// CHECK: arith.truncf
func @scalars(%a: i32) -> f16 {
  %two = constant 2 : i32
  %0 = divi_signed %a, %two : i32
  %1 = remiu %0, %two : i32
  %2 = xor %1, %a : i32
  %3 = shift_right_signed %2, %two : i32
  %4 = cmpi "slt", %3, %a : i32
  %5 = select %4, %3, %a : i32
  %6 = sexti %5 : i32 to i64
  %7 = sitofp %6 : i64 to f32
  %8 = ceilf %7 : f32
  %9 = arith.maxf %7, %8 : f32
  %10 = math.abs %9 : f32
  %11 = fptrunc %10 : f32 to f16
  return %11 : f16
}

// -----

// CHECK: func.func private @elsewhere(i32) -> i32
// CHECK: func.func private @printMemrefF32(memref<*xf32>)
// CHECK-LABEL: func.func private @control
// CHECK: constant @elsewhere : (i32) -> i32
// CHECK: cf.cond_br
// CHECK: call_indirect
// CHECK: cf.br
// CHECK: scf.for
// CHECK: func.call @printMemrefF32
// CHECK: scf.if
func @elsewhere(i32) -> i32
func @print_memref_f32(memref<*xf32>)
func @control(%c: i1, %x: i32, %n: index, %m: memref<*xf32>) attributes {sym_visibility = "private"} {
  %f = constant @elsewhere : (i32) -> i32
  cond_br %c, ^then, ^end(%x : i32)
^then:
  %y = call_indirect %f(%x) : (i32) -> i32
  br ^end(%y : i32)
^end(%z: i32):
  loop.for %i = %n to %n step %n {
    call @print_memref_f32(%m) : (memref<*xf32>) -> ()
    loop.if %c {
      "loop.terminator"() : () -> ()
    }
  }
  return
}

// -----

// The operand's type chooses the dialect.
// CHECK-LABEL: func.func @by_type
// CHECK: %[[ONE:.*]] = arith.constant 1 : index
// CHECK: memref.dim %arg0, %[[ONE]]
// CHECK: tensor.dim %arg1
// CHECK: tensor.dim %arg1
// CHECK: tensor.dim %arg1
// CHECK: memref.rank
// CHECK: tensor.rank
// CHECK: vector.broadcast %arg2 : f32 to vector<4xf32>
// CHECK: tensor.splat %arg2 : tensor<4xf32>
func @by_type(%m: memref<?x?xf32>, %t: tensor<?xf32>, %x: f32, %i: index) {
  %0 = dim %m, 1 : memref<?x?xf32>
  %1 = dim %t, 0 : tensor<?xf32>
  %2 = dim %t, %i : tensor<?xf32>
  %3 = memref.dim %t, %i : tensor<?xf32>
  %4 = rank %m : memref<?x?xf32>
  %5 = rank %t : tensor<?xf32>
  %6 = splat %x : vector<4xf32>
  %7 = splat %x : tensor<4xf32>
  return
}

// -----

// CHECK-LABEL: func.func @buffers
// CHECK: bufferization.to_tensor %arg0 : memref<4xf32> to tensor<4xf32>
// CHECK: bufferization.to_tensor %arg0 restrict writable : memref<4xf32> to tensor<4xf32>
// CHECK: bufferization.to_buffer %0 read_only : tensor<4xf32> to memref<4xf32>
// CHECK: bufferization.to_buffer %0 : tensor<4xf32> to memref<4xf32>
// CHECK: bufferization.to_buffer %0 : tensor<4xf32> to memref<4xf32>
// CHECK: bufferization.materialize_in_destination %0 in writable %arg0
// CHECK: bufferization.materialize_in_destination %0 in %1
// CHECK: memref.atomic_rmw maximumf
// CHECK: memref.atomic_rmw addf
// CHECK: tensor.from_elements {{.*}} : tensor<2xf32>
// CHECK: tensor.from_elements {{.*}} : tensor<1xf32>
// CHECK: bufferization.alloc_tensor() : tensor<2xf32>
// CHECK: tensor.generate
// CHECK: tensor.yield
func @buffers(%m: memref<4xf32>, %x: f32, %i: index) {
  %0 = tensor_load %m : memref<4xf32>
  %1 = bufferization.to_tensor %m restrict writable : memref<4xf32>
  %2 = bufferization.to_memref %0 read_only : memref<4xf32>
  %3 = bufferization.to_memref %0 : tensor<4xf32> to memref<4xf32>
  %4 = memref.buffer_cast %0 : memref<4xf32>
  memref.tensor_store %0, %m : memref<4xf32>
  %5 = bufferization.materialize_in_destination %0 in %1 : tensor<4xf32>
  %6 = memref.atomic_rmw maxf %x, %m[%i] : (f32, memref<4xf32>) -> f32
  %7 = atomic_rmw "addf" %x, %m[%i] : (f32, memref<4xf32>) -> f32
  %8 = tensor_from_elements(%x, %x) : tensor<2xf32>
  %9 = tensor.from_elements %x : f32
  %10 = bufferization.alloc_tensor() {bufferization.escape = [false]} : tensor<2xf32>
  %11 = dynamic_tensor_from_elements %i {
  ^bb0(%j: index):
    yield %x : f32
  } : tensor<?xf32>
  return
}

// -----

!row = type memref<?xf32, offset: ?, strides: [2]>
#shift = (d0)[s0] -> (d0 + s0)
#positive = (d0) : (d0 - 1 >= 0)

// CHECK-LABEL: func.func @types_and_attributes
// CHECK-SAME: memref<?xf32, strided<[2], offset: ?>>
// CHECK-SAME: memref<4xf32, affine_map<(d0) -> (d0 * 2)>, 1>
// CHECK-SAME: memref<2xmemref<2xf32, strided<[3], offset: 1>>, strided<[1]>, 2>
// CHECK-SAME: pairs = dense<{{\[\[}}1, 2], [3, 4]]> : tensor<2x2xi8>, sizes = array<i64: 1, 2>
// CHECK: affine.apply affine_map<(d0)[s0] -> (d0 + s0)>
// CHECK: affine.apply affine_map<(d0) -> (d0 * 3)>
// CHECK: affine.if affine_set<(d0) : (d0 - 1 >= 0)>
// CHECK: reduce ("maximumf")
func @types_and_attributes(%r: !row, %m: memref<4xf32, (i) -> (2 * i), 1>, %i: index, %x: f32,
    %n: memref<2xmemref<2xf32, offset: 1, strides: [3]>, offset: 0, strides: [1], 2>)
    attributes {sizes = [:i64 1, 2], pairs = dense<((1, 2), (3, 4))> : tensor<2x2xi8>} {
  %0 = affine.apply #shift(%i)[%i]
  %1 = affine.apply (d0) -> (d0 * 3) (%i)
  affine.if #positive(%i) {
    "affine.terminator"() : () -> ()
  }
  %2 = affine.parallel (%j) = (0) to (4) reduce ("maxf") -> f32 {
    affine.yield %x : f32
  }
  return
}

// -----

// CHECK-LABEL: func.func @memref_views
// CHECK: memref.view %arg0[%c0][] : memref<64xi8> to memref<4xf32>
// CHECK: %[[BYTES:.*]] = arith.muli %arg2, %c4
// CHECK: memref.view %arg0[%[[BYTES]]][%arg2] : memref<64xi8> to memref<?xf32>
// CHECK: memref.subview %arg1[1, 2] [2, 2] [1, 2]
// CHECK: %[[EXACT:.*]] = memref.subview %arg1[0, 0] [2, 2] [1, 1] {{.*}} to memref<2x2xf32, strided<[8, 1]>>
// CHECK: memref.cast %[[EXACT]] {{.*}} to memref<2x2xf32, strided<[8, 1], offset: ?>>
// CHECK: memref.collapse_shape %arg1 {{.*}} into memref<64xf32>
// CHECK: memref.expand_shape %arg1 {{.*}} output_shape [2, 4, 8]
// CHECK: memref.transpose %arg1 (d0, d1) -> (d1, d0) : memref<8x8xf32> to memref<8x8xf32, strided<[1, 8]>>
func @memref_views(%bytes: memref<64xi8>, %m: memref<8x8xf32>, %i: index) {
  %0 = view %bytes[][] : memref<64xi8> to memref<4xf32>
  %1 = view %bytes[%i][%i] : memref<64xi8> to memref<?xf32, (d0)[s0] -> (d0 + s0)>
  %2 = subview %m[][][] : memref<8x8xf32> to memref<2x2xf32, offset: 10, strides: [8, 2]>
  %3 = subview %m[0, 0][2, 2][1, 1] : memref<8x8xf32> to memref<2x2xf32, offset: ?, strides: [8, 1]>
  %4 = linalg.reshape %m [(i, j) -> (i, j)] : memref<8x8xf32> into memref<64xf32>
  %5 = linalg.reshape %m [[0, 1], [2]] : memref<8x8xf32> into memref<2x4x8xf32>
  %6 = linalg.transpose %m (i, j) -> (j, i) : memref<8x8xf32>
  return
}

// -----

// CHECK-LABEL: func.func @generic_form(%arg0: tensor<4x?xf32>, %arg1: vector<2x3xf32>)
// CHECK: arith.constant 1.000000e+00 : f32
// CHECK: arith.addf
// CHECK: %[[SIZE:.*]] = tensor.dim
// CHECK: tensor.empty(%[[SIZE]]) : tensor<?x2xf32>
// CHECK: tensor.extract_slice %arg0[0, 0] [2, %[[SIZE]]] [1, 1]
// CHECK: tensor.expand_shape %arg0 {{.*}} output_shape [2, 2, %{{.*}}]
// CHECK: vector.extract %arg1[1] : vector<3xf32> from vector<2x3xf32>
// CHECK: vector.transpose %arg1, [1, 0]
// CHECK: vector.reduction <maxnumf>
// CHECK: vector.broadcast
// CHECK: affine.for %{{.*}} = 0 to %[[SIZE]] {
"module"() ({
  "func"() ({
  ^bb0(%t: tensor<4x?xf32>, %v: vector<2x3xf32>):
    %0 = "std.constant"() {value = 1.0 : f32} : () -> f32
    %1 = "std.addf"(%0, %0) : (f32, f32) -> f32
    %2 = "std.dim"(%t) {index = 1 : index} : (tensor<4x?xf32>) -> index
    %3 = "linalg.init_tensor"(%2) {static_sizes = [-1, 2]} : (index) -> tensor<?x2xf32>
    %4 = "tensor.extract_slice"(%t, %2) {operand_segment_sizes = dense<[1, 0, 1, 0]> : vector<4xi32>,
      static_offsets = [0, 0], static_sizes = [2, -1], static_strides = [1, 1]} : (tensor<4x?xf32>, index) -> tensor<2x?xf32>
    %5 = "tensor.expand_shape"(%t) <{reassociation = [[0, 1], [2]]}> : (tensor<4x?xf32>) -> tensor<2x2x?xf32>
    %6 = "vector.extract"(%v) <{position = [1]}> : (vector<2x3xf32>) -> vector<3xf32>
    %7 = "vector.transpose"(%v) {transp = [1, 0]} : (vector<2x3xf32>) -> vector<3x2xf32>
    %8 = "vector.reduction"(%6) <{kind = #vector.kind<maxf>}> : (vector<3xf32>) -> f32
    %9 = "vector.splat"(%8) : (f32) -> vector<2xf32>
    "affine.for"(%2) ({
    ^bb0(%i: index):
      "affine.terminator"() : () -> ()
    }) {lower_bound = affine_map<() -> (0)>, upper_bound = ()[s0] -> (s0), step = 1 : index} : (index) -> ()
    "std.return"() : () -> ()
  }) {sym_name = "generic_form", type = (tensor<4x?xf32>, vector<2x3xf32>) -> ()} : () -> ()
  "module_terminator"() : () -> ()
}) : () -> ()

// -----

// CHECK-LABEL: llvm.func @typed_pointers(%arg0: !llvm.ptr, %arg1: i64, %arg2: !llvm.struct<(ptr<1>, i64)>, %arg3: vector<4xf32>)
// CHECK: llvm.getelementptr %arg0[%arg1, 1] : (!llvm.ptr, i64) -> !llvm.ptr, !llvm.struct<(ptr, f32)>
// CHECK: llvm.load %{{.*}} : !llvm.ptr -> f32
// CHECK: llvm.store volatile %{{.*}} : f32, !llvm.ptr
// CHECK: llvm.mlir.zero : !llvm.ptr
// CHECK: llvm.alloca %arg1 x f32 : (i64) -> !llvm.ptr
llvm.func @typed_pointers(%p: !llvm.ptr<struct<(ptr<i8>, f32)>>, %i: !llvm.i64, %s: !llvm.struct<(ptr<f32, 1>, i64)>,
    %v: !llvm.vec<4 x f32>) {
  %one = llvm.mlir.constant(1 : i32) : i32
  %0 = llvm.getelementptr %p[%i, %one] : (!llvm.ptr<struct<(ptr<i8>, f32)>>, i64, i32) -> !llvm.ptr<f32>
  %1 = llvm.load %0 : !llvm.ptr<!llvm.float>
  llvm.store volatile %1, %0 : !llvm.ptr<f32>
  %2 = llvm.mlir.null : !llvm.ptr<array<4 x i8>>
  %3 = llvm.alloca %i x f32 : (i64) -> !llvm.ptr<f32>
  llvm.return
}

// -----

// CHECK-LABEL: llvm.func @prints
// CHECK: llvm.call @printf(%arg0) vararg(!llvm.func<i32 (ptr, ...)>)
llvm.func @printf(!llvm.ptr<i8>, ...) -> i32
llvm.func @prints(%text: !llvm.ptr<i8>) {
  %0 = llvm.call @printf(%text) : (!llvm.ptr<i8>) -> i32
  llvm.return
}

// -----

// CHECK-LABEL: func.func @newer_properties
// CHECK-SAME: vector<2x[4]x[8]xf32>
// CHECK: linalg.matmul ins(%arg0, %arg0 : memref<2x2xf32>, memref<2x2xf32>) outs(%arg0 : memref<2x2xf32>)
// CHECK: affine.delinearize_index %arg1 into (%arg1, %arg1)
// CHECK: = memref.assume_alignment %arg0, 16
func.func @newer_properties(%m: memref<2x2xf32>, %i: index, %v: vector<2x[4x8]xf32>) {
  "linalg.matmul"(%m, %m, %m) ({
  ^bb0(%a: f32, %b: f32, %c: f32):
    %p = arith.mulf %a, %b : f32
    %s = arith.addf %c, %p : f32
    linalg.yield %s : f32
  }) {operand_segment_sizes = array<i32: 2, 1>} : (memref<2x2xf32>, memref<2x2xf32>, memref<2x2xf32>) -> ()
  %0:2 = "affine.delinearize_index"(%i, %i, %i) : (index, index, index) -> (index, index)
  "memref.assume_alignment"(%m) {alignment = 16 : i32} : (memref<2x2xf32>) -> ()
  return
}

// -----

// CHECK-LABEL: func.func @threads
// CHECK: scf.forall (%{{.*}}) in (%arg1) shared_outs
// CHECK: scf.forall.in_parallel
// CHECK: in_bounds = [true]
func.func @threads(%t: tensor<4xf32>, %n: index, %x: f32) {
  %0 = scf.foreach_thread (%i) in (%n) shared_outs(%out = %t) -> (tensor<4xf32>) {
    scf.foreach_thread.perform_concurrently {
      tensor.parallel_insert_slice %t into %out[0] [4] [1] : tensor<4xf32> into tensor<4xf32>
    }
  }
  %1 = vector.transfer_read %t[%n], %x {masked = [false]} : tensor<4xf32>, vector<2xf32>
  return
}

// -----

// CHECK: transform.sequence
// CHECK: transform.structured.tile_using_for %arg0 tile_sizes [4] : (!transform.any_op) ->
transform.sequence failures(propagate) {
^bb0(%op: !pdl.operation):
  %tiled, %loop = transform.structured.tile %op [4] : (!pdl.operation) -> (!pdl.operation, !pdl.operation)
}
