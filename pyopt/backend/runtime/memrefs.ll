; Printing, comparing and copying of memrefs of any rank.
;
; A descriptor is { ptr allocated, ptr aligned, i64 offset, i64 sizes[rank], i64 strides[rank] }, and an unranked
; memref is { i64 rank, ptr descriptor }. An "axis" points at one size, so its stride is `rank` words further on.

@pyopt.format.head = private constant [60 x i8] c"%sMemref base@ = 0x%llx rank = %lld offset = %lld sizes = [\00"
@pyopt.format.item = private constant [7 x i8] c"%s%lld\00"
@pyopt.format.indent = private constant [8 x i8] c", %s%*s\00"
@pyopt.format.complex = private constant [8 x i8] c"(%g,%g)\00"
@pyopt.format.character = private constant [3 x i8] c"%c\00"
@pyopt.text.unranked = private constant [10 x i8] c"Unranked \00"
@pyopt.text.strides = private constant [14 x i8] c"] strides = [\00"
@pyopt.text.data = private constant [10 x i8] c" data = \0A\00"
@pyopt.text.newline = private constant [2 x i8] c"\0A\00"
@pyopt.text.empty = private constant [1 x i8] c"\00"

define internal ptr @pyopt.first_element(ptr %descriptor, i64 %element_size) {
  %head = load { ptr, ptr, i64 }, ptr %descriptor
  %aligned = extractvalue { ptr, ptr, i64 } %head, 1
  %offset = extractvalue { ptr, ptr, i64 } %head, 2
  %bytes = mul i64 %offset, %element_size
  %first = getelementptr i8, ptr %aligned, i64 %bytes
  ret ptr %first
}

define internal i64 @pyopt.byte_stride(ptr %axis, i64 %rank, i64 %element_size) {
  %address = getelementptr i64, ptr %axis, i64 %rank
  %stride = load i64, ptr %address
  %bytes = mul i64 %stride, %element_size
  ret i64 %bytes
}

define internal void @pyopt.print_list(ptr %items, i64 %count) noinline {
entry:
  br label %test
test:
  %i = phi i64 [ 0, %entry ], [ %next, %print ]
  %separator = phi ptr [ @pyopt.text.empty, %entry ], [ @pyopt.text.comma, %print ]
  %more = icmp slt i64 %i, %count
  br i1 %more, label %print, label %done
print:
  %address = getelementptr i64, ptr %items, i64 %i
  %item = load i64, ptr %address
  call i32 (ptr, ...) @printf(ptr @pyopt.format.item, ptr %separator, i64 %item)
  %next = add i64 %i, 1
  br label %test
done:
  ret void
}

define internal void @pyopt.print_shape(ptr %kind, i64 %rank, ptr %descriptor) noinline {
  %head = load { ptr, i64, i64 }, ptr %descriptor
  %aligned = extractvalue { ptr, i64, i64 } %head, 1
  %offset = extractvalue { ptr, i64, i64 } %head, 2
  %sizes = getelementptr i64, ptr %descriptor, i64 3
  %strides = getelementptr i64, ptr %sizes, i64 %rank
  call i32 (ptr, ...) @printf(ptr @pyopt.format.head, ptr %kind, i64 %aligned, i64 %rank, i64 %offset)
  call void @pyopt.print_list(ptr %sizes, i64 %rank)
  call i32 (ptr, ...) @printf(ptr @pyopt.text.strides)
  call void @pyopt.print_list(ptr %strides, i64 %rank)
  call i32 @putchar(i32 93)
  ret void
}

