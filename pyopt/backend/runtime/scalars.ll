; Printing of scalars, clocks and allocation, under the names of MLIR's runner library.

@pyopt.format.signed = private constant [5 x i8] c"%lld\00"
@pyopt.format.unsigned = private constant [5 x i8] c"%llu\00"
@pyopt.format.float = private constant [3 x i8] c"%g\00"
@pyopt.format.string = private constant [3 x i8] c"%s\00"
@pyopt.format.flops = private constant [11 x i8] c"%f GFLOPS\0A\00"
@pyopt.text.open = private constant [3 x i8] c"( \00"
@pyopt.text.close = private constant [3 x i8] c" )\00"
@pyopt.text.comma = private constant [3 x i8] c", \00"

define void @printI64(i64 %value) {
  call i32 (ptr, ...) @printf(ptr @pyopt.format.signed, i64 %value)
  ret void
}

define void @printU64(i64 %value) {
  call i32 (ptr, ...) @printf(ptr @pyopt.format.unsigned, i64 %value)
  ret void
}

define void @printF64(double %value) {
  call i32 (ptr, ...) @printf(ptr @pyopt.format.float, double %value)
  ret void
}

define void @printF32(float %value) {
  %wide = fpext float %value to double
  call i32 (ptr, ...) @printf(ptr @pyopt.format.float, double %wide)
  ret void
}

; The 16-bit floats are passed as their bits.
define void @printF16(i16 %bits) {
  %value = bitcast i16 %bits to half
  %wide = fpext half %value to double
  call i32 (ptr, ...) @printf(ptr @pyopt.format.float, double %wide)
  ret void
}

define void @printBF16(i16 %bits) {
  %value = bitcast i16 %bits to bfloat
  %wide = fpext bfloat %value to double
  call i32 (ptr, ...) @printf(ptr @pyopt.format.float, double %wide)
  ret void
}

define void @printString(ptr %text) {
  call i32 (ptr, ...) @printf(ptr @pyopt.format.string, ptr %text)
  ret void
}

define void @printOpen() {
  call i32 (ptr, ...) @printf(ptr @pyopt.text.open)
  ret void
}

define void @printClose() {
  call i32 (ptr, ...) @printf(ptr @pyopt.text.close)
  ret void
}

define void @printComma() {
  call i32 (ptr, ...) @printf(ptr @pyopt.text.comma)
  ret void
}

define void @printNewline() {
  call i32 @putchar(i32 10)
  ret void
}

define void @printFlops(double %flops) {
  %giga = fdiv double %flops, 1.0e9
  call i32 (i32, ptr, ...) @dprintf(i32 2, ptr @pyopt.format.flops, double %giga)
  ret void
}

define internal i64 @pyopt.nanoseconds() {
  %time = alloca { i64, i64 }
  call i32 @clock_gettime(i32 0, ptr %time)
  %now = load { i64, i64 }, ptr %time
  %seconds = extractvalue { i64, i64 } %now, 0
  %fraction = extractvalue { i64, i64 } %now, 1
  %whole = mul i64 %seconds, 1000000000
  %total = add i64 %whole, %fraction
  ret i64 %total
}

define double @rtclock() {
  %nanoseconds = call i64 @pyopt.nanoseconds()
  %real = sitofp i64 %nanoseconds to double
  %seconds = fdiv double %real, 1.0e9
  ret double %seconds
}

define i64 @nanoTime() {
  %nanoseconds = call i64 @pyopt.nanoseconds()
  ret i64 %nanoseconds
}

define i64 @_mlir_ciface_nanoTime() {
  %nanoseconds = call i64 @pyopt.nanoseconds()
  ret i64 %nanoseconds
}

define ptr @mlirAlloc(i64 %size) {
  %memory = call ptr @malloc(i64 %size)
  ret ptr %memory
}

define ptr @mlirAlignedAlloc(i64 %alignment, i64 %size) {
  %memory = call ptr @aligned_alloc(i64 %alignment, i64 %size)
  ret ptr %memory
}

define void @mlirFree(ptr %memory) {
  call void @free(ptr %memory)
  ret void
}

define void @mlirAlignedFree(ptr %memory) {
  call void @free(ptr %memory)
  ret void
}
