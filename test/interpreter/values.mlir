// The interpreter and compiled code must both print these. The fuzzer covers the common ops, and this the others.
// RUN: pyopt %s --interpret --run --vscale=2 -e all | FileCheck %s
// RUN: pyopt %s --run -O0 --vscale=2 -e all | FileCheck %s

func.func private @printMemrefF32(memref<*xf32>)
func.func private @printMemrefI32(memref<*xi32>)

func.func @show(%t: tensor<*xf32>) {
  %m = bufferization.to_buffer %t : tensor<*xf32> to memref<*xf32>
  call @printMemrefF32(%m) : (memref<*xf32>) -> ()
  return
}

// CHECK:      120
// CHECK-NEXT: 18446744073709551615
// CHECK-NEXT: ( ( 1.5, -inf ), ( 1e+10, -0 ) )
func.func @factorial(%n: i32) -> i32 {
  %one = arith.constant 1 : i32
  cf.switch %n : i32, [default: ^more, 0: ^done(%one : i32)]
^more:
  %less = arith.subi %n, %one : i32
  %f = func.constant @factorial : (i32) -> i32
  %rest = func.call_indirect %f(%less) : (i32) -> i32
  %product = arith.muli %n, %rest : i32
  cf.br ^done(%product : i32)
^done(%r: i32):
  return %r : i32
}
func.func @printing() {
  %five = arith.constant 5 : i32
  %r = call @factorial(%five) : (i32) -> i32
  vector.print %r : i32
  %minus = index.constant -1
  vector.print %minus : index
  %v = arith.constant dense<[[1.5, 0xFF800000], [1.0e10, -0.0]]> : vector<2x2xf32>
  vector.print %v : vector<2x2xf32>
  return
}

// CHECK-NEXT: rank = 2 offset = 0 sizes = [3, 2] strides = [1, 3] data =
// CHECK-NEXT: {{\[}}[0,   3],
// CHECK-NEXT:  [1,   4],
// CHECK-NEXT:  [2,   5]]
// CHECK-NEXT: 5
// CHECK-NEXT: 15
// CHECK-NEXT: 1
func.func @memory() {
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  %bytes = memref.alloc() : memref<28xi8>
  %m = memref.view %bytes[%c4][] : memref<28xi8> to memref<2x3xi32>
  affine.for %i = 0 to 6 {
    %row, %column = affine.delinearize_index %i into (2, 3) : index, index
    %x = arith.index_cast %i : index to i32
    memref.store %x, %m[%row, %column] : memref<2x3xi32>
  }
  %turned = memref.transpose %m (i, j) -> (j, i) : memref<2x3xi32> to memref<3x2xi32, strided<[1, 3]>>
  %any = memref.cast %turned : memref<3x2xi32, strided<[1, 3]>> to memref<*xi32>
  call @printMemrefI32(%any) : (memref<*xi32>) -> ()
  %byte = affine.load %bytes[24] : memref<28xi8>
  vector.print %byte : i8
  %sum = affine.parallel (%i, %j) = (0, 0) to (2, 3) reduce ("addi") -> i32 {
    %x = affine.load %m[%i, %j] : memref<2x3xi32>
    affine.yield %x : i32
  }
  vector.print %sum : i32
  %flat = memref.collapse_shape %m [[0, 1]] : memref<2x3xi32> into memref<6xi32>
  %c1 = arith.constant 1 : index
  %old = memref.atomic_rmw addi %sum, %flat[%c1] : (i32, memref<6xi32>) -> i32
  vector.print %old : i32
  memref.dealloc %bytes : memref<28xi8>
  return
}

// CHECK-NEXT: ( 1, 1, 1, 0 )
// CHECK-NEXT: ( 0, 1, 2, 3 )
// CHECK-NEXT: ( 1, 3, 6, 10 )
// CHECK-NEXT: ( 1, 1, 2, 3, 3, 6, 4, 10 )
// CHECK-NEXT: ( 513, 1027 )
// CHECK-NEXT: ( 20, 2, 10, 4 )
func.func @vectors() {
  %c0 = arith.constant 0 : index
  %c3 = arith.constant 3 : index
  %mask = vector.create_mask %c3 : vector<[2]xi1>
  vector.print %mask : vector<[2]xi1>
  %steps = vector.step : vector<[2]xindex>
  vector.print %steps : vector<[2]xindex>
  %v = arith.constant dense<[1, 2, 3, 4]> : vector<4xi8>
  %start = arith.constant dense<0> : vector<i8>
  %sums, %total = vector.scan <add>, %v, %start {inclusive = true, reduction_dim = 0} : vector<4xi8>, vector<i8>
  vector.print %sums : vector<4xi8>
  %both = vector.interleave %v, %sums : vector<4xi8> -> vector<8xi8>
  vector.print %both : vector<8xi8>
  %wide = vector.bitcast %v : vector<4xi8> to vector<2xi16>
  vector.print %wide : vector<2xi16>
  %table = arith.constant dense<[10, 20]> : tensor<2xi8>
  %at = arith.constant dense<[1, 99, 0, 99]> : vector<4xi32>
  %on = arith.constant dense<[true, false, true, false]> : vector<4xi1>
  %got = vector.gather %table[%c0] [%at], %on, %v : tensor<2xi8>, vector<4xi32>, vector<4xi1>, vector<4xi8> into vector<4xi8>
  vector.print %got : vector<4xi8>
  return
}

