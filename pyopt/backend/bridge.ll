; Calls from Python without the cost of ctypes: checks NumPy arrays, describes them as memrefs, and wraps the results.
;
; It reads the fields of an array that are part of NumPy's stable ABI. They follow the object's header, whose size
; is the address of @header_size and whose last word is the object's type.

%Array = type { ptr, i32, ptr, ptr, ptr, ptr, i32 }  ; data, rank, sizes, strides, base, dtype, flags
%Head = type { ptr, ptr, i64 }                       ; allocated, aligned and offset of a memref; its sizes follow

; A plan describes a function. Its arguments' slots follow it, and then those of its results.
%Plan = type { ptr, i64, i64, i64, i64 }             ; entry, words, arguments, results, mixes tensors and memrefs
%Slot = type { ptr, i64, i64, ptr, i64 }             ; dtype, required flags, rank, sizes (< 0: any), bytes an element
; The slot of a number has its Python type, a rank of -1, and the least and greatest integer in place of sizes.

declare void @free(ptr)
declare void @Py_IncRef(ptr)
declare void @Py_DecRef(ptr)
declare ptr @PyLong_FromLong(i64)
declare ptr @PyLong_AsVoidPtr(ptr)
declare i64 @PyLong_AsLongAndOverflow(ptr, ptr)
declare ptr @PyBool_FromLong(i64)
declare ptr @PyFloat_FromDouble(double)
declare double @PyFloat_AsDouble(ptr)
declare void @PyErr_SetObject(ptr, ptr)
declare ptr @Py_BuildValue(ptr, ...)
declare ptr @PyTuple_New(i64)
declare i32 @PyTuple_SetItem(ptr, i64, ptr)
declare ptr @PyCapsule_New(ptr, ptr, ptr)
declare ptr @PyCapsule_GetPointer(ptr, ptr)
declare ptr @PyEval_SaveThread()
declare void @PyEval_RestoreThread(ptr)
declare ptr @PyArray_NewFromDescr(ptr, ptr, i32, ptr, ptr, ptr, i32, ptr)
declare i32 @PyArray_SetBaseObject(ptr, ptr)
@PyArray_Type = external global i8
@float = external global i8
@bool = external global i8
@None = external global i8
@NotImplemented = external global i8
@GaveUp = external global i8
@header_size = external global i8
@five_numbers = private constant [8 x i8] c"(LLLLL)\00"

; Writes a number of the slot's type and range. Returns the word after it, or null if it does not fit.
define internal ptr @unbox(ptr %object, ptr %type, %Slot %slot, ptr %word) {
entry:
  %overflow_address = alloca i32
  %end = getelementptr i64, ptr %word, i64 1
  %wanted_type = extractvalue %Slot %slot, 0
  %same_type = icmp eq ptr %type, %wanted_type
  br i1 %same_type, label %choose, label %unfit
choose:
  %is_float = icmp eq ptr %type, @float
  br i1 %is_float, label %float, label %integer
float:
  %real = call double @PyFloat_AsDouble(ptr %object)
  store double %real, ptr %word
  br label %done
integer:
  %number = call i64 @PyLong_AsLongAndOverflow(ptr %object, ptr %overflow_address)
  store i64 %number, ptr %word
  %overflow = load i32, ptr %overflow_address
  %range_address = extractvalue %Slot %slot, 3
  %range = load [2 x i64], ptr %range_address
  %least = extractvalue [2 x i64] %range, 0
  %greatest = extractvalue [2 x i64] %range, 1
  %is_exact = icmp eq i32 %overflow, 0
  %high_enough = icmp sge i64 %number, %least
  %low_enough = icmp sle i64 %number, %greatest
  %in_range = and i1 %high_enough, %low_enough
  %fits = and i1 %is_exact, %in_range
  br i1 %fits, label %done, label %unfit
done:
  ret ptr %end
unfit:
  ret ptr null
}

