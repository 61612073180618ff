// RUN: pyopt %s -O0 --run | FileCheck %s

!v = tensor<4xi32>
!any = tensor<?xi32>

func.func private @printMemrefF32(tensor<*xf32>)

func.func @show(%t: !any) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = tensor.dim %t, %c0 : !any
  scf.for %i = %c0 to %n step %c1 {
    %x = tensor.extract %t[%i] : !any
    vector.print %x : i32 punctuation <comma>
  }
  vector.print %n : index
  return
}

func.func @show4(%t: !v) {
  %c0 = arith.constant 0 : index
  %zero = arith.constant 0 : i32
  %all = vector.transfer_read %t[%c0], %zero : !v, vector<4xi32>
  vector.print %all : vector<4xi32>
  return
}

func.func @show2x2(%t: tensor<2x2xi32>) {
  %flat = tensor.collapse_shape %t [[0, 1]] : tensor<2x2xi32> into !v
  func.call @show4(%flat) : (!v) -> ()
  return
}

func.func @new_tensors(%t: !v, %two: index) {
  %nine = arith.constant 9 : i32
  %part = tensor.extract_slice %t[0] [%two] [2] : !v to !any
  %padded = tensor.pad %part low[1] high[%two] {
  ^bb0(%i: index):
    // This divides by zero for an element that is not padding.
    %distance = arith.subi %i, %two : index
    %number = arith.index_cast %distance : index to i32
    %ratio = arith.divsi %nine, %number : i32
    tensor.yield %ratio : i32
  } : !any to !any
  // CHECK: -4, 1, 3, 9, 4, 5
  func.call @show(%padded) : (!any) -> ()
  %splat = tensor.splat %nine[%two] : !any
  %joined = tensor.concat dim(0) %splat, %t, %part : (!any, !v, !any) -> !any
  // CHECK-NEXT: 9, 9, 1, 2, 3, 4, 1, 3, 8
  func.call @show(%joined) : (!any) -> ()
  %sparse = arith.constant sparse<[[1], [3]], [5, 6]> : !v
  // CHECK-NEXT: ( 0, 5, 0, 6 )
  func.call @show4(%sparse) : (!v) -> ()
  %blob = arith.constant dense_resource<numbers> : !v
  // CHECK-NEXT: ( 1, 0, 2, 3 )
  func.call @show4(%blob) : (!v) -> ()
  %floats = arith.constant dense<[0.0, 1.0, -2.0, 0.0]> : tensor<4xf32>
  %unsigned = tensor.bitcast %floats : tensor<4xf32> to tensor<4xui32>
  %bits = tensor.bitcast %unsigned : tensor<4xui32> to !v
  // CHECK-NEXT: ( 0, 1065353216, -1073741824, 0 )
  func.call @show4(%bits) : (!v) -> ()
  return
}

func.func @picking(%t: !v) {
  %square = tensor.expand_shape %t [[0, 1]] output_shape [2, 2] : !v into tensor<2x2xi32>
  %columns = arith.constant dense<[[1], [0]]> : tensor<2x1xi8>
  %gathered = tensor.gather %square[%columns] gather_dims([1]) : (tensor<2x2xi32>, tensor<2x1xi8>) -> tensor<2x2xi32>
  // CHECK-NEXT: ( 2, 4, 1, 3 )
  func.call @show2x2(%gathered) : (tensor<2x2xi32>) -> ()
  %scattered = tensor.scatter %gathered into %gathered[%columns] scatter_dims([0]) unique
      : (tensor<2x2xi32>, tensor<2x2xi32>, tensor<2x1xi8>) -> tensor<2x2xi32>
  // CHECK-NEXT: ( 1, 3, 2, 4 )
  func.call @show2x2(%scattered) : (tensor<2x2xi32>) -> ()
  return
}

func.func @doubled(%t: tensor<*xi32>) -> (tensor<*xi32>, tensor<*xi32>) {
  %sum = arith.addi %t, %t : tensor<*xi32>
  return %sum, %t : tensor<*xi32>, tensor<*xi32>
}

