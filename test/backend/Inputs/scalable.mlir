// Prints vscale, and the sum of the squares of 0 to 36, which is taken a scalable vector at a time.
func.func @entry() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %n = arith.constant 37 : index
  %numbers = memref.alloca() : memref<37xf32>
  scf.for %i = %c0 to %n step %c1 {
    %integer = arith.index_cast %i : index to i32
    %float = arith.sitofp %integer : i32 to f32
    memref.store %float, %numbers[%i] : memref<37xf32>
  }
  %vscale = vector.vscale
  vector.print %vscale : index
  %step = arith.muli %vscale, %c4 : index
  %zeros = arith.constant dense<0.0> : vector<[4]xf32>
  %sums = scf.for %i = %c0 to %n step %step iter_args(%sum = %zeros) -> vector<[4]xf32> {
    %left = arith.subi %n, %i : index
    %mask = vector.create_mask %left : vector<[4]xi1>
    %x = vector.maskedload %numbers[%i], %mask, %zeros : memref<37xf32>, vector<[4]xi1>, vector<[4]xf32> into vector<[4]xf32>
    %next = vector.fma %x, %x, %sum : vector<[4]xf32>
    scf.yield %next : vector<[4]xf32>
  }
  %total = vector.reduction <add>, %sums : vector<[4]xf32> into f32
  vector.print %total : f32
  %brain = arith.truncf %total : f32 to bf16
  vector.print %brain : bf16
  return
}
