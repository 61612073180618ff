// RUN: pyopt %s -drop-equivalent-buffer-results | FileCheck %s --check-prefix=DROP
// RUN: pyopt %s -drop-equivalent-buffer-results '-buffer-results-to-out-params=hoist-dynamic-allocs' | FileCheck %s --check-prefix=OUT
// RUN: pyopt %s -drop-equivalent-buffer-results '-buffer-results-to-out-params=hoist-dynamic-allocs hoist-static-allocs add-result-attr modify-public-functions' -o %t
// RUN: FileCheck %s --check-prefix=HOIST < %t
// RUN: pyopt %t --run | FileCheck %s --check-prefix=VALUES
// RUN: not pyopt %s -buffer-results-to-out-params 2>&1 | FileCheck %s --check-prefix=DYNAMIC

// DYNAMIC: error: 'func.call' op cannot be given a buffer for a result of dynamic size

// DROP: @same(%arg0: memref<2xi32>) -> i32 {
func.func private @same(%m: memref<2xi32>) -> (memref<?xi32>, i32) {
  %any = memref.cast %m : memref<2xi32> to memref<?xi32>
  %x = affine.load %m[0] : memref<2xi32>
  return %any, %x : memref<?xi32>, i32
}

// DROP: @either({{.*}}) -> memref<2xi32> {
// OUT: @either({{.*}}, %arg3: memref<2xi32>) {
// OUT: memref.copy %arg1, %arg3
// OUT: memref.copy %arg2, %arg3
func.func private @either(%c: i1, %a: memref<2xi32>, %b: memref<2xi32>) -> memref<2xi32> {
  cf.cond_br %c, ^first, ^second
^first:
  return %a : memref<2xi32>
^second:
  return %b : memref<2xi32>
}

// OUT: @fresh(%arg0: i32) -> memref<2xi32> {
// HOIST: @fresh(%arg0: i32, %arg1: memref<2xi32> {bufferize.result}) {
// HOIST-NEXT: linalg.fill ins(%arg0 : i32) outs(%arg1
// HOIST-NEXT: return
func.func @fresh(%x: i32) -> memref<2xi32> {
  %m = memref.alloc() {alignment = 64} : memref<2xi32>
  linalg.fill ins(%x : i32) outs(%m : memref<2xi32>)
  return %m : memref<2xi32>
}

// OUT: @sized(%arg0: index, %arg1: memref<?xi32>) {
// OUT-NEXT: return
func.func private @sized(%n: index) -> memref<?xi32> {
  %m = memref.alloc(%n) : memref<?xi32>
  return %m : memref<?xi32>
}

// DROP: @addressed(%arg0: memref<2xi32>) -> memref<2xi32> {
// HOIST: @addressed(%arg0: memref<2xi32>) -> memref<2xi32> {
func.func private @addressed(%m: memref<2xi32>) -> memref<2xi32> {
  return %m : memref<2xi32>
}

// HOIST: memref.alloc() {alignment = 64 : i64}
// VALUES: {{^}}7{{$}}
// VALUES-NEXT: {{^}}7{{$}}
// VALUES-NEXT: {{^}}5{{$}}
func.func @main() {
  %c0 = arith.constant 0 : index
  %c5 = arith.constant 5 : index
  %one = arith.constant 1 : i32
  %seven = arith.constant 7 : i32
  %no = arith.constant false
  %f = constant @addressed : (memref<2xi32>) -> memref<2xi32>
  %a = call @fresh(%one) : (i32) -> memref<2xi32>
  %b = call @fresh(%seven) : (i32) -> memref<2xi32>
  %e = call @either(%no, %a, %b) : (i1, memref<2xi32>, memref<2xi32>) -> memref<2xi32>
  %s, %x = call @same(%e) : (memref<2xi32>) -> (memref<?xi32>, i32)
  %y = affine.load %s[1] : memref<?xi32>
  %long = call @sized(%c5) : (index) -> memref<?xi32>
  %n = memref.dim %long, %c0 : memref<?xi32>
  vector.print %x : i32
  vector.print %y : i32
  vector.print %n : index
  return
}
