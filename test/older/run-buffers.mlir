// RUN: pyopt %s --run -O0 | FileCheck %s --match-full-lines
// RUN: pyopt %s --run | FileCheck %s --match-full-lines

#transposed = (i, j) -> (j, i)
#row_sums = {
  args_in = 1, args_out = 1,
  indexing_maps = [(i, j) -> (i, j), (i, j) -> (i)],
  iterator_types = ["parallel", "window"]
}
#numbering = {args_in = 0, args_out = 1, indexing_maps = [(i, j) -> (i, j)], iterator_types = ["parallel", "parallel"]}

func @print_f32(f32)
func @print_newline()

func @show(%m: memref<2x2xf32>) {
  %c0 = constant 0 : index
  %pad = constant 0.0 : f32
  %v = vector.transfer_read %m[%c0, %c0], %pad : memref<2x2xf32>, vector<2x2xf32>
  vector.print %v : vector<2x2xf32>
  return
}

func @main() {
  %c0 = constant 0 : index
  %c1 = constant 1 : index
  %c2 = constant 2 : index
  %one = constant 1.0 : f32
  %a = alloc() : memref<2x2xf32>
  %b = alloc() : memref<2x2xf32>
  %c = alloc() : memref<2x2xf32>

  // CHECK: ( ( 0, 1 ), ( 2, 3 ) )
  linalg.indexed_generic #numbering %a {
  ^bb0(%i: index, %j: index, %old: f32):
    %row = muli %i, %c2 : index
    %n = addi %row, %j : index
    %int = index_cast %n : index to i32
    %x = sitofp %int : i32 to f32
    linalg.yield %x : f32
  } : memref<2x2xf32>
  call @show(%a) : (memref<2x2xf32>) -> ()

  // CHECK-NEXT: ( ( 0, 2 ), ( 1, 3 ) )
  linalg.copy(%a, %b) {inputPermutation = #transposed} : memref<2x2xf32>, memref<2x2xf32>
  call @show(%b) : (memref<2x2xf32>) -> ()

  // CHECK-NEXT: ( ( 2, 4 ), ( 4, 14 ) )
  linalg.fill(%c, %one) : memref<2x2xf32>, f32
  linalg.matmul(%a, %b, %c) : memref<2x2xf32>, memref<2x2xf32>, memref<2x2xf32>
  call @show(%c) : (memref<2x2xf32>) -> ()

  // CHECK-NEXT: ( ( 5, 7 ), ( 7, 11 ) )
  linalg.fill(%one, %c) : f32, memref<2x2xf32>
  linalg.matmul %b, %a, %c : (memref<2x2xf32>, memref<2x2xf32>, memref<2x2xf32>)
  call @show(%c) : (memref<2x2xf32>) -> ()

  // CHECK-NEXT: 6
  %sums = alloc() : memref<2xf32>
  linalg.fill(%sums, %one) : memref<2xf32>, f32
  linalg.generic #row_sums %a, %sums {
  ^bb0(%x: f32, %sum: f32):
    %new = addf %x, %sum : f32
    linalg.yield %new : f32
  } : memref<2x2xf32>, memref<2xf32>
  %second = load %sums[%c1] : memref<2xf32>
  call @print_f32(%second) : (f32) -> ()
  call @print_newline() : () -> ()

  // Two reductions, in both older spellings, with an op between them: 1 + 2 + 6 and 1 * 3 * 7.
  // CHECK-NEXT: 9
  // CHECK-NEXT: 21
  %r:2 = loop.parallel (%i) = (%c0) to (%c2) step (%c1) init (%one, %one) -> (f32, f32) {
    %x = load %sums[%i] : memref<2xf32>
    loop.reduce(%x) {
    ^bb0(%p: f32, %q: f32):
      %s = addf %p, %q : f32
      loop.reduce.return %s : f32
    } : f32
    %y = addf %x, %one : f32
    scf.reduce(%y) : f32 {
    ^bb0(%p: f32, %q: f32):
      %s = mulf %p, %q : f32
      scf.reduce.return %s : f32
    }
    scf.yield
  }
  vector.print %r#0 : f32
  vector.print %r#1 : f32

  // The filter (2, 6) slides over (0, 1, 2, 3) in steps of 2, on top of 1.
  // CHECK-NEXT: 23
  %flat = linalg.reshape %a [[0, 1]] : memref<2x2xf32> into memref<4xf32>
  %input = linalg.reshape %flat [[0, 1, 2]] : memref<4xf32> into memref<1x4x1xf32>
  %filter = linalg.reshape %sums [[0, 1, 2]] : memref<2xf32> into memref<2x1x1xf32>
  %output = alloc() : memref<1x2x1xf32>
  linalg.fill(%output, %one) : memref<1x2x1xf32>, f32
  linalg.conv(%filter, %input, %output) {strides = [2]} : memref<2x1x1xf32>, memref<1x4x1xf32>, memref<1x2x1xf32>
  %last = load %output[%c0, %c1, %c0] : memref<1x2x1xf32>
  vector.print %last : f32
  dealloc %a : memref<2x2xf32>
  return
}