; Prints the last `left` dimensions in nested brackets, a row to a line.
define internal void @pyopt.print_elements(
    ptr %data, ptr %axis, i64 %left, i64 %rank, i64 %element_size, ptr %print_element) noinline {
entry:
  %is_element = icmp eq i64 %left, 0
  br i1 %is_element, label %element, label %open
element:
  call void %print_element(ptr %data)
  ret void
open:
  %size = load i64, ptr %axis
  %stride = call i64 @pyopt.byte_stride(ptr %axis, i64 %rank, i64 %element_size)
  %inner_axis = getelementptr i64, ptr %axis, i64 1
  %inner_left = sub i64 %left, 1
  %is_row = icmp eq i64 %left, 1
  %break = select i1 %is_row, ptr @pyopt.text.empty, ptr @pyopt.text.newline
  %depth = sub i64 %rank, %inner_left
  %indent = trunc i64 %depth to i32
  call i32 @putchar(i32 91)
  %is_empty = icmp slt i64 %size, 1
  br i1 %is_empty, label %close, label %item
item:
  %i = phi i64 [ 0, %open ], [ %next, %separate ]
  %bytes = mul i64 %i, %stride
  %inner = getelementptr i8, ptr %data, i64 %bytes
  call void @pyopt.print_elements(
      ptr %inner, ptr %inner_axis, i64 %inner_left, i64 %rank, i64 %element_size, ptr %print_element)
  %next = add i64 %i, 1
  %more = icmp slt i64 %next, %size
  br i1 %more, label %separate, label %close
separate:
  call i32 (ptr, ...) @printf(ptr @pyopt.format.indent, ptr %break, i32 %indent, ptr @pyopt.text.empty)
  br label %item
close:
  call i32 @putchar(i32 93)
  ret void
}

define internal void @pyopt.print_memref(
    ptr %kind, i64 %rank, ptr %descriptor, i64 %element_size, ptr %print_element) noinline {
entry:
  call void @pyopt.print_shape(ptr %kind, i64 %rank, ptr %descriptor)
  call i32 (ptr, ...) @printf(ptr @pyopt.text.data)
  %first = call ptr @pyopt.first_element(ptr %descriptor, i64 %element_size)
  %is_scalar = icmp eq i64 %rank, 0
  br i1 %is_scalar, label %scalar, label %array
scalar:
  call i32 @putchar(i32 91)
  call void %print_element(ptr %first)
  call i32 @putchar(i32 93)
  br label %done
array:
  %sizes = getelementptr i64, ptr %descriptor, i64 3
  call void @pyopt.print_elements(ptr %first, ptr %sizes, i64 %rank, i64 %rank, i64 %element_size, ptr %print_element)
  br label %done
done:
  call i32 @putchar(i32 10)
  ret void
}

; Calls `visit(a, b, bytes)` on the elements of two memrefs of one shape, and sums what it returns. If `in_rows`, a row
; that is contiguous in both is visited whole.
define internal i64 @pyopt.visit_pairs(
    ptr %a, ptr %a_axis, ptr %b, ptr %b_axis, i64 %left, i64 %rank, i64 %element_size, ptr %visit, i1 %in_rows) {
entry:
  %is_element = icmp eq i64 %left, 0
  br i1 %is_element, label %whole, label %array
array:
  %size = load i64, ptr %a_axis
  %a_stride = call i64 @pyopt.byte_stride(ptr %a_axis, i64 %rank, i64 %element_size)
  %b_stride = call i64 @pyopt.byte_stride(ptr %b_axis, i64 %rank, i64 %element_size)
  %a_inner_axis = getelementptr i64, ptr %a_axis, i64 1
  %b_inner_axis = getelementptr i64, ptr %b_axis, i64 1
  %inner_left = sub i64 %left, 1
  %row_bytes = mul i64 %size, %element_size
  %is_row = icmp eq i64 %left, 1
  %a_dense = icmp eq i64 %a_stride, %element_size
  %b_dense = icmp eq i64 %b_stride, %element_size
  %both_dense = and i1 %a_dense, %b_dense
  %dense_row = and i1 %both_dense, %is_row
  %at_once = and i1 %dense_row, %in_rows
  br i1 %at_once, label %whole, label %test
whole:
  %bytes = phi i64 [ %element_size, %entry ], [ %row_bytes, %array ]
  %result = call i64 %visit(ptr %a, ptr %b, i64 %bytes)
  ret i64 %result
test:
  %i = phi i64 [ 0, %array ], [ %next, %item ]
  %sum = phi i64 [ 0, %array ], [ %next_sum, %item ]
  %a_item = phi ptr [ %a, %array ], [ %a_next, %item ]
  %b_item = phi ptr [ %b, %array ], [ %b_next, %item ]
  %more = icmp slt i64 %i, %size
  br i1 %more, label %item, label %done
item:
  %part = call i64 @pyopt.visit_pairs(ptr %a_item, ptr %a_inner_axis, ptr %b_item, ptr %b_inner_axis,
      i64 %inner_left, i64 %rank, i64 %element_size, ptr %visit, i1 %in_rows)
  %next_sum = add i64 %sum, %part
  %a_next = getelementptr i8, ptr %a_item, i64 %a_stride
  %b_next = getelementptr i8, ptr %b_item, i64 %b_stride
  %next = add i64 %i, 1
  br label %test
done:
  ret i64 %sum
}