func.func @reshapes() {
  %grid = arith.constant dense<[[1, 2, 3], [4, 5, 6]]> : tensor<2x3xi32>
  %right = tensor.extract_slice %grid[0, 1] [2, 2] [1, 1] : tensor<2x3xi32> to tensor<2x2xi32>
  %shape = arith.constant dense<4> : tensor<1xi32>
  %flat = tensor.reshape %right(%shape) : (tensor<2x2xi32>, tensor<1xi32>) -> !v
  // CHECK-NEXT: ( 2, 3, 5, 6 )
  func.call @show4(%flat) : (!v) -> ()
  %unranked = tensor.cast %right : tensor<2x2xi32> to tensor<*xi32>
  %sum, %same = func.call @doubled(%unranked) : (tensor<*xi32>) -> (tensor<*xi32>, tensor<*xi32>)
  %a = tensor.cast %sum : tensor<*xi32> to tensor<2x2xi32>
  %b = tensor.cast %same : tensor<*xi32> to tensor<2x2xi32>
  // CHECK-NEXT: ( 4, 6, 10, 12 )
  func.call @show2x2(%a) : (tensor<2x2xi32>) -> ()
  // CHECK-NEXT: ( 2, 3, 5, 6 )
  func.call @show2x2(%b) : (tensor<2x2xi32>) -> ()
  return
}

func.func @vectors(%t: !v) {
  %c0 = arith.constant 0 : index
  %zeros = arith.constant dense<0> : vector<4xi32>
  %odd = arith.constant dense<[false, true, false, true]> : vector<4xi1>
  %masked = vector.mask %odd { vector.transfer_write %zeros, %t[%c0] : vector<4xi32>, !v } : vector<4xi1> -> !v
  // CHECK-NEXT: ( 1, 0, 3, 0 )
  func.call @show4(%masked) : (!v) -> ()
  %backwards = arith.constant dense<[3, 2, 1, 0]> : vector<4xindex>
  %got = vector.gather %t[%c0] [%backwards], %odd, %zeros : !v, vector<4xindex>, vector<4xi1>, vector<4xi32> into vector<4xi32>
  %put = vector.scatter %t[%c0] [%backwards], %odd, %zeros : !v, vector<4xindex>, vector<4xi1>, vector<4xi32> -> !v
  // CHECK-NEXT: ( 0, 3, 0, 1 )
  vector.print %got : vector<4xi32>
  // CHECK-NEXT: ( 0, 2, 0, 4 )
  func.call @show4(%put) : (!v) -> ()
  return
}

func.func @two_results_from_one_init(%t: !v) {
  %own = arith.addi %t, %t : !v
  %sum, %product = linalg.generic {
      indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>, affine_map<(i) -> (i)>],
      iterator_types = ["parallel"]} ins(%t : !v) outs(%own, %own : !v, !v) {
  ^bb0(%x: i32, %a: i32, %b: i32):
    %s = arith.addi %x, %a : i32
    %p = arith.muli %x, %b : i32
    linalg.yield %s, %p : i32, i32
  } -> (!v, !v)
  // CHECK-NEXT: ( 3, 6, 9, 12 )
  func.call @show4(%sum) : (!v) -> ()
  // A body that reads its own init elsewhere must see the old elements.
  %reversed = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["parallel"]} outs(%product : !v) {
  ^bb0(%unused: i32):
    %i = linalg.index 0 : index
    %mirrored = affine.apply affine_map<(i) -> (3 - i)>(%i)
    %x = tensor.extract %product[%mirrored] : !v
    linalg.yield %x : i32
  } -> !v
  // CHECK-NEXT: ( 32, 18, 8, 2 )
  func.call @show4(%reversed) : (!v) -> ()
  return
}

func.func @loops(%t: !v, %two: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %first = tensor.extract_slice %t[0] [%c1] [1] : !v to !any
  %grown = affine.for %i = 0 to 2 iter_args(%so_far = %first) -> !any {
    %longer = affine.if affine_set<(i) : (i == 0)>(%i) -> !any {
      %twice = tensor.concat dim(0) %so_far, %so_far : (!any, !any) -> !any
      affine.yield %twice : !any
    } else {
      %more = tensor.concat dim(0) %so_far, %t : (!any, !v) -> !any
      affine.yield %more : !any
    }
    affine.yield %longer : !any
  }
  // CHECK-NEXT: 1, 1, 1, 2, 3, 4, 6
  func.call @show(%grown) : (!any) -> ()
  %total = scf.parallel (%i, %j) = (%c0, %c0) to (%two, %two) step (%c1, %c1) init (%t) -> !v {
    scf.reduce(%t : !v) {
    ^bb0(%a: !v, %b: !v):
      %sum = arith.addi %a, %b : !v
      scf.reduce.return %sum : !v
    }
  }
  %chosen = scf.index_switch %two -> !v
  case 2 { scf.yield %total : !v }
  default { scf.yield %t : !v }
  // CHECK-NEXT: ( 5, 10, 15, 20 )
  func.call @show4(%chosen) : (!v) -> ()
  // The second insertion reads what the first one replaces.
  %new, %old = scf.forall (%i) in (4) shared_outs(%a = %total, %b = %t) -> (!v, !v) {
    %mine = tensor.extract_slice %a[%i] [1] [1] : !v to tensor<1xi32>
    %square = arith.muli %mine, %mine : tensor<1xi32>
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %square into %a[%i] [1] [1] : tensor<1xi32> into !v
      tensor.parallel_insert_slice %mine into %b[%i] [1] [1] : tensor<1xi32> into !v
    }
  }
  // CHECK-NEXT: ( 25, 100, 225, 400 )
  func.call @show4(%new) : (!v) -> ()
  // CHECK-NEXT: ( 5, 10, 15, 20 )
  func.call @show4(%old) : (!v) -> ()
  return
}

