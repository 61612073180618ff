// RUN: pyopt %s -O0 --run | FileCheck %s --match-full-lines
// RUN: pyopt %s -convert-vector-to-scf -convert-vector-to-llvm --run | FileCheck %s --match-full-lines

memref.global "private" constant @numbers : memref<8xi32> = dense<[10, 11, 12, 13, 14, 15, 16, 17]>

func.func @printing() {
  // CHECK: ( ( 1.5, -2 ), ( 0.25, 8 ) )
  %matrix = arith.constant dense<[[1.5, -2.0], [0.25, 8.0]]> : vector<2x2xf16>
  vector.print %matrix : vector<2x2xf16>
  // CHECK-NEXT: ( 1, 0, 1 )
  %mask = arith.constant dense<[true, false, true]> : vector<3xi1>
  vector.print %mask : vector<3xi1>
  // CHECK-NEXT: ( -3, 7 )
  %nibbles = arith.constant dense<[-3, 7]> : vector<2xi4>
  vector.print %nibbles : vector<2xi4>
  // CHECK-NEXT: ( 253, 7 )
  %bytes = arith.constant dense<[253, 7]> : vector<2xui8>
  vector.print %bytes : vector<2xui8>
  // CHECK-NEXT: steps: ( 0, 1, 2 ), ( 4 )
  %steps = vector.step : vector<3xindex>
  %single = arith.constant dense<4.0> : vector<f64>
  vector.print str "steps: "
  vector.print %steps : vector<3xindex> punctuation <comma>
  vector.print %single : vector<f64>
  return
}

func.func @indexed() {
  %c0 = arith.constant 0 : index
  %c3 = arith.constant 3 : index
  %numbers = memref.get_global @numbers : memref<8xi32>
  %evens = memref.subview %numbers[0] [4] [2] : memref<8xi32> to memref<4xi32, strided<[2]>>
  %steps = arith.constant dense<[[-2, 4], [100, 0]]> : vector<2x2xi8>
  %some = arith.constant dense<[[true, true], [false, true]]> : vector<2x2xi1>
  %rest = arith.constant dense<-1> : vector<2x2xi32>
  // CHECK-NEXT: ( ( 11, 17 ), ( -1, 13 ) )
  %gathered = vector.gather %numbers[%c3] [%steps], %some, %rest
    : memref<8xi32>, vector<2x2xi8>, vector<2x2xi1>, vector<2x2xi32> into vector<2x2xi32>
  vector.print %gathered : vector<2x2xi32>
  // CHECK-NEXT: ( ( 10, 12 ), ( -1, 14 ) )
  %expanded = vector.expandload %evens[%c0], %some, %rest
    : memref<4xi32, strided<[2]>>, vector<2x2xi1>, vector<2x2xi32> into vector<2x2xi32>
  vector.print %expanded : vector<2x2xi32>
  // CHECK-NEXT: ( 10, 10, 12, 14, 14, 15, 16, 12 )
  %copy = memref.alloca() : memref<8xi32>
  %c1 = arith.constant 1 : index
  memref.copy %numbers, %copy : memref<8xi32> to memref<8xi32>
  vector.compressstore %copy[%c1], %some, %expanded : memref<8xi32>, vector<2x2xi1>, vector<2x2xi32>
  vector.scatter %copy[%c3] [%steps], %some, %expanded : memref<8xi32>, vector<2x2xi8>, vector<2x2xi1>, vector<2x2xi32>
  %all = vector.load %copy[%c0] : memref<8xi32>, vector<8xi32>
  vector.print %all : vector<8xi32>
  return
}

// Vectors and scalars agree on where an element is, whatever its width.
func.func @layouts() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  // CHECK-NEXT: -5
  %odd = memref.alloca() : memref<3xi24>
  %three = arith.constant dense<[1, 70000, -5]> : vector<3xi24>
  vector.store %three, %odd[%c0] : memref<3xi24>, vector<3xi24>
  %last = memref.load %odd[%c2] : memref<3xi24>
  vector.print %last : i24
  // CHECK-NEXT: 6
  %scalars = memref.alloca() : memref<2x3xi32>
  %whole = vector.type_cast %scalars : memref<2x3xi32> to memref<vector<2x3xi32>>
  %six = arith.constant dense<[[1, 2, 3], [4, 5, 6]]> : vector<2x3xi32>
  memref.store %six, %whole[] : memref<vector<2x3xi32>>
  %corner = memref.load %scalars[%c1, %c2] : memref<2x3xi32>
  vector.print %corner : i32
  // CHECK-NEXT: ( ( 1, 2, 3 ), ( 9, 9, 9 ) )
  %rows = memref.alloca() : memref<2xvector<3xi32>>
  %pad = arith.constant dense<9> : vector<3xi32>
  vector.transfer_write %six, %rows[%c1] : vector<2x3xi32>, memref<2xvector<3xi32>>
  %tail = vector.transfer_read %rows[%c1], %pad : memref<2xvector<3xi32>>, vector<2x3xi32>
  vector.print %tail : vector<2x3xi32>
  return
}

func.func @reductions() {
  // A sum keeps its order: the 1 is lost before the large terms cancel.
  // CHECK-NEXT: 2
  %terms = arith.constant dense<[1.0e8, 1.0, -1.0e8, 2.0]> : vector<4xf32>
  %sum = vector.reduction <add>, %terms : vector<4xf32> into f32
  vector.print %sum : f32
  // CHECK-NEXT: -3
  %negative = arith.constant dense<[-7.0, -3.0, 5.0]> : vector<3xf32>
  %two = vector.constant_mask [2] : vector<3xi1>
  %most = vector.mask %two { vector.reduction <maximumf>, %negative : vector<3xf32> into f32 } : vector<3xi1> -> f32
  vector.print %most : f32
  return
}

func.func @main() {
  call @printing() : () -> ()
  call @indexed() : () -> ()
  call @layouts() : () -> ()
  call @reductions() : () -> ()
  return
}
