// RUN: pyopt %s -O0 --run | FileCheck %s --match-full-lines

func.func @divisions(%a: i8, %b: i8) {
  %0 = arith.ceildivsi %a, %b : i8
  %1 = arith.floordivsi %a, %b : i8
  %2 = arith.ceildivui %a, %b : i8
  %all = vector.from_elements %0, %1, %2 : vector<3xi8>
  vector.print %all : vector<3xi8>
  return
}

func.func @integers() {
  %min = arith.constant -128 : i8
  %seven = arith.constant 7 : i8
  %minus_two = arith.constant -2 : i8
  // CHECK: ( -18, -19, 19 )
  call @divisions(%min, %seven) : (i8, i8) -> ()
  // CHECK-NEXT: ( -3, -4, 1 )
  call @divisions(%seven, %minus_two) : (i8, i8) -> ()

  // CHECK-NEXT: 0
  %least = arith.constant -2147483648 : i32
  %minus_one = arith.constant -1 : i32
  %rest = arith.remsi %least, %minus_one : i32
  vector.print %rest : i32

  // CHECK-NEXT: -4
  // CHECK-NEXT: 3
  // CHECK-NEXT: 1
  %low, %high = arith.mulsi_extended %min, %seven : i8
  vector.print %high : i8
  %ulow, %uhigh = arith.mului_extended %min, %seven : i8
  vector.print %uhigh : i8
  %sum, %carry = arith.addui_extended %min, %minus_two : i8, i1
  vector.print %carry : i1

  // CHECK-NEXT: ( -243, 0, -1, 1 )
  %bases = arith.constant dense<[-3, 2, -1, 0]> : vector<4xi32>
  %exponents = arith.constant dense<[5, -1, -3, 0]> : vector<4xi32>
  %powers = math.ipowi %bases, %exponents : vector<4xi32>
  vector.print %powers : vector<4xi32>

  // CHECK-NEXT: 37
  %byte = index.castu %minus_two : i8 to index
  %divisor = index.constant 7
  %quotient = index.ceildivs %byte, %divisor
  vector.print %quotient : index
  return
}

func.func @floats() {
  // CHECK-NEXT: ( ( 1e-10, 1.71828 ), ( 0, -0.632121 ) )
  %x = arith.constant dense<[[1.0e-10, 1.0], [0.0, -1.0]]> : vector<2x2xf32>
  %grown = math.expm1 %x : vector<2x2xf32>
  vector.print %grown : vector<2x2xf32>

  // CHECK-NEXT: 0.125
  %two = arith.constant 2.0 : f16
  %exponent = arith.constant -3 : i64
  %power = math.fpowi %two, %exponent : f16, i64
  %wide = arith.extf %power : f16 to f32
  vector.print %wide : f32

  // 2049 is halfway between two f16 numbers, and 70000 is beyond the largest.
  %exact = arith.constant dense<[2049.0, -2049.0, 70000.0, 1.0]> : vector<4xf32>
  // CHECK-NEXT: ( 2050, -2048, inf, 1 )
  %up = arith.truncf %exact upward : vector<4xf32> to vector<4xf16>
  vector.print %up : vector<4xf16>
  // CHECK-NEXT: ( 2048, -2050, 65504, 1 )
  %down = arith.truncf %exact downward : vector<4xf32> to vector<4xf16>
  vector.print %down : vector<4xf16>
  // CHECK-NEXT: ( 2050, -2050, inf, 1 )
  %away = arith.truncf %exact to_nearest_away : vector<4xf32> to vector<4xf16>
  vector.print %away : vector<4xf16>

  // 1.125 * 3 is 3.375, which this format rounds to 3.5.
  // CHECK-NEXT: 3.5
  %a = arith.constant 1.125 : f8E4M3FN
  %b = arith.constant 3.0 : f8E4M3FN
  %product = arith.mulf %a, %b : f8E4M3FN
  %shown = arith.extf %product : f8E4M3FN to f32
  vector.print %shown : f32
  return
}

func.func @pick(%flag: i32) -> (index, f32) {
  %ten = arith.constant 10 : index
  %twenty = arith.constant 20 : index
  %half = arith.constant 0.5 : f32
  cf.switch %flag : i32, [default: ^done(%ten : index), -4: ^done(%twenty : index)]
^done(%picked: index):
  return %picked, %half : index, f32
}

// The program's own `free` is not the C library's.
func.func private @free(%x: index) {
  %m = memref.alloc(%x) : memref<?xi8>
  memref.dealloc %m : memref<?xi8>
  vector.print %x : index
  return
}

func.func @main() {
  call @integers() : () -> ()
  call @floats() : () -> ()
  // CHECK-NEXT: 20
  %flag = arith.constant -4 : i32
  %f = constant @pick : (i32) -> (index, f32)
  %picked:2 = call_indirect %f(%flag) : (i32) -> (index, f32)
  call @free(%picked#0) : (index) -> ()
  return
}
