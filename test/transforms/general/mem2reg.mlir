// RUN: pyopt %s -mem2reg --check-passes | FileCheck %s
// RUN: pyopt %s -sroa -mem2reg --check-passes | FileCheck %s --check-prefix=SPLIT

// CHECK-LABEL: @counts_in_a_loop(
// CHECK-NOT: memref
// CHECK: cf.br ^bb1(%arg0 : i32)
// CHECK: ^bb1(%[[SUM:.*]]: i32):
// CHECK: %[[NEXT:.*]] = arith.shrui %[[SUM]]
// CHECK: cf.cond_br %{{.*}}, ^bb1(%[[NEXT]] : i32), ^bb2{{$}}
// CHECK: return %[[NEXT]]
func.func @counts_in_a_loop(%x: i32) -> i32 {
  %one = arith.constant 1 : i32
  %slot = memref.alloca() : memref<i32>
  memref.store %x, %slot[] : memref<i32>
  cf.br ^loop
^loop:
  %old = memref.load %slot[] : memref<i32>
  %new = arith.shrui %old, %one : i32
  memref.store %new, %slot[] : memref<i32>
  %more = arith.cmpi ugt, %new, %one : i32
  cf.cond_br %more, ^loop, ^done
^done:
  %last = memref.load %slot[] : memref<i32>
  return %last : i32
}

// CHECK-LABEL: @set_on_one_path(
// CHECK: %[[UNSET:.*]] = ub.poison : f32
// CHECK: cf.cond_br %arg0, ^bb1, ^bb2(%[[UNSET]] : f32)
func.func @set_on_one_path(%c: i1, %x: f32) -> f32 {
  %slot = memref.alloca() : memref<f32>
  cf.cond_br %c, ^set, ^join
^set:
  memref.store %x, %slot[] : memref<f32>
  cf.br ^join
^join:
  %y = memref.load %slot[] : memref<f32>
  %z = arith.select %c, %y, %x : f32
  return %z : f32
}

// CHECK-LABEL: @slot_in_a_slot(
// CHECK-NEXT: return %arg0
func.func @slot_in_a_slot(%x: i8) -> i8 {
  %inner = memref.alloca() : memref<i8>
  %outer = memref.alloca() : memref<memref<i8>>
  memref.store %inner, %outer[] : memref<memref<i8>>
  %again = memref.load %outer[] : memref<memref<i8>>
  memref.store %x, %again[] : memref<i8>
  %y = memref.load %inner[] : memref<i8>
  return %y : i8
}

// CHECK-LABEL: @stored_in_a_region(
// CHECK: memref.alloca
func.func @stored_in_a_region(%c: i1, %x: i8, %y: i8) -> i8 {
  %slot = memref.alloca() : memref<i8>
  memref.store %x, %slot[] : memref<i8>
  scf.if %c {
    memref.store %y, %slot[] : memref<i8>
  }
  %z = memref.load %slot[] : memref<i8>
  return %z : i8
}

// CHECK-LABEL: @pointers(
// CHECK-COUNT-2: llvm.alloca
// CHECK-NOT: llvm.alloca
// CHECK: return %arg0,
func.func @pointers(%x: i32) -> (i32, i32, f32) {
  %one = arith.constant 1 : i32
  %plain = llvm.alloca %one x i32 : (i32) -> !llvm.ptr
  %volatile = llvm.alloca %one x i32 : (i32) -> !llvm.ptr
  %punned = llvm.alloca %one x i32 : (i32) -> !llvm.ptr
  llvm.store %x, %plain : i32, !llvm.ptr
  llvm.store volatile %x, %volatile : i32, !llvm.ptr
  llvm.store %x, %punned : i32, !llvm.ptr
  %a = llvm.load %plain : !llvm.ptr -> i32
  %b = llvm.load %volatile : !llvm.ptr -> i32
  %c = llvm.load %punned : !llvm.ptr -> f32
  return %a, %b, %c : i32, i32, f32
}

// CHECK-LABEL: @pair(
// CHECK: memref.alloca() : memref<2xi8>
// SPLIT-LABEL: @pair(
// SPLIT-NOT: memref
// SPLIT: return %arg1
func.func @pair(%x: i8, %y: i8) -> i8 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %pair = memref.alloca() : memref<2xi8>
  memref.store %y, %pair[%c1] : memref<2xi8>
  memref.store %x, %pair[%c0] : memref<2xi8>
  %z = memref.load %pair[%c1] : memref<2xi8>
  return %z : i8
}

// SPLIT-LABEL: @stay_whole(
// SPLIT: memref.alloca() : memref<2xi8>
// SPLIT: memref.alloca() : memref<2xi8, strided<[0]>>
// SPLIT: memref.alloca() : memref<17xi8>
func.func @stay_whole(%x: i8, %at: index) -> i8 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %anywhere = memref.alloca() : memref<2xi8>
  %overlapping = memref.alloca() : memref<2xi8, strided<[0]>>
  %large = memref.alloca() : memref<17xi8>
  memref.store %x, %anywhere[%at] : memref<2xi8>
  memref.store %x, %overlapping[%c0] : memref<2xi8, strided<[0]>>
  memref.store %x, %large[%c0] : memref<17xi8>
  %z = memref.load %overlapping[%c1] : memref<2xi8, strided<[0]>>
  return %z : i8
}