define internal ptr @box(ptr %type, ptr %word) {
entry:
  %is_float = icmp eq ptr %type, @float
  br i1 %is_float, label %float, label %integer
float:
  %real = load double, ptr %word
  %float_object = call ptr @PyFloat_FromDouble(double %real)
  ret ptr %float_object
integer:
  %number = load i64, ptr %word
  %is_bool = icmp eq ptr %type, @bool
  %make = select i1 %is_bool, ptr @PyBool_FromLong, ptr @PyLong_FromLong
  %integer_object = call ptr %make(i64 %number)
  ret ptr %integer_object
}

; As @unbox, and writes the descriptor of a contiguous array that fits its slot.
define internal ptr @describe(ptr %object, ptr %slot_address, ptr %descriptor) {
entry:
  %fields = getelementptr i8, ptr %object, i64 ptrtoint (ptr @header_size to i64)
  %type_address = getelementptr ptr, ptr %fields, i64 -1
  %type = load ptr, ptr %type_address
  %slot = load %Slot, ptr %slot_address
  %wanted_rank = extractvalue %Slot %slot, 2
  %wants_number = icmp slt i64 %wanted_rank, 0
  br i1 %wants_number, label %number, label %object_type
number:
  %after_number = call ptr @unbox(ptr %object, ptr %type, %Slot %slot, ptr %descriptor)
  ret ptr %after_number
object_type:
  %is_array = icmp eq ptr %type, @PyArray_Type
  br i1 %is_array, label %check, label %unfit
check:
  %array = load %Array, ptr %fields
  %dtype = extractvalue %Array %array, 5
  %wanted_dtype = extractvalue %Slot %slot, 0
  %same_dtype = icmp eq ptr %dtype, %wanted_dtype
  %narrow_rank = extractvalue %Array %array, 1
  %rank = zext i32 %narrow_rank to i64
  %same_rank = icmp eq i64 %rank, %wanted_rank
  %narrow_flags = extractvalue %Array %array, 6
  %flags = zext i32 %narrow_flags to i64
  %wanted_flags = extractvalue %Slot %slot, 1
  %common_flags = and i64 %flags, %wanted_flags
  %has_flags = icmp eq i64 %common_flags, %wanted_flags
  %same_kind = and i1 %same_dtype, %same_rank
  %fits = and i1 %same_kind, %has_flags
  br i1 %fits, label %head, label %unfit
head:
  %data = extractvalue %Array %array, 0
  %head.0 = insertvalue %Head zeroinitializer, ptr %data, 0
  %head.1 = insertvalue %Head %head.0, ptr %data, 1
  store %Head %head.1, ptr %descriptor
  %array_sizes = extractvalue %Array %array, 2
  %wanted_sizes = extractvalue %Slot %slot, 3
  %sizes = getelementptr %Head, ptr %descriptor, i64 1
  %strides = getelementptr i64, ptr %sizes, i64 %rank
  br label %test
test:
  %left = phi i64 [ %rank, %head ], [ %axis, %dimension ]
  %stride = phi i64 [ 1, %head ], [ %outer_stride, %dimension ]
  %finished = icmp eq i64 %left, 0
  br i1 %finished, label %done, label %dimension
dimension:
  %axis = sub i64 %left, 1
  %array_size_address = getelementptr i64, ptr %array_sizes, i64 %axis
  %size = load i64, ptr %array_size_address
  %size_address = getelementptr i64, ptr %sizes, i64 %axis
  store i64 %size, ptr %size_address
  %stride_address = getelementptr i64, ptr %strides, i64 %axis
  store i64 %stride, ptr %stride_address
  %outer_stride = mul i64 %stride, %size
  %wanted_size_address = getelementptr i64, ptr %wanted_sizes, i64 %axis
  %wanted_size = load i64, ptr %wanted_size_address
  %any_size = icmp slt i64 %wanted_size, 0
  %same_size = icmp eq i64 %size, %wanted_size
  %size_fits = or i1 %any_size, %same_size
  br i1 %size_fits, label %test, label %unfit
done:
  %end = getelementptr i64, ptr %strides, i64 %rank
  ret ptr %end
unfit:
  ret ptr null
}

