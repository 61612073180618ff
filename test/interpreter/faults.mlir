// RUN: pyopt %s --interpret --max-steps=50000 -split-input-file -verify-diagnostics

func.func @main() {
  %m = memref.alloc() : memref<2x3xf32>
  %zero = arith.constant 0 : index
  %three = arith.constant 3 : index
  // expected-error @+1 {{undefined behaviour in 'memref.load': index 3 is out of bounds for dimension 1, of size 3}}
  %x = memref.load %m[%zero, %three] : memref<2x3xf32>
  return
}

// -----

func.func @main() {
  %m = memref.alloc() : memref<4xf32>
  %view = memref.subview %m[1] [1] [1] : memref<4xf32> to memref<f32, strided<[], offset: 1>>
  // expected-note @+1 {{the memory was released by this 'memref.dealloc'}}
  memref.dealloc %m : memref<4xf32>
  // expected-error @+1 {{use after free}}
  %x = memref.load %view[] : memref<f32, strided<[], offset: 1>>
  return
}

// -----

// expected-note @+1 {{released by this 'func.func'}}
func.func @local() -> memref<f32> {
  %m = memref.alloca() : memref<f32>
  return %m : memref<f32>
}
func.func @main() {
  %m = call @local() : () -> memref<f32>
  // expected-error @+1 {{use of stack memory after its scope ended}}
  %x = memref.load %m[] : memref<f32>
  return
}

// -----

func.func @main() {
  %m = memref.alloca() : memref<f32>
  // expected-error @+1 {{it frees memory that belongs to the stack}}
  memref.dealloc %m : memref<f32>
  return
}

// -----

memref.global constant @fixed : memref<i8> = dense<1>
func.func @main() {
  %m = memref.get_global @fixed : memref<i8>
  %x = arith.constant 2 : i8
  // expected-error @+1 {{it writes to a constant}}
  memref.store %x, %m[] : memref<i8>
  return
}

// -----

func.func @main() {
  %a = arith.constant dense<[1, 0]> : vector<2xi32>
  // expected-error @+1 {{undefined behaviour in 'arith.remui': division by zero}}
  %q = arith.remui %a, %a : vector<2xi32>
  return
}

// -----

// Only the element that was never written is undefined.
func.func @main() {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  // expected-note @+1 {{the uninitialized memory comes from this 'tensor.empty'}}
  %empty = tensor.empty() : tensor<2xindex>
  %half = tensor.insert %one into %empty[%zero] : tensor<2xindex>
  %sums = arith.addi %half, %half : tensor<2xindex>
  %good = tensor.extract %sums[%zero] : tensor<2xindex>
  vector.print %good : index
  %bad = tensor.extract %sums[%one] : tensor<2xindex>
  // expected-error @+1 {{what it prints depends on uninitialized memory}}
  vector.print %bad : index
  return
}

// -----

func.func @main() {
  %most = arith.constant 127 : i8
  // expected-note @+1 {{the poison comes from this 'arith.addi'}}
  %sum = arith.addi %most, %most overflow<nsw> : i8
  %true = arith.constant true
  %harmless = arith.select %true, %most, %sum : i8
  vector.print %harmless : i8
  %c = arith.cmpi eq, %sum, %most : i8
  // expected-error @+1 {{the branch depends on poison}}
  scf.if %c {
  }
  return
}

// -----

// expected-error @+1 {{result #0 depends on poison}}
func.func @main() -> f32 {
  // expected-note @+1 {{comes from this 'ub.poison'}}
  %p = ub.poison : f32
  return %p : f32
}

// -----

func.func @main() {
  %n = arith.constant 3 : index
  %t = tensor.empty(%n) : tensor<?xf32>
  // expected-error @+1 {{the result's shape, 3, is not 'tensor<4xf32>'}}
  %c = tensor.cast %t : tensor<?xf32> to tensor<4xf32>
  return
}

// -----

func.func @main() {
  %m = memref.alloc() : memref<6xf32>
  %at = arith.constant 4 : index
  // expected-warning @+2 {{beyond the bounds of a dimension}}
  // expected-error @+1 {{the access is outside the allocated memory}}
  %v = vector.load %m[%at] : memref<6xf32>, vector<4xf32>
  return
}

// -----

func.func @main() {
  %false = arith.constant false
  // expected-error @+1 {{assertion failed: no good}}
  cf.assert %false, "no good"
  return
}

// -----

func.func @main() {
  cf.br ^again
^again:
  // expected-error @+1 {{the program has not ended after 50000 steps}}
  cf.br ^again
}

// -----

func.func @main() {
  // expected-error @+1 {{calls are nested more than 5000 deep}}
  call @main() : () -> ()
  return
}

// -----

func.func @main() {
  // expected-error @+1 {{needs 1000000x1000000 elements}}
  %m = memref.alloc() : memref<1000000x1000000xf32>
  return
}

// -----

func.func private @elsewhere()
func.func @main() {
  // expected-error @+1 {{cannot interpret a call of the external function '@elsewhere'}}
  call @elsewhere() : () -> ()
  return
}

// -----

func.func @main() {
  %m = memref.alloc() : memref<2x3xf32>
  %zero = arith.constant 0 : index
  // expected-warning @+1 {{not specified for a vector access beyond the bounds of a dimension}}
  %v = vector.load %m[%zero, %zero] : memref<2x3xf32>, vector<6xf32>
  %six = arith.constant 6 : index
  %t = tensor.empty(%six) : tensor<?xf32>
  %at_the_end = tensor.extract_slice %t[%six] [%zero] [1] : tensor<?xf32> to tensor<?xf32>
  // expected-warning @+1 {{not specified for an empty slice that starts outside its source}}
  %beyond = tensor.extract_slice %t[7] [%zero] [1] : tensor<?xf32> to tensor<?xf32>
  // expected-warning @+1 {{not specified for an output shape of 6x2 and a source of 6}}
  %rows = tensor.expand_shape %t [[0, 1]] output_shape [%six, 2] : tensor<?xf32> into tensor<?x2xf32>
  %static = tensor.cast %rows : tensor<?x2xf32> to tensor<3x2xf32>
  // expected-error @+1 {{it has an output shape of 6x6 and a source of 6}}
  %square = tensor.expand_shape %t [[0, 1]] output_shape [%six, %six] : tensor<?xf32> into tensor<?x?xf32>
  return
}