// CHECK:      {{\[}}[0.5,   0.5],
// CHECK-NEXT:  [0.119203,   0.880797]]
// CHECK:      {{\[}}[2,   4],
// CHECK-NEXT:  [1,   1]]
func.func @tensors() {
  %t = arith.constant dense<[[1.0, 1.0], [2.0, 4.0]]> : tensor<2x2xf32>
  %empty = tensor.empty() : tensor<2x2xf32>
  %soft = linalg.softmax dimension(1) ins(%t : tensor<2x2xf32>) outs(%empty : tensor<2x2xf32>) -> tensor<2x2xf32>
  %a = tensor.cast %soft : tensor<2x2xf32> to tensor<*xf32>
  call @show(%a) : (tensor<*xf32>) -> ()
  %rows = arith.constant dense<[[1], [0]]> : tensor<2x1xindex>
  %swapped = tensor.gather %t[%rows] gather_dims([0]) : (tensor<2x2xf32>, tensor<2x1xindex>) -> tensor<2x2xf32>
  %b = tensor.cast %swapped : tensor<2x2xf32> to tensor<*xf32>
  call @show(%b) : (tensor<*xf32>) -> ()
  return
}

// The output is the input shifted by one, so each trip reads what the last one wrote.
// CHECK-NEXT: ( 7, 7, 7, 7 )
// CHECK-NEXT: 28
func.func @loops() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %m = memref.alloca() : memref<4xi32>
  %seven = arith.constant 7 : i32
  memref.store %seven, %m[%c0] : memref<4xi32>
  %from = memref.subview %m[0] [3] [1] : memref<4xi32> to memref<3xi32, strided<[1]>>
  %to = memref.subview %m[1] [3] [1] : memref<4xi32> to memref<3xi32, strided<[1], offset: 1>>
  linalg.copy ins(%from : memref<3xi32, strided<[1]>>) outs(%to : memref<3xi32, strided<[1], offset: 1>>)
  %v = vector.load %m[%c0] : memref<4xi32>, vector<4xi32>
  vector.print %v : vector<4xi32>
  %zero = arith.constant 0 : i32
  %sum = scf.parallel (%i) = (%c0) to (%c4) step (%c1) init (%zero) -> i32 {
    %x = memref.load %m[%i] : memref<4xi32>
    scf.reduce(%x : i32) {
    ^bb0(%a: i32, %b: i32):
      %c = arith.addi %a, %b : i32
      scf.reduce.return %c : i32
    }
  }
  vector.print %sum : i32
  return
}

// CHECK-NEXT: 3
// CHECK-NEXT: 9
func.func @views() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c6 = arith.constant 6 : index
  %buffer = linalg.buffer_alloc %c6 : !linalg.buffer<?xi32>
  %all = linalg.range %c0:%c6:%c1 : !linalg.range
  %odd = linalg.range %c1:%c6:%c2 : !linalg.range
  %whole = linalg.view %buffer[%all] : !linalg.buffer<?xi32> -> !linalg.view<?xi32>
  %part = linalg.slice %whole[%odd] : !linalg.view<?xi32>, !linalg.range, !linalg.view<?xi32>
  %n = linalg.dim %part, 0 : !linalg.view<?xi32>
  vector.print %n : index
  %nine = arith.constant 9 : i32
  linalg.store %nine, %part[%c0] : !linalg.view<?xi32>
  %x = linalg.load %whole[%c1] : !linalg.view<?xi32>
  vector.print %x : i32
  linalg.buffer_dealloc %buffer : !linalg.buffer<?xi32>
  return
}

// CHECK-NEXT: -2
// CHECK-NEXT: 2.500000e-01
func.func @all() -> (i16, f32) {
  call @printing() : () -> ()
  call @memory() : () -> ()
  call @vectors() : () -> ()
  call @tensors() : () -> ()
  call @loops() : () -> ()
  call @views() : () -> ()
  %i = arith.constant -2 : i16
  %f = arith.constant 0.25 : f32
  return %i, %f : i16, f32
}
