// RUN: pyopt %s -canonicalize --check-passes | FileCheck %s

!m = tensor<2x3xi32>
!s1 = !tosa.shape<1>
!s2 = !tosa.shape<2>
!s4 = !tosa.shape<4>

// CHECK-LABEL: @idle
// CHECK-NEXT: return %arg0
func.func @idle(%x: !m, %border: tensor<1xi32>) -> !m {
  %whole = tosa.const_shape {values = dense<[2, 3]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %zeros = tosa.const_shape {values = dense<[0, 0]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %ones = tosa.const_shape {values = dense<[1, 1]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %nothing = tosa.const_shape {values = dense<[0, 0, 0, 0]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %0 = tosa.reshape %x, %whole : (!m, !s2) -> !m
  %1 = tosa.slice %0, %zeros, %whole : (!m, !s2, !s2) -> !m
  %2 = tosa.tile %1, %ones : (!m, !s2) -> !m
  %3 = tosa.pad %2, %nothing, %border : (!m, !s4, tensor<1xi32>) -> !m
  %4 = tosa.transpose %3 {perms = array<i32: 0, 1>} : (!m) -> !m
  %5 = tosa.concat %4 {axis = 0 : i32} : (!m) -> !m
  return %5 : !m
}

// CHECK-LABEL: @idle_but_of_another_type
// CHECK-NEXT: tosa.reverse
// CHECK-NEXT: tensor.cast
func.func @idle_but_of_another_type(%x: tensor<1xi32>) -> (tensor<?xi32>, tensor<?xi32>, tensor<1xi32>) {
  %0 = tosa.reverse %x {axis = 0 : i32} : (tensor<1xi32>) -> tensor<?xi32>
  %1 = tosa.concat %x {axis = 0 : i32} : (tensor<1xi32>) -> tensor<?xi32>
  // CHECK-NEXT: return %{{.*}}, %{{.*}}, %arg0
  %2 = tosa.reverse %x {axis = 0 : i32} : (tensor<1xi32>) -> tensor<1xi32>
  return %0, %1, %2 : tensor<?xi32>, tensor<?xi32>, tensor<1xi32>
}

// CHECK-LABEL: @constants
// CHECK-DAG: %[[FLAT:.*]] = "tosa.const"() <{values = dense<[1, 2, 3, 4, 5, 6]>
// CHECK-DAG: %[[ELEMENT:.*]] = "tosa.const"() <{values = dense<12> : tensor<1x1xi32>}>
// CHECK-DAG: %[[SPLAT:.*]] = "tosa.const"() <{values = dense<9> : tensor<3x2xi32>}>
// CHECK: %[[OF_SHARED:.*]] = tosa.reshape
// CHECK: return %[[FLAT]], %[[ELEMENT]], %[[SPLAT]], %[[OF_SHARED]]
func.func @constants() -> (tensor<6xi32>, tensor<1x1xi32>, tensor<3x2xi32>, tensor<6xi32>, !m) {
  %own = "tosa.const"() {values = dense<[[1, 2, 3], [4, 5, 6]]> : !m} : () -> !m
  %shared = "tosa.const"() {values = dense<[[7, 8, 9], [10, 11, 12]]> : !m} : () -> !m
  %splat = "tosa.const"() {values = dense<9> : !m} : () -> !m
  %flat = tosa.const_shape {values = dense<[-1]> : tensor<1xindex>} : () -> !tosa.shape<1>
  %last = tosa.const_shape {values = dense<[1, 2]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %ones = tosa.const_shape {values = dense<[1, 1]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %0 = tosa.reshape %own, %flat : (!m, !s1) -> tensor<6xi32>
  %1 = tosa.slice %shared, %last, %ones : (!m, !s2, !s2) -> tensor<1x1xi32>
  %mirrored = tosa.reverse %splat {axis = 0 : i32} : (!m) -> !m
  %2 = tosa.transpose %mirrored {perms = array<i32: 1, 0>} : (!m) -> tensor<3x2xi32>
  %3 = tosa.reshape %shared, %flat : (!m, !s1) -> tensor<6xi32>
  return %0, %1, %2, %3, %shared : tensor<6xi32>, tensor<1x1xi32>, tensor<3x2xi32>, tensor<6xi32>, !m
}

// CHECK-LABEL: @transposes
// CHECK:      tosa.transpose %arg0 {perms = array<i32: 2, 1, 0>}
// CHECK-NEXT: tosa.reshape %arg1, %{{.*}} -> tensor<6xi32>
// CHECK-NEXT: return
func.func @transposes(%x: tensor<2x3x4xi32>, %y: tensor<2x1x3xi32>) -> (tensor<4x3x2xi32>, tensor<6xi32>) {
  %flat = tosa.const_shape {values = dense<[6]> : tensor<1xindex>} : () -> !tosa.shape<1>
  %0 = tosa.transpose %x {perms = array<i32: 1, 2, 0>} : (tensor<2x3x4xi32>) -> tensor<3x4x2xi32>
  %1 = tosa.transpose %0 {perms = array<i32: 1, 0, 2>} : (tensor<3x4x2xi32>) -> tensor<4x3x2xi32>
  %2 = tosa.transpose %y {perms = array<i32: 1, 0, 2>} : (tensor<2x1x3xi32>) -> tensor<1x2x3xi32>
  %3 = tosa.reshape %2, %flat : (tensor<1x2x3xi32>, !s1) -> tensor<6xi32>
  return %1, %3 : tensor<4x3x2xi32>, tensor<6xi32>
}

// CHECK-LABEL: @concats
// CHECK:      %[[ROWS:.*]] = tosa.concat %arg0, %arg1 {axis = 0
// CHECK-NEXT: tosa.concat %arg0, %arg1, %arg0 {axis = 0
// CHECK-NEXT: tosa.concat %[[ROWS]], %[[ROWS]] {axis = 1
// CHECK-NEXT: tosa.slice %arg1,
// CHECK-NEXT: tosa.slice %[[ROWS]],
func.func @concats(%x: !m, %y: !m) -> (tensor<6x3xi32>, tensor<4x6xi32>, tensor<1x3xi32>, tensor<?x3xi32>) {
  %second = tosa.const_shape {values = dense<[1, 0]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %last = tosa.const_shape {values = dense<[3, 0]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %rest = tosa.const_shape {values = dense<[-1, 3]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %rows = tosa.concat %x, %y {axis = 0 : i32} : (!m, !m) -> tensor<4x3xi32>
  %0 = tosa.concat %rows, %x {axis = 0 : i32} : (tensor<4x3xi32>, !m) -> tensor<6x3xi32>
  %1 = tosa.concat %rows, %rows {axis = 1 : i32} : (tensor<4x3xi32>, tensor<4x3xi32>) -> tensor<4x6xi32>
  %2 = tosa.slice %rows, %last, %rest : (tensor<4x3xi32>, !s2, !s2) -> tensor<1x3xi32>
  %3 = tosa.slice %rows, %second, %rest : (tensor<4x3xi32>, !s2, !s2) -> tensor<?x3xi32>
  return %0, %1, %2, %3 : tensor<6x3xi32>, tensor<4x6xi32>, tensor<1x3xi32>, tensor<?x3xi32>
}

// CHECK-LABEL: @slice_of_pad
// CHECK-DAG: %[[PADDING:.*]] = tosa.const_shape {values = dense<[0, 2]>
// CHECK-DAG: %[[START:.*]] = tosa.const_shape {values = dense<1>
// CHECK-DAG: %[[SIZE:.*]] = tosa.const_shape {values = dense<4>
// CHECK: %[[PADDED:.*]] = tosa.pad %arg0, %[[PADDING]]
// CHECK: tosa.slice %[[PADDED]], %[[START]], %[[SIZE]]
func.func @slice_of_pad(%x: tensor<3xi32>, %border: tensor<1xi32>) -> tensor<4xi32> {
  %padding = tosa.const_shape {values = dense<[2, 2]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %start = tosa.const_shape {values = dense<[3]> : tensor<1xindex>} : () -> !tosa.shape<1>
  %rest = tosa.const_shape {values = dense<[-1]> : tensor<1xindex>} : () -> !tosa.shape<1>
  %0 = tosa.pad %x, %padding, %border : (tensor<3xi32>, !s2, tensor<1xi32>) -> tensor<7xi32>
  %1 = tosa.slice %0, %start, %rest : (tensor<7xi32>, !s1, !s1) -> tensor<4xi32>
  return %1 : tensor<4xi32>
}

!small = tensor<1x2x2x1xi8>
!large = tensor<1x3x3x1xi8>
!byte = tensor<1xi8>

// CHECK-LABEL: @windows_over_pads
// CHECK:      %[[PADDED:.*]] = tosa.pad
// CHECK-NEXT: tosa.conv2d %arg0, {{.*}} pad = array<i64: 1, 0, 0, 1>
// CHECK-NEXT: tosa.conv2d %[[PADDED]], {{.*}} pad = array<i64: 0, 0, 0, 0>
// CHECK-NEXT: tosa.max_pool2d %arg0 {{.*}} pad = array<i64: 1, 0, 0, 1>
// CHECK-NEXT: tosa.max_pool2d %[[PADDED]] {kernel = array<i64: 1, 1>
func.func @windows_over_pads(%x: !small, %w: !small, %bias: tensor<1xi32>) -> (tensor<1x2x2x1xi32>, tensor<1x2x2x1xi32>, !small, !large) {
  %padding = tosa.const_shape {values = dense<[0, 0, 1, 0, 0, 1, 0, 0]> : tensor<8xindex>} : () -> !tosa.shape<8>
  %least = "tosa.const"() {values = dense<-128> : !byte} : () -> !byte
  %zero = "tosa.const"() {values = dense<0> : !byte} : () -> !byte
  %padded = tosa.pad %x, %padding, %least : (!small, !tosa.shape<8>, !byte) -> !large
  %0 = tosa.conv2d %padded, %w, %bias, %least, %zero {acc_type = i32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>}
      : (!large, !small, tensor<1xi32>, !byte, !byte) -> tensor<1x2x2x1xi32>
  %1 = tosa.conv2d %padded, %w, %bias, %zero, %zero {acc_type = i32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>}
      : (!large, !small, tensor<1xi32>, !byte, !byte) -> tensor<1x2x2x1xi32>
  %2 = tosa.max_pool2d %padded {kernel = array<i64: 2, 2>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (!large) -> !small
  %3 = tosa.max_pool2d %padded {kernel = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (!large) -> !large
  return %0, %1, %2, %3 : tensor<1x2x2x1xi32>, tensor<1x2x2x1xi32>, !small, !large
}

// CHECK-LABEL: @same_image
// CHECK:      %[[SCALED:.*]] = tosa.resize {{.*}} {mode = BILINEAR}
// CHECK-NEXT: return %arg0, %[[SCALED]], %arg1
func.func @same_image(%x: !small, %pixel: tensor<1x1x1x2xi8>) -> (!small, !small, tensor<1x1x1x2xi8>) {
  %scale = tosa.const_shape {values = dense<[2, 2, 2, 2]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %zeros = tosa.const_shape {values = dense<[0, 0]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %0 = tosa.resize %x, %scale, %zeros, %zeros {mode = NEAREST_NEIGHBOR} : (!small, !s4, !s2, !s2) -> !small
  %1 = tosa.resize %x, %scale, %zeros, %zeros {mode = BILINEAR} : (!small, !s4, !s2, !s2) -> !small
  %2 = tosa.max_pool2d %pixel {kernel = array<i64: 2, 1>, pad = array<i64: 1, 0, 0, 0>, stride = array<i64: 1, 1>}
      : (tensor<1x1x1x2xi8>) -> tensor<1x1x1x2xi8>
  return %0, %1, %2 : !small, !small, tensor<1x1x1x2xi8>
}

// CHECK-LABEL: @sizes_that_only_a_type_hides
// CHECK: tosa.reshape
// CHECK: tosa.reshape
func.func @sizes_that_only_a_type_hides(%x: !m) -> tensor<5x1xi32> {
  %open = tosa.const_shape {values = dense<-1> : tensor<1xindex>} : () -> !s1
  %five = tosa.const_shape {values = dense<[5, 1]> : tensor<2xindex>} : () -> !s2
  %0 = tosa.reshape %x, %open : (!m, !s1) -> tensor<?xi32>
  %1 = tosa.reshape %0, %five : (tensor<?xi32>, !s2) -> tensor<5x1xi32>
  return %1 : tensor<5x1xi32>
}
