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

; What a failed check and a failed allocation call, just before `abort`.
define void @pyopt_report_check(ptr %place, ptr %format, i64 %a, i64 %b, i64 %c, i64 %d) cold {
  call i32 @fflush(ptr null)
  call i32 (i32, ptr, ...) @dprintf(i32 2, ptr @pyopt.report.start, ptr %place)
  call i32 (i32, ptr, ...) @dprintf(i32 2, ptr %format, i64 %a, i64 %b, i64 %c, i64 %d)
  call i32 (i32, ptr, ...) @dprintf(i32 2, ptr @pyopt.report.end)
  ret void
}

define void @pyopt_report_allocation(ptr %place, ptr %format, i64 %a, i64 %b, i64 %c, i64 %d) cold {
  call void @pyopt_report_check(ptr %place, ptr %format, i64 %a, i64 %b, i64 %c, i64 %d)
  ret void
}

@pyopt.report.start = private constant [10 x i8] c"%serror: \00"
@pyopt.report.end = private constant [2 x i8] c"\0A\00"

; A guard is { jump buffer, ptr numbers, ptr parent, ledger }. The parent is the guard of the thread that shared out
; a loop. The ledger is { i64 used, [128 x ptr] }: the buffers that are not yet freed, as far as there is room.

; Calls `function(argument)`. Returns 0, or the number of the site at which it called `pyopt.fail`. Then its buffers
; are freed, and `numbers`, unless it is null, has the four of the report.
define internal i32 @pyopt.guard(ptr %function, ptr %argument, ptr %numbers, ptr %parent) noinline {
entry:
  %guard = alloca { [128 x i64], ptr, ptr, i64, [128 x ptr] }, align 16
  %numbers_field = getelementptr { [128 x i64], ptr }, ptr %guard, i64 0, i32 1
  store ptr %numbers, ptr %numbers_field
  %parent_field = getelementptr ptr, ptr %numbers_field, i64 1
  store ptr %parent, ptr %parent_field
  %ledger = call ptr @pyopt.ledger(ptr %guard)
  store i64 0, ptr %ledger
  %key = load i32, ptr @pyopt.failure.key
  %outer = call ptr @pthread_getspecific(i32 %key)
  call i32 @pthread_setspecific(i32 %key, ptr %guard)
  %site = call i32 @_setjmp(ptr %guard) returns_twice
  %failed = icmp ne i32 %site, 0
  br i1 %failed, label %next, label %call
call:
  call void %function(ptr %argument) noinline
  br label %done
next:
  %used = load volatile i64, ptr %ledger
  %is_empty = icmp eq i64 %used, 0
  br i1 %is_empty, label %done, label %free
free:
  %slot = getelementptr i64, ptr %ledger, i64 %used
  %memory = load volatile ptr, ptr %slot
  call void @free(ptr %memory)
  %fewer = sub i64 %used, 1
  store volatile i64 %fewer, ptr %ledger
  br label %next
done:
  call i32 @pthread_setspecific(i32 %key, ptr %outer)
  ret i32 %site
}

; The innermost guard of this thread, or null.
define internal ptr @pyopt.current_guard() {
  %key = load i32, ptr @pyopt.failure.key
  %guard = call ptr @pthread_getspecific(i32 %key)
  ret ptr %guard
}

define internal ptr @pyopt.ledger(ptr %guard) {
  %ledger = getelementptr { [128 x i64], ptr, ptr, i64 }, ptr %guard, i64 0, i32 3
  ret ptr %ledger
}

; Stands in for a report, and leaves its numbers with the guard.
define internal void @pyopt.keep_report(ptr %place, ptr %format, i64 %a, i64 %b, i64 %c, i64 %d) noinline cold {
entry:
  %guard = call ptr @pyopt.current_guard()
  %guarded = icmp ne ptr %guard, null
  br i1 %guarded, label %look, label %done
look:
  %field = getelementptr { [128 x i64], ptr }, ptr %guard, i64 0, i32 1
  %numbers = load ptr, ptr %field
  %wanted = icmp ne ptr %numbers, null
  br i1 %wanted, label %keep, label %done
keep:
  %all.0 = insertvalue [4 x i64] poison, i64 %a, 0
  %all.1 = insertvalue [4 x i64] %all.0, i64 %b, 1
  %all.2 = insertvalue [4 x i64] %all.1, i64 %c, 2
  %all.3 = insertvalue [4 x i64] %all.2, i64 %d, 3
  store [4 x i64] %all.3, ptr %numbers
  br label %done
done:
  ret void
}