; The first byte of argument number `at`, which fits its slot, and the byte after its last. A number has none.
define internal [2 x i64] @extent(ptr %objects, ptr %slots, i64 %at) {
entry:
  %slot_address = getelementptr %Slot, ptr %slots, i64 %at
  %slot = load %Slot, ptr %slot_address
  %rank = extractvalue %Slot %slot, 2
  %is_number = icmp slt i64 %rank, 0
  br i1 %is_number, label %number, label %start
number:
  ret [2 x i64] zeroinitializer
start:
  %object_address = getelementptr ptr, ptr %objects, i64 %at
  %object = load ptr, ptr %object_address
  %fields = getelementptr i8, ptr %object, i64 ptrtoint (ptr @header_size to i64)
  %array = load %Array, ptr %fields
  %sizes = extractvalue %Array %array, 2
  %element_bytes = extractvalue %Slot %slot, 4
  br label %test
test:
  %axis = phi i64 [ 0, %start ], [ %next_axis, %dimension ]
  %bytes = phi i64 [ %element_bytes, %start ], [ %more_bytes, %dimension ]
  %finished = icmp eq i64 %axis, %rank
  br i1 %finished, label %done, label %dimension
dimension:
  %size_address = getelementptr i64, ptr %sizes, i64 %axis
  %size = load i64, ptr %size_address
  %more_bytes = mul i64 %bytes, %size
  %next_axis = add i64 %axis, 1
  br label %test
done:
  %data = extractvalue %Array %array, 0
  %first = ptrtoint ptr %data to i64
  %end = add i64 %first, %bytes
  %extent.0 = insertvalue [2 x i64] poison, i64 %first, 0
  %extent.1 = insertvalue [2 x i64] %extent.0, i64 %end, 1
  ret [2 x i64] %extent.1
}

define internal i1 @is_written(ptr %slots, i64 %at) {
  %flags_address = getelementptr %Slot, ptr %slots, i64 %at, i32 1
  %flags = load i64, ptr %flags_address
  %writeable = and i64 %flags, 1024
  %is_written = icmp ne i64 %writeable, 0
  ret i1 %is_written
}

; Whether writing to some memref argument could change a tensor argument.
define internal i1 @tensor_overlaps_memref(ptr %objects, ptr %slots, i64 %count) {
entry:
  br label %next_memref
next_memref:
  %memrefs_left = phi i64 [ %count, %entry ], [ %i, %memref ], [ %i, %next_tensor ]
  %no_memref_left = icmp eq i64 %memrefs_left, 0
  br i1 %no_memref_left, label %apart, label %memref
memref:
  %i = sub i64 %memrefs_left, 1
  %is_memref = call i1 @is_written(ptr %slots, i64 %i)
  br i1 %is_memref, label %measure, label %next_memref
measure:
  %written = call [2 x i64] @extent(ptr %objects, ptr %slots, i64 %i)
  %written_first = extractvalue [2 x i64] %written, 0
  %written_end = extractvalue [2 x i64] %written, 1
  br label %next_tensor
next_tensor:
  %tensors_left = phi i64 [ %count, %measure ], [ %j, %tensor ], [ %j, %compare ]
  %no_tensor_left = icmp eq i64 %tensors_left, 0
  br i1 %no_tensor_left, label %next_memref, label %tensor
tensor:
  %j = sub i64 %tensors_left, 1
  %is_other_memref = call i1 @is_written(ptr %slots, i64 %j)
  br i1 %is_other_memref, label %next_tensor, label %compare
compare:
  %read = call [2 x i64] @extent(ptr %objects, ptr %slots, i64 %j)
  %read_first = extractvalue [2 x i64] %read, 0
  %read_end = extractvalue [2 x i64] %read, 1
  %starts_before = icmp ult i64 %read_first, %written_end
  %ends_after = icmp ult i64 %written_first, %read_end
  %overlaps = and i1 %starts_before, %ends_after
  br i1 %overlaps, label %overlap, label %next_tensor
overlap:
  ret i1 true
apart:
  ret i1 false
}

