// Each loop would take gigabytes of stack if its iterations did not give their memory back.
// RUN: pyopt %s -O0 --run | FileCheck %s --match-full-lines

func.func private @erased(%m: memref<?xindex>) -> memref<*xindex> {
  %0 = memref.cast %m : memref<?xindex> to memref<*xindex>
  return %0 : memref<*xindex>
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %size = arith.constant 1000 : index
  %count = arith.constant 1000000 : index

  // CHECK: 1001000000
  %total = scf.for %i = %c0 to %count step %c1 iter_args(%sum = %c0) -> index {
    %fixed = memref.alloca() : memref<1000xindex>
    %varying = memref.alloca(%size) : memref<?xindex>
    %unranked = func.call @erased(%varying) : (memref<?xindex>) -> memref<*xindex>
    %length = memref.dim %unranked, %c0 : memref<*xindex>
    memref.store %c1, %fixed[%c0] : memref<1000xindex>
    %one = memref.load %fixed[%c0] : memref<1000xindex>
    %both = arith.addi %length, %one : index
    %next = arith.addi %sum, %both : index
    scf.yield %next : index
  }
  vector.print %total : index

  cf.br ^scoped(%c0 : index)
^scoped(%n: index):
  %n_next = memref.alloca_scope -> index {
    %varying = memref.alloca(%size) : memref<?xindex>
    scf.for %j = %c0 to %c1 step %c1 {
      memref.store %c1, %varying[%j] : memref<?xindex>
    }
    %one = memref.load %varying[%c0] : memref<?xindex>
    %next = arith.addi %n, %one : index
    memref.alloca_scope.return %next : index
  }
  %more = arith.cmpi ult, %n_next, %count : index
  cf.cond_br %more, ^scoped(%n_next : index), ^carried

  // Memory that a later iteration still reads is not shared between iterations.
^carried:
  %first = memref.alloca() : memref<index>
  memref.store %c0, %first[] : memref<index>
  cf.br ^again(%first, %c1 : memref<index>, index)
^again(%previous: memref<index>, %k: index):
  %current = memref.alloca() : memref<index>
  memref.store %k, %current[] : memref<index>
  %before = memref.load %previous[] : memref<index>
  // CHECK-NEXT: 0
  // CHECK-NEXT: 1
  vector.print %before : index
  %k_next = arith.addi %k, %c1 : index
  %once_more = arith.cmpi eq, %k, %c1 : index
  cf.cond_br %once_more, ^again(%current, %k_next : memref<index>, index), ^done
^done:
  return
}
