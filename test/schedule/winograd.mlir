// RUN: pyopt %s --cpu=x86-64-v3 --target=x86_64 -schedule-select-kernels -schedule-winograd | FileCheck %s
// RUN: pyopt %s --cpu=x86-64-v3 --target=x86_64 -schedule-select-kernels -schedule-winograd --exact-floats | FileCheck %s --check-prefix=EXACT

// EXACT-NOT: _winograd

!weights = memref<3x3x64x64xf32>
memref.global "private" constant @finite : !weights = dense<0.5>
memref.global "private" constant @infinite : !weights = dense<0x7F800000>
memref.global "private" @variable : !weights = dense<0.5>

// Tiles of 4 x 4 outputs take 36 products.
// CHECK-LABEL: @large_image
// CHECK: memref.get_global @finite_winograd{{.*}} : memref<36x64x64xf32>
// CHECK-COUNT-36: vector.store
// CHECK: schedule.prologue
// CHECK: linalg.generic {{.*}} outs({{.*}} : memref<36x49x64xf32, strided<[3152, 64, 1]>>) attrs = {{.*}}schedule.kernel
// CHECK-NOT: scf.if
// CHECK-COUNT-16: vector.store
// CHECK-NOT: linalg.generic
func.func @large_image() -> memref<1x28x28x64xf32> {
  %image = memref.alloc() : memref<1x30x30x64xf32>
  %filter = memref.get_global @finite : !weights
  %out = memref.alloc() : memref<1x28x28x64xf32>
  linalg.conv_2d_nhwc_hwcf ins(%image, %filter : memref<1x30x30x64xf32>, !weights) outs(%out : memref<1x28x28x64xf32>)
  return %out : memref<1x28x28x64xf32>
}

// Too few tiles share the larger weights.
// CHECK-LABEL: @small_image
// CHECK-NOT: _winograd
func.func @small_image() -> memref<1x3x3x64xf32> {
  %image = memref.alloc() : memref<1x5x5x64xf32>
  %filter = memref.get_global @finite : !weights
  %out = memref.alloc() : memref<1x3x3x64xf32>
  linalg.conv_2d_nhwc_hwcf ins(%image, %filter : memref<1x5x5x64xf32>, !weights) outs(%out : memref<1x3x3x64xf32>)
  return %out : memref<1x3x3x64xf32>
}

// CHECK-LABEL: @strided
// CHECK-NOT: _winograd
func.func @strided() -> memref<1x28x28x64xf32> {
  %image = memref.alloc() : memref<1x57x57x64xf32>
  %filter = memref.get_global @finite : !weights
  %out = memref.alloc() : memref<1x28x28x64xf32>
  linalg.conv_2d_nhwc_hwcf {strides = dense<2> : vector<2xi64>}
    ins(%image, %filter : memref<1x57x57x64xf32>, !weights) outs(%out : memref<1x28x28x64xf32>)
  return %out : memref<1x28x28x64xf32>
}

// CHECK-LABEL: @unsuitable_weights
// CHECK-NOT: _winograd
func.func @unsuitable_weights() -> memref<1x28x28x64xf32> {
  %image = memref.alloc() : memref<1x30x30x64xf32>
  %infinite = memref.get_global @infinite : !weights
  %variable = memref.get_global @variable : !weights
  %out = memref.alloc() : memref<1x28x28x64xf32>
  linalg.conv_2d_nhwc_hwcf ins(%image, %infinite : memref<1x30x30x64xf32>, !weights) outs(%out : memref<1x28x28x64xf32>)
  linalg.conv_2d_nhwc_hwcf ins(%image, %variable : memref<1x30x30x64xf32>, !weights) outs(%out : memref<1x28x28x64xf32>)
  return %out : memref<1x28x28x64xf32>
}