define internal void @release(ptr %capsule) {
  %memory = call ptr @PyCapsule_GetPointer(ptr %capsule, ptr null)
  call void @free(ptr %memory)
  ret void
}

; An object that frees `memory` when it goes.
define ptr @owner(ptr %memory) {
entry:
  %is_null = icmp eq ptr %memory, null
  br i1 %is_null, label %nothing, label %capsule
nothing:
  call void @Py_IncRef(ptr @None)
  ret ptr @None
capsule:
  %owner = call ptr @PyCapsule_New(ptr %memory, ptr null, ptr @release)
  ret ptr %owner
}

; A writable array that keeps `owner` alive. Null `strides`, which are in bytes, mean row-major.
define ptr @view(ptr %dtype, i64 %rank, ptr %sizes, ptr %strides, ptr %data, ptr %owner) {
entry:
  %narrow_rank = trunc i64 %rank to i32
  call void @Py_IncRef(ptr %dtype)
  %is_null = icmp eq ptr %data, null
  %flags = select i1 %is_null, i32 0, i32 1024
  %array = call ptr @PyArray_NewFromDescr(
      ptr @PyArray_Type, ptr %dtype, i32 %narrow_rank, ptr %sizes, ptr %strides, ptr %data, i32 %flags, ptr null)
  %failed = icmp eq ptr %array, null
  br i1 %failed, label %done, label %attach
attach:
  call void @Py_IncRef(ptr %owner)
  call i32 @PyArray_SetBaseObject(ptr %array, ptr %owner)
  br label %done
done:
  ret ptr %array
}

; The object for a result: a number, or an array that takes over a tensor's memory.
define internal ptr @adopt(ptr %slot_address, ptr %descriptor) {
entry:
  %slot = load %Slot, ptr %slot_address
  %dtype = extractvalue %Slot %slot, 0
  %rank = extractvalue %Slot %slot, 2
  %is_number = icmp slt i64 %rank, 0
  br i1 %is_number, label %number, label %tensor
number:
  %boxed = call ptr @box(ptr %dtype, ptr %descriptor)
  ret ptr %boxed
tensor:
  %head = load %Head, ptr %descriptor
  %allocated = extractvalue %Head %head, 0
  %aligned = extractvalue %Head %head, 1
  %sizes = getelementptr %Head, ptr %descriptor, i64 1
  %owner = call ptr @owner(ptr %allocated)
  %failed = icmp eq ptr %owner, null
  br i1 %failed, label %fail, label %wrap
wrap:
  %array = call ptr @view(ptr %dtype, i64 %rank, ptr %sizes, ptr null, ptr %aligned, ptr %owner)
  call void @Py_DecRef(ptr %owner)
  ret ptr %array
fail:
  ret ptr null
}