; glibc maps a block of 32 MiB or more afresh each time. Faulting that in by small pages can outlast all work on it.
define internal void @pyopt.ask_for_huge_pages(ptr %memory, i64 %size) nounwind {
entry:
  %is_large = icmp uge i64 %size, 31457280
  %exists = icmp ne ptr %memory, null
  %pays = and i1 %is_large, %exists
  br i1 %pays, label %ask, label %done
ask:
  ; The range must start on a page, which has up to 64 KiB. 14 is Linux's MADV_HUGEPAGE, and a refusal is harmless.
  %address = ptrtoint ptr %memory to i64
  %negated = sub i64 0, %address
  %gap = and i64 %negated, 65535
  %start = getelementptr i8, ptr %memory, i64 %gap
  %length = sub i64 %size, 65536
  %ignored = call i32 @madvise(ptr %start, i64 %length, i32 signext 14)
  br label %done
done:
  ret void
}

; Stand in for `malloc` and `free`. Their attributes let LLVM remove a needless buffer as it would with those.
define noalias ptr @pyopt.allocate(i64 %size) noinline nounwind willreturn memory(inaccessiblemem: readwrite)
    allockind("alloc,uninitialized") allocsize(0) "alloc-family"="pyopt" {
entry:
  %memory = call ptr @malloc(i64 %size)
  call void @pyopt.ask_for_huge_pages(ptr %memory, i64 %size)
  %guard = call ptr @pyopt.current_guard()
  %guarded = icmp ne ptr %guard, null
  br i1 %guarded, label %look, label %done
look:
  %ledger = call ptr @pyopt.ledger(ptr %guard)
  %used = load i64, ptr %ledger
  %has_room = icmp ult i64 %used, 128
  br i1 %has_room, label %note, label %done
note:
  %more = add i64 %used, 1
  store i64 %more, ptr %ledger
  %slot = getelementptr i64, ptr %ledger, i64 %more
  store ptr %memory, ptr %slot
  br label %done
done:
  ret ptr %memory
}

define void @pyopt.release(ptr allocptr captures(none) %memory) noinline nounwind willreturn
    memory(argmem: readwrite, inaccessiblemem: readwrite) allockind("free") "alloc-family"="pyopt" {
entry:
  %own = call ptr @pyopt.current_guard()
  br label %next_guard
next_guard:
  %guard = phi ptr [ %own, %entry ], [ %parent, %missing ]
  %guarded = icmp ne ptr %guard, null
  br i1 %guarded, label %look, label %done
look:
  %ledger = call ptr @pyopt.ledger(ptr %guard)
  %used = load i64, ptr %ledger
  br label %next_slot
next_slot:
  %at = phi i64 [ %used, %look ], [ %earlier, %compare ]
  %is_through = icmp eq i64 %at, 0
  br i1 %is_through, label %missing, label %compare
compare:
  %slot = getelementptr i64, ptr %ledger, i64 %at
  %noted = load ptr, ptr %slot
  %earlier = sub i64 %at, 1
  %is_same = icmp eq ptr %noted, %memory
  br i1 %is_same, label %found, label %next_slot
missing:
  %parent_field = getelementptr { [128 x i64], ptr, ptr }, ptr %guard, i64 0, i32 2
  %parent = load ptr, ptr %parent_field
  br label %next_guard
found:
  ; Other threads may be searching a parent's ledger, so nothing moves in that.
  store ptr null, ptr %slot
  %is_own = icmp eq ptr %guard, %own
  br i1 %is_own, label %close_gap, label %done
close_gap:
  %last_slot = getelementptr i64, ptr %ledger, i64 %used
  %last = load ptr, ptr %last_slot
  store ptr %last, ptr %slot
  %fewer = sub i64 %used, 1
  store i64 %fewer, ptr %ledger
  br label %done
done:
  call void @free(ptr %memory)
  ret void
}

