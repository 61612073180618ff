// RUN: pyopt %s -convert-vector-to-llvm | FileCheck %s --check-prefixes=CHECK,ORDERED
// RUN: pyopt %s -convert-vector-to-llvm=reassociate-fp-reductions | FileCheck %s --check-prefixes=CHECK,ANY-ORDER

// CHECK-LABEL: @sums
// ORDERED: "llvm.intr.vector.reduce.fadd"(%arg1, %arg0) <{fastmathFlags = #llvm.fastmath<none>}>
// ANY-ORDER: "llvm.intr.vector.reduce.fadd"(%arg1, %arg0) <{fastmathFlags = #llvm.fastmath<reassoc>}>
// CHECK-NEXT: "llvm.intr.vector.reduce.fadd"({{.*}}) <{fastmathFlags = #llvm.fastmath<reassoc>}>
func.func @sums(%v: vector<8xf32>, %acc: f32) -> (f32, f32) {
  %ordered = vector.reduction <add>, %v, %acc : vector<8xf32> into f32
  %loose = vector.reduction <add>, %v fastmath<reassoc> : vector<8xf32> into f32
  return %ordered, %loose : f32, f32
}

// CHECK-LABEL: @fma
// CHECK-COUNT-2: llvm.intr.fmuladd({{.*}} -> vector<4xf64>
func.func @fma(%v: vector<2x4xf64>) -> vector<2x4xf64> {
  %r = vector.fma %v, %v, %v : vector<2x4xf64>
  return %r : vector<2x4xf64>
}

// An access assumes only its element's alignment, and a boolean takes a byte.
// CHECK-LABEL: @accesses
// CHECK: llvm.load %{{.*}} {alignment = 1 : i64} : !llvm.ptr -> vector<8xi8>
// CHECK: llvm.trunc %{{.*}} : vector<8xi8> to vector<8xi1>
// CHECK: llvm.intr.masked.store {{.*}} {alignment = 4 : i32}
func.func @accesses(%flags: memref<?xi1>, %out: memref<?xf32>, %i: index, %v: vector<8xf32>) {
  %m = vector.load %flags[%i] : memref<?xi1>, vector<8xi1>
  vector.maskedstore %out[%i], %m, %v : memref<?xf32>, vector<8xi1>, vector<8xf32>
  return
}

// CHECK-LABEL: @scalable
// CHECK: llvm.intr.get.active.lane.mask {{.*}} to vector<[4]xi1>
// CHECK: "llvm.intr.vector.interleave2"
func.func @scalable(%n: index) -> vector<[8]xi1> {
  %m = vector.create_mask %n : vector<[4]xi1>
  %r = vector.interleave %m, %m : vector<[4]xi1> -> vector<[8]xi1>
  return %r : vector<[8]xi1>
}

// CHECK-LABEL: @rows_cannot_be_counted
// CHECK-NEXT: vector.broadcast
func.func @rows_cannot_be_counted(%x: f32) -> vector<[2]x4xf32> {
  %r = vector.broadcast %x : f32 to vector<[2]x4xf32>
  return %r : vector<[2]x4xf32>
}

// The module has no arith op, so its pipeline may have no pass for one.
// CHECK-LABEL: @leaves_no_other_dialect
// CHECK-NOT: {{arith|ub}}.
// CHECK: llvm.select
// CHECK-NOT: {{arith|ub}}.
func.func @leaves_no_other_dialect(%v: vector<4xi32>, %m: vector<4xi1>) -> i32 {
  %r = vector.mask %m { vector.reduction <mul>, %v : vector<4xi32> into i32 } : vector<4xi1> -> i32
  return %r : i32
}

// No later pass of a pipeline knows the vector dialect.
// CHECK-LABEL: @scale_in_subscript
// CHECK-NEXT: llvm.intr.vscale
// CHECK-NOT: vector.vscale
// CHECK: affine.load
func.func @scale_in_subscript(%m: memref<?xf32>) {
  affine.for %i = 0 to 4 {
    %scale = vector.vscale
    %x = affine.load %m[%i + symbol(%scale)] : memref<?xf32>
    affine.store %x, %m[%i] : memref<?xf32>
  }
  return
}
