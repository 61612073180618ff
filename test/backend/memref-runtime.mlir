// RUN: pyopt %s --run | FileCheck %s --strict-whitespace
// RUN: sed '/@verifyMemRef/s/ attributes.*//' %s | pyopt --run | FileCheck %s --strict-whitespace

func.func private @printMemrefF32(memref<*xf32>)
func.func private @printMemrefBF16(memref<*xbf16>) attributes {llvm.emit_c_interface}
func.func private @printMemrefI32(memref<*xi32>) attributes {llvm.emit_c_interface}
func.func private @printMemrefShapeF32(memref<*xf32>) attributes {llvm.emit_c_interface}
func.func private @printMemref1dI32(memref<?xi32, strided<[?], offset: ?>>) attributes {llvm.emit_c_interface}
func.func private @verifyMemRefF32(memref<*xf32>, memref<*xf32>) -> i64 attributes {llvm.emit_c_interface}

memref.global constant @cube : memref<2x2x2xf32> = dense<[[[1.0, 2.5], [3.0, 4.0]], [[5.0, 6.0], [7.0, 1.0e10]]]>
memref.global constant @scalar : memref<bf16> = dense<1.1>
memref.global constant @matrix : memref<2x3xi32> = dense<[[1, 2, 3], [4, -5, 6]]>

func.func @main() -> (i64, i64) {
  // CHECK: Unranked Memref base@ = 0x{{[0-9a-f]+}} rank = 3 offset = 0 sizes = [2, 2, 2] strides = [4, 2, 1] data =
  // CHECK-NEXT: {{^\[\[\[}}1,    2.5],
  // CHECK-NEXT: {{^}}  [3,    4]],
  // CHECK-NEXT: {{^ \[\[}}5,    6],
  // CHECK-NEXT: {{^}}  [7,    1e+10]]]
  %cube = memref.get_global @cube : memref<2x2x2xf32>
  %any_cube = memref.cast %cube : memref<2x2x2xf32> to memref<*xf32>
  call @printMemrefF32(%any_cube) : (memref<*xf32>) -> ()
  // CHECK-NEXT: strides = [4, 2, 1]{{$}}
  call @printMemrefShapeF32(%any_cube) : (memref<*xf32>) -> ()

  // CHECK-NEXT: rank = 0 offset = 0 sizes = [] strides = [] data =
  // CHECK-NEXT: [1.10156]
  %scalar = memref.get_global @scalar : memref<bf16>
  %any_scalar = memref.cast %scalar : memref<bf16> to memref<*xbf16>
  call @printMemrefBF16(%any_scalar) : (memref<*xbf16>) -> ()

  // CHECK-NEXT: {{^}}Memref base@ = {{.*}} rank = 1 offset = 1 sizes = [2] strides = [3] data =
  // CHECK-NEXT: [2,  -5]
  %matrix = memref.get_global @matrix : memref<2x3xi32>
  %column = memref.subview %matrix[0, 1] [2, 1] [1, 1] : memref<2x3xi32> to memref<2xi32, strided<[3], offset: 1>>
  %any_column = memref.cast %column : memref<2xi32, strided<[3], offset: 1>> to memref<?xi32, strided<[?], offset: ?>>
  call @printMemref1dI32(%any_column) : (memref<?xi32, strided<[?], offset: ?>>) -> ()

  // CHECK-NEXT: sizes = [0, 2]
  // CHECK-NEXT: {{^}}[]{{$}}
  %empty = memref.alloca() : memref<0x2xi32>
  %any_empty = memref.cast %empty : memref<0x2xi32> to memref<*xi32>
  call @printMemrefI32(%any_empty) : (memref<*xi32>) -> ()

  // A copy between unranked memrefs, then one with the first and last axes exchanged.
  // CHECK-NEXT: {{^}}0{{$}}
  // CHECK-NEXT: {{^}}4{{$}}
  %copy = memref.alloca() : memref<2x2x2xf32>
  %any_copy = memref.cast %copy : memref<2x2x2xf32> to memref<*xf32>
  memref.copy %any_cube, %any_copy : memref<*xf32> to memref<*xf32>
  %same = call @verifyMemRefF32(%any_copy, %any_cube) : (memref<*xf32>, memref<*xf32>) -> i64
  %turned = memref.transpose %cube (i, j, k) -> (k, j, i) : memref<2x2x2xf32> to memref<2x2x2xf32, strided<[1, 2, 4]>>
  %any_turned = memref.cast %turned : memref<2x2x2xf32, strided<[1, 2, 4]>> to memref<*xf32>
  memref.copy %any_turned, %any_copy : memref<*xf32> to memref<*xf32>
  %moved = call @verifyMemRefF32(%any_copy, %any_cube) : (memref<*xf32>, memref<*xf32>) -> i64
  return %same, %moved : i64, i64
}
