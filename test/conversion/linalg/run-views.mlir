// RUN: pyopt %s --run -O0 | FileCheck %s --match-full-lines
// RUN: pyopt %s --run | FileCheck %s --match-full-lines
// RUN: pyopt %s -canonicalize -cse -linalg-generalize -convert-linalg-to-loops --run -O1 | FileCheck %s --match-full-lines

!vector = !linalg.view<?xf32>
!matrix = !linalg.view<?x?xf32>

func.func @show(%v: !vector) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = linalg.dim %v, 0 : !vector
  vector.print punctuation <open>
  linalg.for %i = %c0 to %n step %c1 {
    %x = linalg.load %v[%i] : !vector
    vector.print %x : f32 punctuation <comma>
  }
  vector.print punctuation <close>
  vector.print
  return
}

func.func @show_row(%m: !matrix, %i: index, %columns: !linalg.range) {
  %row = linalg.slice %m[%i, %columns] : !matrix, index, !linalg.range, !vector
  call @show(%row) : (!vector) -> ()
  return
}

func.func @column(%m: memref<?x?xf32>, %rows: !linalg.range, %j: index) -> memref<?xf32> {
  %0 = linalg.slice %m[%rows, %j] : memref<?x?xf32>, !linalg.range, index, memref<?xf32>
  return %0 : memref<?xf32>
}

func.func @second(%m: memref<?xf32>) -> f32 {
  %c1 = arith.constant 1 : index
  %0 = memref.load %m[%c1] : memref<?xf32>
  return %0 : f32
}

memref.global @grid : memref<2x3xf32> = dense<[[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]]>
memref.global @pair : memref<2xf32> = dense<[7.0, 8.0]>

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c4 = arith.constant 4 : index
  %c5 = arith.constant 5 : index
  %c20 = arith.constant 20 : index
  %one = arith.constant 1.0 : f32
  %buffer = linalg.buffer_alloc : !linalg.buffer<20xf32>
  %all = linalg.range %c0:%c20:%c1 : !linalg.range
  %flat = linalg.view %buffer[%all] : !vector
  linalg.for %i = %c0 to %c20 step %c1 {
    %n = arith.index_cast %i : index to i32
    %x = arith.sitofp %n : i32 to f32
    linalg.store %x, %flat[%i] : !vector
  }

  // Rows 1 and 3 and columns 1 and 3 of a 4x5 array: [[6, 8], [16, 18]]. A slice stops at the end of its base.
  // CHECK: ( 16, 18, )
  %rows = linalg.range %c1:%c4:%c2 : !linalg.range
  %columns = linalg.range %c1:%c5:%c2 : !linalg.range
  %a = linalg.view %buffer[%rows, %columns] : !linalg.buffer<20xf32> -> !matrix
  call @show_row(%a, %c1, %all) : (!matrix, index, !linalg.range) -> ()
  // CHECK-NEXT: ( )
  %backwards = linalg.range %c2:%c0:%c1 : !linalg.range
  call @show_row(%a, %c1, %backwards) : (!matrix, index, !linalg.range) -> ()

  // CHECK-NEXT: ( 385, 453, )
  %two = linalg.range %c0:%c2:%c1 : !linalg.range
  %room = linalg.buffer_alloc %c4 : !linalg.buffer<f32>
  %c = linalg.view %room[%two, %two] : !matrix
  linalg.fill(%c, %one) : !matrix, f32
  linalg.matmul(%a, %a, %c) : !matrix, !matrix, !matrix
  call @show_row(%c, %c1, %two) : (!matrix, index, !linalg.range) -> ()

  // The slices alias their bases: the top row of %c becomes (6, 16) + %a * (6, 16).
  // CHECK-NEXT: ( 170, 400, )
  %x = linalg.slice %a[%two, %c0] : !matrix, !linalg.range, index, !vector
  %y = linalg.slice %c[%c0, %two] : !matrix, index, !linalg.range, !vector
  linalg.copy(%x, %y) : !vector, !vector
  linalg.matvec(%a, %x, %y) : !matrix, !vector, !vector
  call @show_row(%c, %c0, %two) : (!matrix, index, !linalg.range) -> ()

  // A column of a memref keeps its stride through calls, beside a caller whose memref has none.
  // CHECK-NEXT: 6
  // CHECK-NEXT: 8
  %grid = memref.get_global @grid : memref<2x3xf32>
  %some = memref.cast %grid : memref<2x3xf32> to memref<?x?xf32>
  %last = call @column(%some, %two, %c2) : (memref<?x?xf32>, !linalg.range, index) -> memref<?xf32>
  %p = call @second(%last) : (memref<?xf32>) -> f32
  vector.print %p : f32
  %pair = memref.get_global @pair : memref<2xf32>
  %plain = memref.cast %pair : memref<2xf32> to memref<?xf32>
  %q = call @second(%plain) : (memref<?xf32>) -> f32
  vector.print %q : f32

  linalg.buffer_dealloc %room : !linalg.buffer<f32>
  linalg.buffer_dealloc %buffer : !linalg.buffer<20xf32>
  return
}
