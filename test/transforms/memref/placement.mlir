// RUN: pyopt %s -buffer-loop-hoisting --check-passes | FileCheck %s --check-prefixes=ALL,LOOP
// RUN: pyopt %s -buffer-hoisting --check-passes | FileCheck %s --check-prefixes=ALL,UP
// RUN: pyopt %s -promote-buffers-to-stack --check-passes | FileCheck %s --check-prefixes=ALL,STACK
// RUN: pyopt %s -promote-buffers-to-stack=max-alloc-size-in-bytes=3 | FileCheck %s --check-prefix=TINY

// TINY-NOT: memref.alloca

// ALL-LABEL: @scratch(
// LOOP-NEXT: memref.alloc()
// UP-NEXT: affine.for
// STACK: memref.alloca()
func.func @scratch(%m: memref<4xi32>) {
  affine.for %i = 0 to 2 {
    affine.for %j = 0 to 4 {
      %t = memref.alloc() : memref<i32>
      %x = affine.load %m[%j] : memref<4xi32>
      affine.store %x, %t[] : memref<i32>
      %y = affine.load %t[] : memref<i32>
      affine.store %y, %m[%i] : memref<4xi32>
    }
  }
  return
}

// ALL-LABEL: @freed_in_each_trip(
// ALL-NEXT: affine.for
// ALL-NEXT: memref.alloc()
func.func @freed_in_each_trip() {
  affine.for %i = 0 to 4 {
    %t = memref.alloc() : memref<i32>
    %view = memref.cast %t : memref<i32> to memref<*xi32>
    memref.dealloc %view : memref<*xi32>
  }
  return
}

// ALL-LABEL: @carried_to_the_next_trip(
// ALL-NEXT: affine.for
// ALL-NEXT: memref.alloc()
func.func @carried_to_the_next_trip(%m: memref<i32>, %x: i32) -> i32 {
  %last = affine.for %i = 0 to 4 iter_args(%old = %m) -> memref<i32> {
    %new = memref.alloc() : memref<i32>
    affine.store %x, %new[] : memref<i32>
    %y = affine.load %old[] : memref<i32>
    %z = arith.addi %x, %y : i32
    affine.store %z, %new[] : memref<i32>
    affine.yield %new : memref<i32>
  }
  %r = affine.load %last[] : memref<i32>
  return %r : i32
}

// ALL-LABEL: @one_for_each_thread(
// ALL-NEXT: scf.forall
func.func @one_for_each_thread(%x: i32) {
  scf.forall (%i) in (4) {
    %t = memref.alloc() : memref<i32>
    memref.store %x, %t[] : memref<i32>
  }
  return
}

// ALL-LABEL: @size_may_be_negative(
// ALL-NEXT: affine.for
// ALL-NEXT: memref.alloc(
func.func @size_may_be_negative(%n: index) {
  affine.for %i = 0 to %n {
    %t = memref.alloc(%n) : memref<?xi32>
  }
  return
}

// ALL-LABEL: @kept_elsewhere(
// ALL-NEXT: affine.for
// ALL-NEXT: memref.alloc()
func.func @kept_elsewhere(%table: memref<2xmemref<i32>>) {
  affine.for %i = 0 to 2 {
    %t = memref.alloc() : memref<i32>
    affine.store %t, %table[%i] : memref<2xmemref<i32>>
  }
  return
}

// ALL-LABEL: @returned(
// UP-NEXT: memref.alloc()
// LOOP-NEXT: scf.if
// STACK: memref.alloc()
func.func @returned(%c: i1, %m: memref<i32>, %x: i32) -> memref<i32> {
  %r = scf.if %c -> memref<i32> {
    %t = memref.alloc() : memref<i32>
    memref.store %x, %t[] : memref<i32>
    scf.yield %t : memref<i32>
  } else {
    scf.yield %m : memref<i32>
  }
  return %r : memref<i32>
}

// ALL-LABEL: @joined(
// UP-NEXT: memref.alloc()
// LOOP-NEXT: cf.cond_br
// STACK: memref.alloca()
func.func @joined(%c: i1, %m: memref<i32>, %x: i32) -> i32 {
  cf.cond_br %c, ^own, ^join(%m : memref<i32>)
^own:
  %t = memref.alloc() : memref<i32>
  memref.store %x, %t[] : memref<i32>
  cf.br ^join(%t : memref<i32>)
^join(%either: memref<i32>):
  %r = memref.load %either[] : memref<i32>
  return %r : i32
}

// ALL-LABEL: @in_a_cycle_of_blocks(
// UP: arith.cmpi
// UP-NEXT: memref.alloc()
// LOOP: ^bb2:
// LOOP-NEXT: memref.alloc()
// STACK: ^bb2:
// STACK-NEXT: memref.alloc()
func.func @in_a_cycle_of_blocks(%m: memref<i32>, %x: i32) {
  cf.br ^head(%m : memref<i32>)
^head(%old: memref<i32>):
  %y = memref.load %old[] : memref<i32>
  %more = arith.cmpi ne, %x, %y : i32
  cf.cond_br %more, ^body, ^done
^body:
  %t = memref.alloc() : memref<i32>
  memref.store %x, %t[] : memref<i32>
  cf.br ^head(%t : memref<i32>)
^done:
  return
}

// ALL-LABEL: @head_of_a_cycle(
// ALL: 2 preds: ^bb0, ^bb1
// ALL-NEXT: memref.alloc()
func.func @head_of_a_cycle(%c: i1, %m: memref<i32>) {
  cf.cond_br %c, ^head(%m : memref<i32>), ^done(%m : memref<i32>)
^head(%old: memref<i32>):
  %t = memref.alloc() : memref<i32>
  cf.cond_br %c, ^head(%t : memref<i32>), ^done(%t : memref<i32>)
^done(%last: memref<i32>):
  return
}

// ALL-LABEL: @tag_of_a_dma(
// STACK-NEXT: memref.alloca()
func.func @tag_of_a_dma(%from: memref<4xi8>, %to: memref<4xi8, 1>, %i: index) {
  %tag = memref.alloc() : memref<i32>
  memref.dma_start %from[%i], %to[%i], %i, %tag[] : memref<4xi8>, memref<4xi8, 1>, memref<i32>
  memref.dma_wait %tag[], %i : memref<i32>
  return
}
