// RUN: pyopt %s -canonicalize | FileCheck %s

!pair = !llvm.struct<(i32, array<2 x f32>)>

// CHECK-LABEL: @extract_inserted
// CHECK-NEXT: llvm.return %arg1
llvm.func @extract_inserted(%s: !pair, %i: i32, %f: f32) -> i32 {
  %0 = llvm.insertvalue %i, %s[0] : !pair
  %1 = llvm.insertvalue %f, %0[1, 0] : !pair
  %2 = llvm.extractvalue %1[0] : !pair
  llvm.return %2 : i32
}

// CHECK-LABEL: @extract_beside_insert
// CHECK-NEXT: llvm.extractvalue %arg0[1, 1]
llvm.func @extract_beside_insert(%s: !pair, %f: f32) -> f32 {
  %0 = llvm.insertvalue %f, %s[1, 0] : !pair
  %1 = llvm.extractvalue %0[1] : !pair
  %2 = llvm.extractvalue %1[1] : !llvm.array<2 x f32>
  llvm.return %2 : f32
}

// CHECK-LABEL: @extract_around_insert
// CHECK-NEXT: %[[CHANGED:.*]] = llvm.insertvalue
// CHECK-NEXT: llvm.extractvalue %[[CHANGED]][1]
llvm.func @extract_around_insert(%s: !pair, %f: f32) -> !llvm.array<2 x f32> {
  %0 = llvm.insertvalue %f, %s[1, 0] : !pair
  %1 = llvm.extractvalue %0[1] : !pair
  llvm.return %1 : !llvm.array<2 x f32>
}

// CHECK-LABEL: @casts
// CHECK-NEXT: %[[CAST:.*]] = llvm.bitcast %arg0 : i32 to vector<2xi16>
// CHECK-NEXT: llvm.store %[[CAST]]
// CHECK-NEXT: llvm.return %arg0
llvm.func @casts(%x: i32, %p: !llvm.ptr) -> i32 {
  %0 = llvm.bitcast %x : i32 to f32
  %1 = llvm.bitcast %0 : f32 to vector<2xi16>
  llvm.store %1, %p : vector<2xi16>, !llvm.ptr
  %2 = llvm.bitcast %0 : f32 to i32
  llvm.return %2 : i32
}

// CHECK-LABEL: @addresses
// CHECK-NEXT: %[[FAR:.*]] = llvm.mlir.constant(4294967296 : i64)
// CHECK-NEXT: %[[NEAR:.*]] = llvm.getelementptr %arg0[3]
// CHECK-NEXT: llvm.getelementptr %[[NEAR]][%[[FAR]]]
llvm.func @addresses(%p: !llvm.ptr) -> !llvm.ptr {
  %zero = llvm.mlir.constant(0 : i64) : i64
  %three = llvm.mlir.constant(3 : i64) : i64
  %far = llvm.mlir.constant(4294967296 : i64) : i64
  %0 = llvm.getelementptr %p[%zero] : (!llvm.ptr, i64) -> !llvm.ptr, f32
  %1 = llvm.getelementptr %0[%three] : (!llvm.ptr, i64) -> !llvm.ptr, f32
  %2 = llvm.getelementptr %1[%far] : (!llvm.ptr, i64) -> !llvm.ptr, f32
  llvm.return %2 : !llvm.ptr
}
