// RUN: pyopt %s -O0 --run | FileCheck %s
// RUN: pyopt %s -O3 --threads=5 --run | FileCheck %s
// RUN: pyopt %s -convert-scf-to-cf -convert-openmp-to-llvm -O1 --run | FileCheck %s
// RUN: pyopt %s --interpret | FileCheck %s

omp.declare_reduction @sum : i32 init {
^bb0(%old: i32):
  %zero = arith.constant 0 : i32
  omp.yield(%zero : i32)
} combiner {
^bb0(%a: i32, %b: i32):
  %c = arith.addi %a, %b : i32
  omp.yield(%c : i32)
}

func.func private @add(%total: !llvm.ptr, %x: i32) {
  %old = llvm.load %total : !llvm.ptr -> i32
  %new = arith.addi %old, %x : i32
  llvm.store %new, %total : i32, !llvm.ptr
  return
}

func.func private @show_and_clear(%total: !llvm.ptr) {
  %x = llvm.load %total : !llvm.ptr -> i32
  vector.print %x : i32
  %zero = arith.constant 0 : i32
  llvm.store %zero, %total : i32, !llvm.ptr
  return
}

// Each member of the team adds 1.
func.func private @count_members(%total: !llvm.ptr, %is_parallel: i1, %size: index) {
  %one = arith.constant 1 : i32
  omp.parallel if(%is_parallel) num_threads(%size : index) reduction(@sum %total -> %own : !llvm.ptr) {
    func.call @add(%own, %one) : (!llvm.ptr, i32) -> ()
    omp.terminator
  }
  call @show_and_clear(%total) : (!llvm.ptr) -> ()
  return
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %c9 = arith.constant 9 : index
  %c10 = arith.constant 10 : index
  %one = arith.constant 1 : i32
  %hundred = arith.constant 100 : i32
  %total = llvm.alloca %one x i32 : (i32) -> !llvm.ptr
  llvm.store %hundred, %total : i32, !llvm.ptr

  // CHECK: 103
  // CHECK-NEXT: 1
  %true = arith.constant true
  %false = arith.constant false
  call @count_members(%total, %true, %c3) : (!llvm.ptr, i1, index) -> ()
  call @count_members(%total, %false, %c3) : (!llvm.ptr, i1, index) -> ()

  // i is 127, 42, -43 and -128, and the distance of its bounds does not fit an i8. j, which is not collapsed, is 1 and 2.
  // CHECK-NEXT: -6
  %top = arith.constant 127 : i8
  %bottom = arith.constant -128 : i8
  %down = arith.constant -85 : i8
  %first = arith.constant 1 : i8
  %second = arith.constant 2 : i8
  omp.parallel num_threads(%c3 : index) {
    omp.wsloop reduction(@sum %total -> %own : !llvm.ptr) {
      omp.loop_nest (%i, %j) : i8 = (%top, %first) to (%bottom, %second) inclusive step (%down, %first) {
        %x = arith.extsi %i : i8 to i32
        %y = arith.extsi %j : i8 to i32
        %product = arith.muli %x, %y : i32
        func.call @add(%own, %product) : (!llvm.ptr, i32) -> ()
        omp.yield
      }
    }
    omp.terminator
  }
  call @show_and_clear(%total) : (!llvm.ptr) -> ()

  // The second loop reads what other threads wrote in the first. Each thread has its own scratch cell.
  // CHECK-NEXT: 120
  %numbers = memref.alloc() : memref<10xi32>
  omp.parallel {
    %last = arith.subi %c10, %c1 : index
    omp.wsloop {
      omp.loop_nest (%i) : index = (%c0) to (%c10) step (%c1) {
        %x = arith.index_cast %i : index to i32
        memref.store %x, %numbers[%i] : memref<10xi32>
        omp.yield
      }
    }
    %scratch = memref.alloca() : memref<i32>
    omp.wsloop reduction(@sum %total -> %own : !llvm.ptr) {
      omp.loop_nest (%i) : index = (%c0) to (%last) inclusive step (%c1) {
        %opposite = arith.subi %c9, %i : index
        %x = memref.load %numbers[%opposite] : memref<10xi32>
        memref.store %x, %scratch[] : memref<i32>
        scf.for %times = %c0 to %i step %c1 {
          %y = memref.load %scratch[] : memref<i32>
          func.call @add(%own, %y) : (!llvm.ptr, i32) -> ()
        }
        omp.yield
      }
    }
    omp.terminator
  }
  memref.dealloc %numbers : memref<10xi32>
  call @show_and_clear(%total) : (!llvm.ptr) -> ()
  return
}
