// RUN: pyopt %s -vector-contract-to-dot-products --target=aarch64 --features=+dotprod,+i8mm,+bf16 | FileCheck %s
// RUN: pyopt %s -vector-contract-to-dot-products --target=aarch64 | FileCheck %s --check-prefix=NONE

// NONE-NOT: llvm.call_intrinsic

#row = {indexing_maps = [affine_map<(n, k) -> (k)>, affine_map<(n, k) -> (n, k)>, affine_map<(n, k) -> (n)>],
        iterator_types = ["parallel", "reduction"]}
#across = {indexing_maps = [affine_map<(n, k) -> (k)>, affine_map<(n, k) -> (k, n)>, affine_map<(n, k) -> (n)>],
           iterator_types = ["parallel", "reduction"]}
#pairs = {indexing_maps = [affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> (n, k)>, affine_map<(m, n, k) -> (m, n)>],
          iterator_types = ["parallel", "parallel", "reduction"]}

// CHECK-LABEL: @row
// CHECK: vector.broadcast {{.*}} : i32 to vector<4xi32>
// CHECK: llvm.call_intrinsic "llvm.aarch64.neon.bfdot"({{.*}}) : (vector<4xf32>, vector<8xbf16>, vector<8xbf16>) -> vector<4xf32>
func.func @row(%a: vector<2xbf16>, %b: vector<4x2xbf16>, %c: vector<4xf32>) -> vector<4xf32> {
  %x = arith.extf %a : vector<2xbf16> to vector<2xf32>
  %y = arith.extf %b : vector<4x2xbf16> to vector<4x2xf32>
  %r = vector.contract #row %x, %y, %c : vector<2xf32>, vector<4x2xf32> into vector<4xf32>
  return %r : vector<4xf32>
}

// The instruction takes the unsigned side first, so the sums are transposed around it.
// CHECK-LABEL: @signed_by_unsigned
// CHECK: vector.shuffle {{.*}} [0, 2, 1, 3]
// CHECK-NEXT: llvm.call_intrinsic "llvm.aarch64.neon.usmmla"
// CHECK-NEXT: vector.shuffle {{.*}} [0, 2, 1, 3]
func.func @signed_by_unsigned(%a: vector<2x8xi8>, %b: vector<2x8xi8>, %c: vector<2x2xi32>) -> vector<2x2xi32> {
  %x = arith.extsi %a : vector<2x8xi8> to vector<2x8xi32>
  %y = arith.extui %b : vector<2x8xi8> to vector<2x8xi32>
  %r = vector.contract #pairs %x, %y, %c : vector<2x8xi32>, vector<2x8xi32> into vector<2x2xi32>
  return %r : vector<2x2xi32>
}

// CHECK-LABEL: @other_forms
// CHECK-NOT: llvm.call_intrinsic
func.func @other_forms(%a: vector<4xi8>, %b: vector<4x4xi8>, %c: vector<4xi32>, %mask: vector<4x4xi1>) -> vector<4xi32> {
  %x = arith.extsi %a : vector<4xi8> to vector<4xi32>
  %y = arith.extsi %b : vector<4x4xi8> to vector<4x4xi32>
  %u = arith.extui %b : vector<4x4xi8> to vector<4x4xi32>
  %transposed = vector.contract #across %x, %y, %c : vector<4xi32>, vector<4x4xi32> into vector<4xi32>
  %mixed = vector.contract #row %x, %u, %transposed : vector<4xi32>, vector<4x4xi32> into vector<4xi32>
  %masked = vector.mask %mask {
    vector.contract #row %x, %y, %mixed : vector<4xi32>, vector<4x4xi32> into vector<4xi32>
  } : vector<4x4xi1> -> vector<4xi32>
  return %masked : vector<4xi32>
}
