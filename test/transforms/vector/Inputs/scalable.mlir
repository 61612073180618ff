#matmul = {
  indexing_maps = [affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> (k, n)>, affine_map<(m, n, k) -> (m, n)>],
  iterator_types = ["parallel", "parallel", "reduction"]
}

memref.global "private" constant @table : memref<2x3xi32> = dense<[[1, 2, 3], [4, 5, 6]]>

func.func private @product(%b: vector<2x[2]xi32>) -> vector<2x[2]xi32> {
  %a = arith.constant dense<[[1, 1], [10, 0]]> : vector<2x2xi32>
  %c = arith.constant dense<100> : vector<2x[2]xi32>
  %r = vector.contract #matmul %a, %b, %c : vector<2x2xi32>, vector<2x[2]xi32> into vector<2x[2]xi32>
  return %r : vector<2x[2]xi32>
}

func.func @main() -> i32 {
  %c0 = arith.constant 0 : index
  %zero = arith.constant 0 : i32
  %table = memref.get_global @table : memref<2x3xi32>
  %b = vector.transfer_read %table[%c0, %c0], %zero : memref<2x3xi32>, vector<2x[2]xi32>
  %r = call @product(%b) : (vector<2x[2]xi32>) -> vector<2x[2]xi32>
  vector.print %r : vector<2x[2]xi32>

  %flat = vector.shape_cast %b : vector<2x[2]xi32> to vector<[4]xi32>
  %second = vector.scalable.extract %flat[2] : vector<[2]xi32> from vector<[4]xi32>
  vector.print %second : vector<[2]xi32>

  %column = vector.transfer_read %table[%c0, %c0], %zero {permutation_map = affine_map<(i, j) -> (i)>}
    : memref<2x3xi32>, vector<[2]xi32>
  %mixed = vector.interleave %column, %second : vector<[2]xi32> -> vector<[4]xi32>
  vector.print %mixed : vector<[4]xi32>

  %start = arith.constant dense<100> : vector<i32>
  %running, %last = vector.scan <add>, %mixed, %start {inclusive = false, reduction_dim = 0} : vector<[4]xi32>, vector<i32>
  vector.print %running : vector<[4]xi32>

  %steps = vector.step : vector<[4]xindex>
  %all = vector.constant_mask [4] : vector<[4]xi1>
  %sum = vector.mask %all { vector.reduction <add>, %steps : vector<[4]xindex> into index } : vector<[4]xi1> -> index
  vector.print %sum : index
  return %zero : i32
}