; A built-in function whose `self` is the address of a plan. It returns None, a result or a tuple of results, or
; NotImplemented if the arguments do not fit. If the function fails, it raises GaveUp(site, *numbers).
define ptr @call(ptr %self, ptr %objects, i64 %count) {
entry:
  %plan_address = call ptr @PyLong_AsVoidPtr(ptr %self)
  %plan = load %Plan, ptr %plan_address
  %function = extractvalue %Plan %plan, 0
  %word_count = extractvalue %Plan %plan, 1
  %arguments = extractvalue %Plan %plan, 2
  %results = extractvalue %Plan %plan, 3
  %slots = getelementptr %Plan, ptr %plan_address, i64 1
  %words = alloca i64, i64 %word_count
  %same_count = icmp eq i64 %count, %arguments
  br i1 %same_count, label %next_argument, label %refuse
next_argument:
  %i = phi i64 [ 0, %entry ], [ %next_i, %argument ]
  %cursor = phi ptr [ %words, %entry ], [ %described, %argument ]
  %slot = getelementptr %Slot, ptr %slots, i64 %i
  %all_described = icmp eq i64 %i, %arguments
  br i1 %all_described, label %described_all, label %argument
argument:
  %object_address = getelementptr ptr, ptr %objects, i64 %i
  %object = load ptr, ptr %object_address
  %described = call ptr @describe(ptr %object, ptr %slot, ptr %cursor)
  %next_i = add i64 %i, 1
  %unfit = icmp eq ptr %described, null
  br i1 %unfit, label %refuse, label %next_argument
described_all:
  %mixes = extractvalue %Plan %plan, 4
  %is_mixed = icmp ne i64 %mixes, 0
  br i1 %is_mixed, label %compare, label %run
compare:
  %overlaps = call i1 @tensor_overlaps_memref(ptr %objects, ptr %slots, i64 %arguments)
  br i1 %overlaps, label %refuse, label %run
run:
  %thread = call ptr @PyEval_SaveThread()
  %site = call i64 %function(ptr %words)
  call void @PyEval_RestoreThread(ptr %thread)
  %failed = icmp ne i64 %site, 0
  br i1 %failed, label %raise, label %answer
raise:
  %numbers = load [4 x i64], ptr %words
  %a = extractvalue [4 x i64] %numbers, 0
  %b = extractvalue [4 x i64] %numbers, 1
  %c = extractvalue [4 x i64] %numbers, 2
  %d = extractvalue [4 x i64] %numbers, 3
  %report = call ptr (ptr, ...) @Py_BuildValue(ptr @five_numbers, i64 %site, i64 %a, i64 %b, i64 %c, i64 %d)
  call void @PyErr_SetObject(ptr @GaveUp, ptr %report)
  call void @Py_DecRef(ptr %report)
  ret ptr null
refuse:
  call void @Py_IncRef(ptr @NotImplemented)
  ret ptr @NotImplemented
answer:
  switch i64 %results, label %several [ i64 0, label %none  i64 1, label %one ]
none:
  call void @Py_IncRef(ptr @None)
  ret ptr @None
one:
  %array = call ptr @adopt(ptr %slot, ptr %cursor)
  ret ptr %array
several:
  %tuple = call ptr @PyTuple_New(i64 %results)
  %no_tuple = icmp eq ptr %tuple, null
  br i1 %no_tuple, label %fail, label %result
result:
  %j = phi i64 [ 0, %several ], [ %next_j, %store ]
  %descriptor = phi ptr [ %cursor, %several ], [ %next_descriptor, %store ]
  %result_slot = getelementptr %Slot, ptr %slot, i64 %j
  %item = call ptr @adopt(ptr %result_slot, ptr %descriptor)
  %no_item = icmp eq ptr %item, null
  br i1 %no_item, label %fail, label %store
store:
  call i32 @PyTuple_SetItem(ptr %tuple, i64 %j, ptr %item)
  %rank_address = getelementptr %Slot, ptr %result_slot, i64 0, i32 2
  %rank = load i64, ptr %rank_address
  ; Three words and two for each dimension, which for a number's rank of -1 is one word.
  %result_sizes = getelementptr %Head, ptr %descriptor, i64 1
  %next_descriptor = getelementptr [2 x i64], ptr %result_sizes, i64 %rank
  %next_j = add i64 %j, 1
  %more = icmp ult i64 %next_j, %results
  br i1 %more, label %result, label %done
done:
  ret ptr %tuple
fail:
  call void @Py_DecRef(ptr %tuple)
  ret ptr null
}