; Stands in for `abort`, and returns from the innermost guard of this thread.
define internal void @pyopt.fail(i32 %site) noreturn noinline cold {
entry:
  %jump_buffer = call ptr @pyopt.current_guard()
  %guarded = icmp ne ptr %jump_buffer, null
  br i1 %guarded, label %jump, label %abort
jump:
  call void @_longjmp(ptr %jump_buffer, i32 %site)
  unreachable
abort:
  call void @abort()
  unreachable
}

; Each share of a parallel loop has its own guard, since no jump can leave a thread. The loop fails once all have ended,
; as the first share that failed did.
; A guarded loop is { body, context, guard, i32 site, numbers }, and a share of it is { loop, begin, end }.
define internal void @pyopt.guarded_parallel_for(ptr %body, ptr %context, i64 %count, i64 %threads) {
entry:
  %loop = alloca { ptr, ptr, ptr, i32, [4 x i64] }
  %guard = call ptr @pyopt.current_guard()
  %loop.0 = insertvalue { ptr, ptr, ptr, i32, [4 x i64] } zeroinitializer, ptr %body, 0
  %loop.1 = insertvalue { ptr, ptr, ptr, i32, [4 x i64] } %loop.0, ptr %context, 1
  %loop.2 = insertvalue { ptr, ptr, ptr, i32, [4 x i64] } %loop.1, ptr %guard, 2
  store { ptr, ptr, ptr, i32, [4 x i64] } %loop.2, ptr %loop
  call void @pyopt_parallel_for(ptr @pyopt.guard_share, ptr %loop, i64 %count, i64 %threads)
  %ended = load { ptr, ptr, ptr, i32, [4 x i64] }, ptr %loop
  %site = extractvalue { ptr, ptr, ptr, i32, [4 x i64] } %ended, 3
  %failed = icmp ne i32 %site, 0
  br i1 %failed, label %fail, label %done
fail:
  %numbers = extractvalue { ptr, ptr, ptr, i32, [4 x i64] } %ended, 4
  %a = extractvalue [4 x i64] %numbers, 0
  %b = extractvalue [4 x i64] %numbers, 1
  %c = extractvalue [4 x i64] %numbers, 2
  %d = extractvalue [4 x i64] %numbers, 3
  call void @pyopt.keep_report(ptr null, ptr null, i64 %a, i64 %b, i64 %c, i64 %d)
  call void @pyopt.fail(i32 %site)
  unreachable
done:
  ret void
}

define internal void @pyopt.guard_share(ptr %loop, i64 %begin, i64 %end) {
entry:
  %share = alloca { ptr, i64, i64 }
  %numbers = alloca [4 x i64]
  %share.0 = insertvalue { ptr, i64, i64 } poison, ptr %loop, 0
  %share.1 = insertvalue { ptr, i64, i64 } %share.0, i64 %begin, 1
  %share.2 = insertvalue { ptr, i64, i64 } %share.1, i64 %end, 2
  store { ptr, i64, i64 } %share.2, ptr %share
  %parent_field = getelementptr { ptr, ptr, ptr }, ptr %loop, i64 0, i32 2
  %parent = load ptr, ptr %parent_field
  %site = call i32 @pyopt.guard(ptr @pyopt.call_share, ptr %share, ptr %numbers, ptr %parent)
  %failed = icmp ne i32 %site, 0
  br i1 %failed, label %claim, label %done
claim:
  %site_field = getelementptr { ptr, ptr, ptr, i32 }, ptr %loop, i64 0, i32 3
  %exchange = cmpxchg ptr %site_field, i32 0, i32 %site monotonic monotonic
  %is_first = extractvalue { i32, i1 } %exchange, 1
  br i1 %is_first, label %keep, label %done
keep:
  %reported = load [4 x i64], ptr %numbers
  %numbers_field = getelementptr { ptr, ptr, ptr, i32, [4 x i64] }, ptr %loop, i64 0, i32 4
  store [4 x i64] %reported, ptr %numbers_field
  br label %done
done:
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
