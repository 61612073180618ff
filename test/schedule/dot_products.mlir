// RUN: pyopt %s -schedule-buffers --target=x86_64 --cpu=znver4 -mlir-print-ir-after=schedule-pack-contractions 2>&1 | FileCheck %s --check-prefix=PACKED
// RUN: pyopt %s --emit=asm --target=x86_64 --cpu=znver4 | FileCheck %s --check-prefixes=CHECK,ZEN4
// RUN: pyopt %s --emit=asm --target=x86_64 --cpu=znver4 --exact-floats | FileCheck %s --check-prefixes=CHECK,EXACT
// RUN: pyopt %s --emit=asm --target=x86_64 --cpu=alderlake | FileCheck %s --check-prefixes=CHECK,VEX
// RUN: pyopt %s --emit=asm --target=x86_64 --cpu=znver3 | FileCheck %s --check-prefixes=CHECK,AVX2
// RUN: pyopt %s --emit=asm --target=aarch64 --cpu=neoverse-n1 | FileCheck %s --check-prefixes=CHECK,DOT
// RUN: pyopt %s --emit=asm --target=aarch64 --features=+i8mm,+bf16 | FileCheck %s --check-prefixes=CHECK,MMLA

// VNNI wants one side unsigned, so the columns are packed with 128 added. The rows are read where they are.
// PACKED-LABEL: @signed
// PACKED: arith.xori {{.*}} : i32
// PACKED: ins({{.*}} : memref<4x32xi8, {{.*}}>, memref<1x8x16x4xi8
// PACKED-SAME: factor_bits = 8 : i64, flips_columns = true, group = 4 : i64
// PACKED: arith.extui
// PACKED: arith.subi {{.*}}, %c128_i32
// CHECK-LABEL: {{^}}signed:
// ZEN4: vpdpbusd {{.*}}%zmm
// EXACT: vpdpbusd
// VEX: {vex} vpdpbusd {{.*}}%ymm
// AVX2: vpmaddwd {{.*}}%ymm
// DOT: sdot
// MMLA: smmla
func.func @signed(%a: memref<4x32xi8>, %b: memref<32x16xi8>, %c: memref<4x16xi32>) {
  linalg.matmul ins(%a, %b : memref<4x32xi8>, memref<32x16xi8>) outs(%c : memref<4x16xi32>)
  return
}

// Both sides get a zero, to fill the last group.
// PACKED-LABEL: @unsigned
// PACKED: ins({{.*}} : memref<4x32xi8, {{.*}}>, memref<1x8x16x4xi8
// CHECK-LABEL: {{^}}unsigned:
// DOT: udot
// MMLA: ummla
func.func @unsigned(%a: memref<4x31xi8>, %b: memref<31x16xi8>, %c: memref<4x16xi32>) {
  linalg.matmul {cast = #linalg.type_fn<cast_unsigned>} ins(%a, %b : memref<4x31xi8>, memref<31x16xi8>) outs(%c : memref<4x16xi32>)
  return
}

// PACKED-LABEL: @constant
// PACKED-NOT: memref.alloc
// PACKED: memref.get_global @weights_packed : memref<1x16x16x2xbf16>
// PACKED-NOT: memref.alloc
// PACKED: group = 2
// CHECK-LABEL: {{^}}constant:
// ZEN4: vdpbf16ps
// EXACT-NOT: vdpbf16ps
// MMLA: bfmmla
memref.global "private" constant @weights : memref<32x16xbf16> = dense<1.5>
func.func @constant(%a: memref<4x32xbf16>, %c: memref<4x16xf32>) {
  %b = memref.get_global @weights : memref<32x16xbf16>
  linalg.matmul ins(%a, %b : memref<4x32xbf16>, memref<32x16xbf16>) outs(%c : memref<4x16xf32>)
  return
}

// This one rounds to bf16 at every step.
// PACKED-LABEL: @narrow_sums
// PACKED-NOT: group =
// CHECK-LABEL: {{^}}narrow_sums:
// CHECK-NOT: {{vdpbf16ps|bfmmla|bfdot}}
func.func @narrow_sums(%a: memref<2x2xbf16>, %b: memref<2x8xbf16>, %c: memref<2x8xbf16>) {
  linalg.matmul ins(%a, %b : memref<2x2xbf16>, memref<2x8xbf16>) outs(%c : memref<2x8xbf16>)
  return
}
