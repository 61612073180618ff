; What lets a run or a call from Python end in a report when the program fails.

; The key under which each thread keeps its innermost guard. The loader supplies it.
@pyopt.failure.key = external global i32

; Lets the output so far out before a crash ends the process.
define void @pyopt.flush_and_raise(i32 %signal) {
  call ptr @signal(i32 %signal, ptr null)
  call i32 @fflush(ptr null)
  call i32 @raise(i32 %signal)
  ret void
}

; Calls `function(argument)`. Returns 0, or the number of the site at which it called `pyopt.fail`.
define internal i32 @pyopt.guard(ptr %function, ptr %argument) noinline {
entry:
  %jump_buffer = alloca [128 x i64], align 16
  %key = load i32, ptr @pyopt.failure.key
  %outer = call ptr @pthread_getspecific(i32 %key)
  call i32 @pthread_setspecific(i32 %key, ptr %jump_buffer)
  %site = call i32 @_setjmp(ptr %jump_buffer) returns_twice
  %failed = icmp ne i32 %site, 0
  br i1 %failed, label %done, label %call
call:
  call void %function(ptr %argument) noinline
  br label %done
done:
  call i32 @pthread_setspecific(i32 %key, ptr %outer)
  ret i32 %site
}

; Stands in for `abort`, and returns from the innermost guard of this thread.
define internal void @pyopt.fail(i32 %site) noreturn noinline cold {
entry:
  %key = load i32, ptr @pyopt.failure.key
  %jump_buffer = call ptr @pthread_getspecific(i32 %key)
  %guarded = icmp ne ptr %jump_buffer, null
  br i1 %guarded, label %jump, label %abort
jump:
  call void @_longjmp(ptr %jump_buffer, i32 %site)
  unreachable
abort:
  call void @abort()
  unreachable
}

; Each share of a parallel loop has its own guard, since no jump can leave a thread. The loop fails once all have ended.
; A guarded loop is { body, context, i32 site }, and a share of it is { loop, begin, end }.
define internal void @pyopt.guarded_parallel_for(ptr %body, ptr %context, i64 %count, i64 %threads) {
entry:
  %loop = alloca { ptr, ptr, i32 }
  %loop.0 = insertvalue { ptr, ptr, i32 } zeroinitializer, ptr %body, 0
  %loop.1 = insertvalue { ptr, ptr, i32 } %loop.0, ptr %context, 1
  store { ptr, ptr, i32 } %loop.1, ptr %loop
  call void @pyopt_parallel_for(ptr @pyopt.guard_share, ptr %loop, i64 %count, i64 %threads)
  %address = getelementptr { ptr, ptr, i32 }, ptr %loop, i64 0, i32 2
  %site = load i32, ptr %address
  %failed = icmp ne i32 %site, 0
  br i1 %failed, label %fail, label %done
fail:
  call void @pyopt.fail(i32 %site)
  unreachable
done:
  ret void
}

define internal void @pyopt.guard_share(ptr %loop, i64 %begin, i64 %end) {
  %share = alloca { ptr, i64, i64 }
  %share.0 = insertvalue { ptr, i64, i64 } poison, ptr %loop, 0
  %share.1 = insertvalue { ptr, i64, i64 } %share.0, i64 %begin, 1
  %share.2 = insertvalue { ptr, i64, i64 } %share.1, i64 %end, 2
  store { ptr, i64, i64 } %share.2, ptr %share
  %site = call i32 @pyopt.guard(ptr @pyopt.call_share, ptr %share)
  %address = getelementptr { ptr, ptr, i32 }, ptr %loop, i64 0, i32 2
  atomicrmw umax ptr %address, i32 %site monotonic
  ret void
}

define internal void @pyopt.call_share(ptr %address) {
  %share = load { ptr, i64, i64 }, ptr %address
  %loop_address = extractvalue { ptr, i64, i64 } %share, 0
  %begin = extractvalue { ptr, i64, i64 } %share, 1
  %end = extractvalue { ptr, i64, i64 } %share, 2
  %loop = load { ptr, ptr }, ptr %loop_address
  %body = extractvalue { ptr, ptr } %loop, 0
  %context = extractvalue { ptr, ptr } %loop, 1
  call void %body(ptr %context, i64 %begin, i64 %end)
  ret void
}
