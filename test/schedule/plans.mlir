// RUN: pyopt %s -schedule-buffers --cpu=x86-64-v3 --target=x86_64 -mlir-print-ir-after=schedule-plan-contractions 2>&1 | FileCheck %s --check-prefix=NAMED
// RUN: pyopt %s -schedule-tile-contractions -schedule-pack-contractions -schedule-vectorize-contractions -o %t
// RUN: FileCheck %s --check-prefix=STORED < %t
// RUN: pyopt %t --run | FileCheck %s --check-prefix=VALUE
// RUN: sed 's/i64: 4, 3/i64: 0, 3/' %s | not pyopt -schedule-tile-contractions 2>&1 | FileCheck %s --check-prefix=WRONG

!a = memref<12x20xf32>
!b = memref<20x24xf32>
!c = memref<12x24xf32>

// NAMED-LABEL: @planned_now
// NAMED: schedule.plan = {depth = {{.*}}, lanes = 8 : i64, packs_columns = false, packs_rows = false, prefetches = false, rows = 4 : i64, vectors = 3 : i64, width = 24 : i64}
func.func @planned_now(%a: !a, %b: !b, %c: !c) {
  linalg.matmul ins(%a, %b : !a, !b) outs(%c : !c)
  return
}

// The first release kept a plan as an array of numbers.
// STORED-LABEL: @planned_by_the_first_release
// STORED-NOT: linalg.generic
// STORED: vector.fma {{.*}} : vector<8xf32>
// WRONG: error: 'linalg.generic' op needs rows, vectors, lanes,
func.func @planned_by_the_first_release(%a: !a, %b: !b, %c: !c) {
  linalg.generic {
    indexing_maps = [affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> (k, n)>, affine_map<(m, n, k) -> (m, n)>],
    iterator_types = ["parallel", "parallel", "reduction"]
  } ins(%a, %b : !a, !b) outs(%c : !c) attrs = {schedule.kernel, schedule.plan = array<i64: 4, 3, 8, 24, 24, 0, 0, 0>} {
  ^bb0(%x: f32, %y: f32, %sum: f32):
    %product = arith.mulf %x, %y : f32
    %more = arith.addf %sum, %product : f32
    linalg.yield %more : f32
  }
  return
}

// VALUE: 1.220000e+02
func.func @main() -> f32 {
  %two = arith.constant 2.0 : f32
  %three = arith.constant 3.0 : f32
  %a = memref.alloca() : !a
  %b = memref.alloca() : !b
  %c = memref.alloca() : !c
  linalg.fill ins(%two : f32) outs(%a : !a)
  linalg.fill ins(%three : f32) outs(%b : !b)
  linalg.fill ins(%two : f32) outs(%c : !c)
  call @planned_by_the_first_release(%a, %b, %c) : (!a, !b, !c) -> ()
  %last = affine.load %c[11, 23] : !c
  return %last : f32
}
