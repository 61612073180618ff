// RUN: pyopt %s --interpret | FileCheck %s

// With no lane on, the index does not matter.
// CHECK: ( 7, 7 )
func.func @main() {
  %m = memref.alloca() : memref<2xi32>
  %anywhere = ub.poison : index
  %none = arith.constant dense<false> : vector<2xi1>
  %sevens = arith.constant dense<7> : vector<2xi32>
  vector.maskedstore %m[%anywhere], %none, %sevens : memref<2xi32>, vector<2xi1>, vector<2xi32>
  %v = vector.maskedload %m[%anywhere], %none, %sevens : memref<2xi32>, vector<2xi1>, vector<2xi32> into vector<2xi32>
  vector.print %v : vector<2xi32>
  return
}
