// RUN: pyopt %s --emit=llvm -O0 --target=aarch64 --features=+sve | FileCheck %s

// CHECK: target triple = "aarch64-unknown-linux-gnu"
// CHECK-DAG: @"odd \22name\22" = constant [4 x i8] c"a\22\\\FF"
// CHECK-DAG: @weights = constant [12 x i8] c"\00\00\80?\00\00\00@\00\00@@", align 64
// CHECK-DAG: @odd_width = global [2 x i24] [i24 -1, i24 5]
// CHECK-DAG: @filled = global [4 x i8] c"\FE\FF\FE\FF"
// CHECK-DAG: @from_resource = global [4 x i8] c"\01\00\02\00"
// CHECK-DAG: @huge_splat = global [4000000000 x i8] zeroinitializer
// CHECK-DAG: @table = global { ptr, [2 x i32] } { ptr getelementptr (float, ptr @weights, i32 2), [2 x i32] [i32 0, i32 7] }
// CHECK-DAG: @llvm.global_ctors = {{.*}} @pyopt.fill.0
llvm.mlir.global constant @"odd \"name\""("a\"\\\FF")
llvm.mlir.global constant @weights(dense<[1.0, 2.0, 3.0]> : tensor<3xf32>) {alignment = 64 : i64} : !llvm.array<3 x f32>
llvm.mlir.global @odd_width(dense<[-1, 5]> : tensor<2xi24>) : !llvm.array<2 x i24>
llvm.mlir.global @filled(-2 : i8) : !llvm.array<2 x i16>
llvm.mlir.global @from_resource(dense_resource<blob> : tensor<2xi16>) : !llvm.array<2 x i16>
llvm.mlir.global constant @huge_splat(dense<1.5> : tensor<1000000000xf32>) : !llvm.array<1000000000 x f32>
llvm.mlir.global @table() : !llvm.struct<(ptr, array<2 x i32>)> {
  %zero = llvm.mlir.zero : !llvm.struct<(ptr, array<2 x i32>)>
  %weights = llvm.mlir.addressof @weights : !llvm.ptr
  %third = llvm.getelementptr %weights[2] : (!llvm.ptr) -> !llvm.ptr, f32
  %seven = llvm.mlir.constant(7 : i32) : i32
  %0 = llvm.insertvalue %third, %zero[0] : !llvm.struct<(ptr, array<2 x i32>)>
  %1 = llvm.insertvalue %seven, %0[1, 1] : !llvm.struct<(ptr, array<2 x i32>)>
  llvm.return %1 : !llvm.struct<(ptr, array<2 x i32>)>
}

// CHECK-LABEL: define void @constants(
// CHECK: store float 0x7FF0000020000000
// CHECK: store half 0xH3C00
// CHECK: store half 0xHBF80
// CHECK: store fp128 0xL00000000000000003FFF000000000000
// CHECK: store <vscale x 4 x i32> splat (i32 3), ptr %0, align 4
// CHECK: store [2 x <2 x i8>] [<2 x i8> <i8 1, i8 2>, <2 x i8> zeroinitializer], ptr %0, align 1
llvm.func @constants(%p: !llvm.ptr) {
  %signalling = llvm.mlir.constant(0x7F800001 : f32) : f32
  llvm.store %signalling, %p : f32, !llvm.ptr
  %half = llvm.mlir.constant(1.0 : f16) : f16
  llvm.store %half, %p : f16, !llvm.ptr
  %brain = llvm.mlir.constant(-1.0 : bf16) : bf16
  llvm.store %brain, %p : bf16, !llvm.ptr
  %quad = llvm.mlir.constant(1.0 : f128) : f128
  llvm.store %quad, %p : f128, !llvm.ptr
  %splat = llvm.mlir.constant(dense<3> : vector<[4]xi32>) : vector<[4]xi32>
  llvm.store %splat, %p : vector<[4]xi32>, !llvm.ptr
  %rows = llvm.mlir.constant(dense<[[1, 2], [0, 0]]> : vector<2x2xi8>) : !llvm.array<2 x vector<2xi8>>
  llvm.store %rows, %p : !llvm.array<2 x vector<2xi8>>, !llvm.ptr
  llvm.return
}

// Two edges to one block need a block in between.
// CHECK-LABEL: define i32 @twice(
// CHECK: br i1 %0, label %b1, label %b0.1
// CHECK: phi i32 [ %1, %b0 ], [ %2, %b0.1 ]
llvm.func @twice(%c: i1, %a: i32, %b: i32) -> i32 {
  llvm.cond_br %c, ^join(%a : i32), ^join(%b : i32)
^unreachable:
  llvm.br ^join(%a : i32)
^join(%x: i32):
  llvm.return %x : i32
}

// CHECK-LABEL: define <4 x float> @flags(ptr noalias align 16 %0,
// CHECK: add nuw nsw i32
// CHECK: getelementptr inbounds float, ptr %0
// CHECK: call <4 x float> @llvm.masked.load.v4f32.p0(ptr align 4 %{{.*}}, <4 x i1> %2, <4 x float> poison)
// CHECK: call contract <4 x float> @llvm.fmuladd.v4f32(
// CHECK: call i32 @llvm.ctlz.i32(i32 %1, i1 false)
// CHECK: atomicrmw xor ptr %0, i32 %1 acq_rel
llvm.func @flags(%p: !llvm.ptr {llvm.noalias, llvm.align = 16 : i64}, %i: i32, %mask: vector<4xi1>) -> vector<4xf32> {
  %0 = llvm.add %i, %i overflow<nsw, nuw> : i32
  %1 = llvm.getelementptr inbounds %p[%0] : (!llvm.ptr, i32) -> !llvm.ptr, f32
  %2 = llvm.intr.masked.load %1, %mask {alignment = 4 : i32} : (!llvm.ptr, vector<4xi1>) -> vector<4xf32>
  %3 = llvm.intr.fmuladd(%2, %2, %2) {fastmathFlags = #llvm.fastmath<contract>} : (vector<4xf32>, vector<4xf32>, vector<4xf32>) -> vector<4xf32>
  %4 = "llvm.intr.ctlz"(%i) <{is_zero_poison = false}> : (i32) -> i32
  %5 = llvm.atomicrmw _xor %p, %i acq_rel : !llvm.ptr, i32
  llvm.return %3 : vector<4xf32>
}

// The run-time library comes only as far as it is used.
// CHECK-NOT: @unused
// CHECK-NOT: @printF32
llvm.func @printF32(f32)
llvm.func @unused(%x: f32) attributes {sym_visibility = "private"} {
  llvm.call @printF32(%x) : (f32) -> ()
  llvm.return
}

{-# dialect_resources: { builtin: { blob: "0x0200000001000200" } } #-}