define internal i64 @pyopt.visit_memrefs(ptr %a, ptr %b, i64 %element_size, ptr %visit, i1 %in_rows) {
  %a_unranked = load { i64, ptr }, ptr %a
  %b_unranked = load { i64, ptr }, ptr %b
  %rank = extractvalue { i64, ptr } %a_unranked, 0
  %a_descriptor = extractvalue { i64, ptr } %a_unranked, 1
  %b_descriptor = extractvalue { i64, ptr } %b_unranked, 1
  %a_first = call ptr @pyopt.first_element(ptr %a_descriptor, i64 %element_size)
  %b_first = call ptr @pyopt.first_element(ptr %b_descriptor, i64 %element_size)
  %a_axis = getelementptr i64, ptr %a_descriptor, i64 3
  %b_axis = getelementptr i64, ptr %b_descriptor, i64 3
  %sum = call i64 @pyopt.visit_pairs(ptr %a_first, ptr %a_axis, ptr %b_first, ptr %b_axis,
      i64 %rank, i64 %rank, i64 %element_size, ptr %visit, i1 %in_rows)
  ret i64 %sum
}

define internal i64 @pyopt.copy_bytes(ptr %source, ptr %target, i64 %bytes) {
  call void @llvm.memmove.p0.p0.i64(ptr %target, ptr %source, i64 %bytes, i1 false)
  ret i64 0
}

define void @memrefCopy(i64 %element_size, ptr %source, ptr %target) {
  call i64 @pyopt.visit_memrefs(ptr %source, ptr %target, i64 %element_size, ptr @pyopt.copy_bytes, i1 true)
  ret void
}

; The number of elements that differ, or -1 if the shapes do.
define internal i64 @pyopt.count_differences(ptr %a, ptr %b, i64 %element_size, ptr %differs) {
entry:
  %a_unranked = load { i64, ptr }, ptr %a
  %b_unranked = load { i64, ptr }, ptr %b
  %rank = extractvalue { i64, ptr } %a_unranked, 0
  %b_rank = extractvalue { i64, ptr } %b_unranked, 0
  %same_rank = icmp eq i64 %rank, %b_rank
  br i1 %same_rank, label %sizes, label %unlike
sizes:
  %a_descriptor = extractvalue { i64, ptr } %a_unranked, 1
  %b_descriptor = extractvalue { i64, ptr } %b_unranked, 1
  %a_sizes = getelementptr i64, ptr %a_descriptor, i64 3
  %b_sizes = getelementptr i64, ptr %b_descriptor, i64 3
  %bytes = mul i64 %rank, 8
  %order = call i32 @memcmp(ptr %a_sizes, ptr %b_sizes, i64 %bytes)
  %same_sizes = icmp eq i32 %order, 0
  br i1 %same_sizes, label %elements, label %unlike
elements:
  %count = call i64 @pyopt.visit_memrefs(ptr %a, ptr %b, i64 %element_size, ptr %differs, i1 false)
  ret i64 %count
unlike:
  ret i64 -1
}

define internal i64 @pyopt.bytes_differ(ptr %a, ptr %b, i64 %bytes) {
  %order = call i32 @memcmp(ptr %a, ptr %b, i64 %bytes)
  %differ = icmp ne i32 %order, 0
  %count = zext i1 %differ to i64
  ret i64 %count
}

; An infinity matches only itself, and a NaN matches nothing.
define internal i64 @pyopt.floats_differ(double %a, double %b, double %relative_error) {
  %difference = fsub double %a, %b
  %error = call double @llvm.fabs.f64(double %difference)
  %magnitude = call double @llvm.fabs.f64(double %b)
  %allowed = fmul double %magnitude, %relative_error
  %is_near = fcmp ole double %error, %allowed
  %is_finite = fcmp one double %magnitude, 0x7FF0000000000000
  %is_unequal = fcmp une double %a, %b
  %is_tolerated = and i1 %is_near, %is_finite
  %differ = select i1 %is_tolerated, i1 false, i1 %is_unequal
  %count = zext i1 %differ to i64
  ret i64 %count
}
