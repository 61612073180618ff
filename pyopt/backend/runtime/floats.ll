; The helpers that LLVM's code generator calls where a CPU has no instruction. All round to nearest, ties to even.

; Drops the low `dropped` bits, rounding.
define internal i64 @pyopt.round_off(i64 %bits, i64 %dropped) alwaysinline {
  %kept = lshr i64 %bits, %dropped
  %odd = and i64 %kept, 1
  %unit = shl i64 1, %dropped
  %midpoint = lshr i64 %unit, 1
  %below_midpoint = sub i64 %midpoint, 1
  %nudge = add i64 %below_midpoint, %odd
  %nudged = add i64 %bits, %nudge
  %rounded = lshr i64 %nudged, %dropped
  ret i64 %rounded
}

; The bits of `value` as a 16-bit float with `fraction` stored bits of significand and the given exponent bias.
define internal i16 @pyopt.narrow_float(double %value, i64 %fraction, i64 %bias) alwaysinline {
  %bits = bitcast double %value to i64
  %high = lshr i64 %bits, 48
  %sign = and i64 %high, 32768
  %magnitude = and i64 %bits, 9223372036854775807
  %dropped = sub i64 52, %fraction

  ; A normal number keeps its layout, and a carry out of the significand raises the exponent.
  %rebias = sub i64 1023, %bias
  %shifted_rebias = shl i64 %rebias, 52
  %rebiased = sub i64 %magnitude, %shifted_rebias
  %unbounded = call i64 @pyopt.round_off(i64 %rebiased, i64 %dropped)
  %exponent_mask = shl i64 -1, %fraction
  %infinity = and i64 %exponent_mask, 32767
  %normal = call i64 @llvm.umin.i64(i64 %unbounded, i64 %infinity)

  ; A subnormal one gets its leading bit back and loses more of the others.
  %exponent = lshr i64 %magnitude, 52
  %stored = and i64 %magnitude, 4503599627370495
  %significand = or i64 %stored, 4503599627370496
  %shortfall = sub i64 %rebias, %exponent
  %extra = add i64 %shortfall, 1
  %all_dropped = add i64 %dropped, %extra
  %shift = call i64 @llvm.umin.i64(i64 %all_dropped, i64 63)
  %subnormal = call i64 @pyopt.round_off(i64 %significand, i64 %shift)

  %quiet_place = sub i64 %fraction, 1
  %quiet = shl i64 1, %quiet_place
  %payload = lshr i64 %stored, %dropped
  %quiet_payload = or i64 %payload, %quiet
  %nan = or i64 %infinity, %quiet_payload

  %is_subnormal = icmp sge i64 %shortfall, 0
  %is_nan = fcmp uno double %value, 0.0
  %number = select i1 %is_subnormal, i64 %subnormal, i64 %normal
  %unsigned = select i1 %is_nan, i64 %nan, i64 %number
  %signed = or i64 %unsigned, %sign
  %result = trunc i64 %signed to i16
  ret i16 %result
}

define internal half @__truncdfhf2(double %value) {
  %bits = call i16 @pyopt.narrow_float(double %value, i64 10, i64 15)
  %result = bitcast i16 %bits to half
  ret half %result
}

define internal half @__truncsfhf2(float %value) {
  %wide = fpext float %value to double
  %bits = call i16 @pyopt.narrow_float(double %wide, i64 10, i64 15)
  %result = bitcast i16 %bits to half
  ret half %result
}

define internal bfloat @__truncdfbf2(double %value) {
  %bits = call i16 @pyopt.narrow_float(double %value, i64 7, i64 127)
  %result = bitcast i16 %bits to bfloat
  ret bfloat %result
}

; A bfloat is the high half of a float.
define internal bfloat @__truncsfbf2(float %value) {
  %bits = bitcast float %value to i32
  %wide = zext i32 %bits to i64
  %rounded = call i64 @pyopt.round_off(i64 %wide, i64 16)
  %high = lshr i64 %wide, 16
  %nan = or i64 %high, 64
  %is_nan = fcmp uno float %value, 0.0
  %chosen = select i1 %is_nan, i64 %nan, i64 %rounded
  %narrow = trunc i64 %chosen to i16
  %result = bitcast i16 %narrow to bfloat
  ret bfloat %result
}

; Moves the fields to their places in a float. Multiplying by 2^112 then corrects the bias, even of a subnormal.
define internal float @__extendhfsf2(half %value) {
  %narrow = bitcast half %value to i16
  %bits = zext i16 %narrow to i32
  %magnitude = and i32 %bits, 32767
  %moved = shl i32 %magnitude, 13
  %tiny = bitcast i32 %moved to float
  %scaled = fmul float %tiny, 0x46F0000000000000
  %finite = bitcast float %scaled to i32
  %special = or i32 %moved, 2139095040
  %is_finite = icmp ult i32 %magnitude, 31744
  %unsigned = select i1 %is_finite, i32 %finite, i32 %special
  %sign_bit = and i32 %bits, 32768
  %sign = shl i32 %sign_bit, 16
  %signed = or i32 %unsigned, %sign
  %result = bitcast i32 %signed to float
  ret float %result
}

define internal double @__extendhfdf2(half %value) {
  %single = call float @__extendhfsf2(half %value)
  %result = fpext float %single to double
  ret double %result
}

; base^exponent by repeated squaring.
define internal double @__powidf2(double %base, i32 signext %exponent) {
entry:
  %magnitude = call i32 @llvm.abs.i32(i32 %exponent, i1 false)
  br label %step
step:
  %left = phi i32 [ %magnitude, %entry ], [ %halved, %step ]
  %square = phi double [ %base, %entry ], [ %next_square, %step ]
  %product = phi double [ 1.0, %entry ], [ %next_product, %step ]
  %odd = trunc i32 %left to i1
  %multiplied = fmul double %product, %square
  %next_product = select i1 %odd, double %multiplied, double %product
  %next_square = fmul double %square, %square
  %halved = lshr i32 %left, 1
  %finished = icmp eq i32 %halved, 0
  br i1 %finished, label %done, label %step
done:
  %reciprocal = fdiv double 1.0, %next_product
  %negative = icmp slt i32 %exponent, 0
  %result = select i1 %negative, double %reciprocal, double %next_product
  ret double %result
}

define internal float @__powisf2(float %base, i32 signext %exponent) {
  %wide = fpext float %base to double
  %power = call double @__powidf2(double %wide, i32 signext %exponent)
  %result = fptrunc double %power to float
  ret float %result
}
