// Each op prints as it is written here, directly and by way of the generic form.
// RUN: pyopt %s -o %t.custom
// RUN: pyopt %s -mlir-print-op-generic -o %t.generic
// RUN: FileCheck %s --input-file=%t.generic
// RUN: pyopt %t.generic | diff - %t.custom
// RUN: grep -v "^//" %s | diff -b - %t.custom
//
// CHECK: "llvm.add"(%{{.*}}) <{overflowFlags = 3 : i32}>
// CHECK: "llvm.fcmp"(%{{.*}}) <{fastmathFlags = #llvm.fastmath<none>, predicate = 15 : i64}>
// CHECK: <{elem_type = !llvm.array<4 x f32>, noWrapFlags = 7 : i32, rawConstantIndices = array<i32: -2147483648, 1>}>
// CHECK: <{alignment = 4 : i64, bin_op = 3 : i64, ordering = 6 : i64, volatile_}>
// CHECK: case_operand_segments = array<i32: 1, 0>, case_values = dense<[1, -2]> : vector<2xi32>
module {
  llvm.mlir.global private constant @s("hi\00") {addr_space = 0 : i32}
  llvm.mlir.global internal thread_local unnamed_addr @g(dense<1.000000e+00> : tensor<2x3xf32>) {addr_space = 0 : i32, alignment = 64 : i64, dso_local, section = "x"} : !llvm.array<2 x array<3 x f32>>
  llvm.mlir.global external @e() {addr_space = 0 : i32} : i32
  llvm.mlir.global external hidden @r() {addr_space = 0 : i32} : !llvm.struct<(ptr, i64)> {
    %0 = llvm.mlir.undef : !llvm.struct<(ptr, i64)>
    llvm.return %0 : !llvm.struct<(ptr, i64)>
  }
  llvm.mlir.global_ctors ctors = [@c], priorities = [0 : i32], data = [#llvm.zero]
  llvm.func @printf(!llvm.ptr, ...) -> i32
  llvm.func internal fastcc @c() attributes {llvm.emit_c_interface, no_inline, passthrough = ["a"], sym_visibility = "private"} {
    llvm.return
  }
  llvm.func @t(!llvm.struct<"n", (i32, ptr<1>)>, !llvm.struct<packed (i8, vector<4xf32>)>, !llvm.struct<"o", opaque>, !llvm.ptr {llvm.noalias}) -> (i8 {llvm.signext})
  llvm.func @f(%arg0: i32 {llvm.noundef}, %arg1: f32, %arg2: !llvm.ptr, %arg3: vector<4xf32>, %arg4: vector<4xi1>, %arg5: i1, %arg6: vector<[4]xf32>, %arg7: vector<4x!llvm.ptr>, %arg8: i64) -> i32 {
    %0 = llvm.add %arg0, %arg0 overflow<nsw, nuw> : i32
    %1 = llvm.sdiv exact %arg0, %arg0 : i32
    %2 = llvm.or disjoint %arg0, %arg0 : i32
    %3 = llvm.fadd %arg1, %arg1 {fastmathFlags = #llvm.fastmath<nnan, contract>} : f32
    %4 = llvm.fneg %arg1 : f32
    %5 = llvm.icmp "slt" %arg0, %arg0 : i32
    %6 = llvm.fcmp "_true" %arg1, %arg1 : f32
    %7 = llvm.trunc %arg0 overflow<nsw> : i32 to i8
    %8 = llvm.zext nneg %arg0 : i32 to i64
    %9 = llvm.alloca %arg0 x f32 {alignment = 16 : i64} : (i32) -> !llvm.ptr
    %10 = llvm.getelementptr inbounds|nuw %arg2[%arg0, 1] : (!llvm.ptr, i32) -> !llvm.ptr, !llvm.array<4 x f32>
    %11 = llvm.getelementptr nusw|nuw %arg2[-1] : (!llvm.ptr) -> !llvm.ptr, f32
    %12 = llvm.getelementptr inbounds %arg2[%arg0] {x} : (!llvm.ptr, i32) -> !llvm.ptr, f32
    %13 = llvm.getelementptr %arg2[%arg0] : (!llvm.ptr, i32) -> !llvm.ptr, !llvm.ptr
    %14 = llvm.load volatile %arg2 atomic syncscope("x") acquire invariant {alignment = 4 : i64, nontemporal} : !llvm.ptr -> f32
    %15 = llvm.load %arg2 : !llvm.ptr -> f32
    llvm.store volatile %arg1, %arg2 atomic release {alignment = 4 : i64} : f32, !llvm.ptr
    %16 = llvm.atomicrmw volatile _and %arg2, %arg0 acq_rel {alignment = 4 : i64} : !llvm.ptr, i32
    %17 = llvm.cmpxchg weak %arg2, %arg0, %arg0 acq_rel monotonic : !llvm.ptr, i32
    llvm.fence syncscope("a") seq_cst
    %18 = llvm.extractvalue %17[0] : !llvm.struct<(i32, i1)>
    %19 = llvm.insertvalue %arg0, %17[0] : !llvm.struct<(i32, i1)>
    %20 = llvm.extractelement %arg3[%arg0 : i32] : vector<4xf32>
    %21 = llvm.insertelement %arg1, %arg3[%arg0 : i32] : vector<4xf32>
    %22 = llvm.shufflevector %arg3, %arg3 [0, -1, 5] : vector<4xf32>
    %23 = llvm.select %arg5, %arg0, %arg0 : i1, i32
    %24 = llvm.freeze %arg0 : i32
    %25 = llvm.mlir.constant(1 : index) : i64
    %26 = llvm.mlir.addressof @s : !llvm.ptr
    %27 = llvm.mlir.zero : !llvm.ptr
    %28 = llvm.mlir.poison : i32
    %29 = llvm.call @printf(%arg2, %arg0) vararg(!llvm.func<i32 (ptr, ...)>) : (!llvm.ptr, i32) -> i32
    %30 = llvm.call %arg2(%arg0) : !llvm.ptr, (i32 {llvm.noundef}) -> i32
    llvm.call fastcc tail @c() : () -> ()
    %31 = llvm.call_intrinsic "llvm.foo"(%arg0) : (i32) -> i32
    %32 = llvm.intr.sqrt(%arg1) : (f32) -> f32
    %33 = llvm.intr.powi(%arg1, %arg0) : (f32, i32) -> f32
    %34 = llvm.intr.smax(%arg0, %arg0) : (i32, i32) -> i32
    %35 = "llvm.intr.ctlz"(%arg0) <{is_zero_poison = false}> : (i32) -> i32
    %36 = "llvm.intr.abs"(%arg0) <{is_int_min_poison = false}> : (i32) -> i32
    %37 = "llvm.intr.sadd.with.overflow"(%arg0, %arg0) : (i32, i32) -> !llvm.struct<(i32, i1)>
    %38 = "llvm.intr.vector.reduce.fadd"(%arg1, %arg3) <{fastmathFlags = #llvm.fastmath<none>}> : (f32, vector<4xf32>) -> f32
    %39 = llvm.intr.vector.reduce.fmax(%arg3) : (vector<4xf32>) -> f32
    %40 = "llvm.intr.vector.reduce.or"(%arg4) : (vector<4xi1>) -> i1
    %41 = llvm.intr.masked.load %arg2, %arg4, %arg3 {alignment = 4 : i32} : (!llvm.ptr, vector<4xi1>, vector<4xf32>) -> vector<4xf32>
    llvm.intr.masked.store %arg3, %arg2, %arg4 {alignment = 4 : i32} : vector<4xf32>, vector<4xi1> into !llvm.ptr
    %42 = llvm.intr.masked.gather %arg7, %arg4, %arg3 {alignment = 4 : i32} : (vector<4x!llvm.ptr>, vector<4xi1>, vector<4xf32>) -> vector<4xf32>
    llvm.intr.masked.scatter %arg3, %arg7, %arg4 {alignment = 4 : i32} : vector<4xf32>, vector<4xi1> into vector<4x!llvm.ptr>
    %43 = "llvm.intr.masked.expandload"(%arg2, %arg4, %arg3) : (!llvm.ptr, vector<4xi1>, vector<4xf32>) -> vector<4xf32>
    "llvm.intr.masked.compressstore"(%arg3, %arg2, %arg4) : (vector<4xf32>, !llvm.ptr, vector<4xi1>) -> ()
    %44 = llvm.intr.matrix.multiply %arg3, %arg3 {lhs_columns = 2 : i32, lhs_rows = 2 : i32, rhs_columns = 2 : i32} : (vector<4xf32>, vector<4xf32>) -> vector<4xf32>
    %45 = llvm.intr.matrix.transpose %arg3 {columns = 2 : i32, rows = 2 : i32} : vector<4xf32> into vector<4xf32>
    %46 = "llvm.intr.vscale"() : () -> i64
    %47 = llvm.intr.stepvector : vector<[4]xi32>
    %48 = llvm.intr.vector.insert %arg3, %arg6[0] : vector<4xf32> into vector<[4]xf32>
    %49 = llvm.intr.vector.extract %arg6[0] : vector<4xf32> from vector<[4]xf32>
    %50 = "llvm.intr.vector.interleave2"(%arg3, %arg3) : (vector<4xf32>, vector<4xf32>) -> vector<8xf32>
    %51 = "llvm.intr.vector.deinterleave2"(%arg3) : (vector<4xf32>) -> !llvm.struct<(vector<2xf32>, vector<2xf32>)>
    "llvm.intr.prefetch"(%arg2) <{cache = 1 : i32, hint = 3 : i32, rw = 0 : i32}> : (!llvm.ptr) -> ()
    llvm.intr.assume %arg5 : i1
    llvm.intr.assume %arg5 ["align"(%arg2, %arg8 : !llvm.ptr, i64)] : i1
    "llvm.intr.memcpy"(%arg2, %arg2, %arg8) <{isVolatile = false}> : (!llvm.ptr, !llvm.ptr, i64) -> ()
    "llvm.intr.memset"(%arg2, %7, %arg8) <{isVolatile = false}> : (!llvm.ptr, i8, i64) -> ()
    %52 = llvm.intr.stacksave : !llvm.ptr
    llvm.intr.stackrestore %52 : !llvm.ptr
    %53 = llvm.intr.get.active.lane.mask %arg8, %arg8 : i64, i64 to vector<4xi1>
    %54 = "llvm.intr.is.fpclass"(%arg1) <{bit = 3 : i32}> : (f32) -> i1
    %55 = llvm.intr.sincos(%arg1) : (f32) -> !llvm.struct<(f32, f32)>
    %56 = llvm.intr.lround(%arg1) : (f32) -> i64
    %57 = llvm.intr.ctpop(%arg0) : (i32) -> i32
    %58 = llvm.intr.fshl(%arg0, %arg0, %arg0) : (i32, i32, i32) -> i32
    %59 = llvm.intr.sadd.sat(%arg0, %arg0) : (i32, i32) -> i32
    %60 = llvm.intr.expect %arg5, %arg5 : i1
    %61 = llvm.intr.experimental.constrained.fptrunc %arg1 towardzero ignore : f32 to f16
    %62 = llvm.inline_asm has_side_effects "nop", "=r,r" %arg0 : (i32) -> i32
    %63 = llvm.intr.ldexp(%arg1, %arg0) : (f32, i32) -> f32
    %64 = llvm.intr.scmp(%arg0, %arg0) : (i32, i32) -> i32
    %65 = llvm.intr.frexp(%arg1) : (f32) -> !llvm.struct<(f32, i32)>
    llvm.intr.lifetime.start %9 : !llvm.ptr
    llvm.intr.trap
    llvm.intr.debugtrap
    llvm.cond_br %arg5 weights([1, 2]), ^bb1(%arg0 : i32), ^bb2
  ^bb1(%66: i32):  // 3 preds: ^bb0, ^bb1, ^bb2
    llvm.switch %arg0 : i32, ^bb2 [
      1: ^bb1(%arg0 : i32),
      -2: ^bb3
    ]
  ^bb2:  // 2 preds: ^bb0, ^bb1
    llvm.br ^bb1(%arg0 : i32)
  ^bb3:  // pred: ^bb1
    llvm.switch %arg0 : i32, ^bb4 [
    ]
  ^bb4:  // pred: ^bb3
    llvm.unreachable
  }
}