func.func private @clear_from(%t: !v, %i: index) -> !v {
  %number = arith.index_cast %i : index to i32
  cf.switch %number : i32, [default: ^clear, 4: ^done(%t : !v)]
^clear:
  %zero = arith.constant 0 : i32
  %c1 = arith.constant 1 : index
  %next = arith.addi %i, %c1 : index
  %u = tensor.insert %zero into %t[%i] : !v
  %rest = func.call @clear_from(%u, %next) : (!v, index) -> !v
  cf.br ^done(%rest : !v)
^done(%result: !v):
  return %result : !v
}

func.func private @apply(%f: (!v, index) -> !v, %t: !v, %i: index) -> !v {
  %r = func.call_indirect %f(%t, %i) : (!v, index) -> !v
  return %r : !v
}

func.func @calls(%t: !v, %two: index) {
  %f = func.constant @clear_from : (!v, index) -> !v
  %r = func.call @apply(%f, %t, %two) : ((!v, index) -> !v, !v, index) -> !v
  // CHECK-NEXT: ( 1, 2, 0, 0 )
  func.call @show4(%r) : (!v) -> ()
  return
}

func.func @seams(%t: !v) {
  %c0 = arith.constant 0 : index
  %nine = arith.constant 9 : i32
  %m = bufferization.to_buffer %t : !v to memref<4xi32>
  %before = bufferization.to_tensor %m : memref<4xi32> to !v
  memref.store %nine, %m[%c0] : memref<4xi32>
  %clone = bufferization.clone %m : memref<4xi32> to memref<4xi32>
  memref.dealloc %m : memref<4xi32>
  %after = bufferization.to_tensor %clone restrict : memref<4xi32> to !v
  // CHECK-NEXT: ( 9, 2, 3, 4 )
  func.call @show4(%after) : (!v) -> ()
  %own = bufferization.alloc_tensor() : !v
  %moved = bufferization.materialize_in_destination %before in %own : (!v, !v) -> !v
  // CHECK-NEXT: ( 1, 2, 3, 4 )
  func.call @show4(%moved) : (!v) -> ()
  bufferization.dealloc_tensor %moved : !v
  %yes = arith.constant true
  %spared = bufferization.dealloc (%clone : memref<4xi32>) if (%yes) retain (%clone : memref<4xi32>)
  // CHECK-NEXT: 1
  vector.print %spared : i1
  bufferization.dealloc (%clone, %clone : memref<4xi32>, memref<4xi32>) if (%spared, %yes)
  return
}

func.func @main() {
  %t = arith.constant dense<[1, 2, 3, 4]> : !v
  %two = arith.constant 2 : index
  func.call @new_tensors(%t, %two) : (!v, index) -> ()
  func.call @picking(%t) : (!v) -> ()
  func.call @reshapes() : () -> ()
  func.call @vectors(%t) : (!v) -> ()
  func.call @two_results_from_one_init(%t) : (!v) -> ()
  func.call @loops(%t, %two) : (!v, index) -> ()
  func.call @calls(%t, %two) : (!v, index) -> ()
  func.call @seams(%t) : (!v) -> ()
  %floats = arith.constant dense<[1.5, 2.5]> : tensor<2xf32>
  %unranked = tensor.cast %floats : tensor<2xf32> to tensor<*xf32>
  // CHECK: [1.5, 2.5]
  func.call @printMemrefF32(%unranked) : (tensor<*xf32>) -> ()
  return
}

{-# dialect_resources: { builtin: { numbers: "0x0400000001000000000000000200000003000000" } } #-}
