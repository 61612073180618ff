; A pool of threads for parallel loops.
;
; The threads start at the first loop that needs them, and sleep between loops. One loop has the pool at a time; a
; loop that finds it taken, from another thread or from inside a loop's body, runs on its own thread.

; The process id of whoever has the pool, or 0. After a fork, another process's id means that it is free.
@pyopt.pool.holder = internal global i32 0, align 64
; The process in which the workers were started. They do not exist in a child of it.
@pyopt.pool.process = internal global i32 0
@pyopt.pool.started = internal global i64 0
; The loop being run: body, context, count and number of shares. A null body tells the workers to end.
@pyopt.pool.job = internal global { ptr, ptr, i64, i64 } zeroinitializer, align 64
; Semaphores: one that each worker posts when its share is done, and one per worker to set it going.
@pyopt.pool.finished = internal global [64 x i8] zeroinitializer, align 64
@pyopt.pool.go = internal global [256 x [64 x i8]] zeroinitializer, align 64
@pyopt.pool.threads = internal global [256 x i64] zeroinitializer

; Polls for a while before sleeping, because the next loop often follows at once and waking a thread is slow.
define internal void @pyopt.pool.wait(ptr %semaphore) noinline {
entry:
  br label %poll
poll:
  %tries = phi i32 [ 0, %entry ], [ %next, %yield ]
  %poll_status = call i32 @sem_trywait(ptr %semaphore)
  %polled = icmp eq i32 %poll_status, 0
  br i1 %polled, label %done, label %yield
yield:
  call i32 @sched_yield()
  %next = add i32 %tries, 1
  %patient = icmp ult i32 %next, 400
  br i1 %patient, label %poll, label %sleep
sleep:
  %sleep_status = call i32 @sem_wait(ptr %semaphore)
  %interrupted = icmp ne i32 %sleep_status, 0
  br i1 %interrupted, label %sleep, label %done
done:
  ret void
}

define internal void @pyopt.pool.run_share(i64 %share) noinline {
  %job = load { ptr, ptr, i64, i64 }, ptr @pyopt.pool.job
  %body = extractvalue { ptr, ptr, i64, i64 } %job, 0
  %context = extractvalue { ptr, ptr, i64, i64 } %job, 1
  %count = extractvalue { ptr, ptr, i64, i64 } %job, 2
  %shares = extractvalue { ptr, ptr, i64, i64 } %job, 3
  ; The first `count % shares` shares are one longer than the rest.
  %length = udiv i64 %count, %shares
  %longer = urem i64 %count, %shares
  %even_begin = mul i64 %share, %length
  %longer_before = call i64 @llvm.umin.i64(i64 %share, i64 %longer)
  %begin = add i64 %even_begin, %longer_before
  %is_longer = icmp ult i64 %share, %longer
  %extra = zext i1 %is_longer to i64
  %even_end = add i64 %begin, %length
  %end = add i64 %even_end, %extra
  call void %body(ptr %context, i64 %begin, i64 %end)
  ret void
}

; Worker i runs share i + 1 of each loop. The calling thread runs share 0.
define internal ptr @pyopt.pool.work(ptr %argument) {
entry:
  %worker = ptrtoint ptr %argument to i64
  %share = add i64 %worker, 1
  %go = getelementptr [64 x i8], ptr @pyopt.pool.go, i64 %worker
  br label %wait
wait:
  call void @pyopt.pool.wait(ptr %go)
  %body = load ptr, ptr @pyopt.pool.job
  %dismissed = icmp eq ptr %body, null
  br i1 %dismissed, label %done, label %work
work:
  call void @pyopt.pool.run_share(i64 %share)
  call i32 @sem_post(ptr @pyopt.pool.finished)
  br label %wait
done:
  ret ptr null
}

; Takes the pool, unless a thread of this process has it.
define internal i1 @pyopt.pool.take() noinline {
entry:
  %process = call i32 @getpid()
  %holder = atomicrmw xchg ptr @pyopt.pool.holder, i32 %process acquire
  %busy = icmp eq i32 %holder, %process
  br i1 %busy, label %refused, label %check
check:
  %owner = load i32, ptr @pyopt.pool.process
  %ours = icmp eq i32 %owner, %process
  br i1 %ours, label %taken, label %reset
reset:
  store i32 %process, ptr @pyopt.pool.process
  store i64 0, ptr @pyopt.pool.started
  call i32 @sem_init(ptr @pyopt.pool.finished, i32 0, i32 0)
  br label %taken
taken:
  ret i1 true
refused:
  ret i1 false
}

; Starts a worker with as much stack as the main thread may have, or as a new thread gets if that is more.
; Where the main thread's is unlimited, that is 1 GiB. Only the pages that are touched cost memory.
define internal i32 @pyopt.pool.start(ptr %thread, ptr %argument) noinline {
  %attributes = alloca [128 x i8], align 16
  %limits = alloca { i64, i64 }
  %size = alloca i64
  store i64 0, ptr %limits
  call i32 @getrlimit(i32 3, ptr %limits) ; RLIMIT_STACK
  %limit = load i64, ptr %limits
  %is_unlimited = icmp uge i64 %limit, 9223372036854775807
  %main = select i1 %is_unlimited, i64 1073741824, i64 %limit
  call i32 @pthread_attr_init(ptr %attributes)
  call i32 @pthread_attr_getstacksize(ptr %attributes, ptr %size)
  %usual = load i64, ptr %size
  %is_less = icmp ult i64 %usual, %main
  %wanted = select i1 %is_less, i64 %main, i64 %usual
  call i32 @pthread_attr_setstacksize(ptr %attributes, i64 %wanted)
  %status = call i32 @pthread_create(ptr %thread, ptr %attributes, ptr @pyopt.pool.work, ptr %argument)
  call i32 @pthread_attr_destroy(ptr %attributes)
  ret i32 %status
}

; Starts workers until there are `wanted`, or the system allows no more. Returns how many to use.
define internal i64 @pyopt.pool.grow(i64 %wanted) {
entry:
  br label %test
test:
  %started = load i64, ptr @pyopt.pool.started
  %enough = icmp sge i64 %started, %wanted
  br i1 %enough, label %done, label %prepare
prepare:
  %go = getelementptr [64 x i8], ptr @pyopt.pool.go, i64 %started
  %semaphore_status = call i32 @sem_init(ptr %go, i32 0, i32 0)
  %prepared = icmp eq i32 %semaphore_status, 0
  br i1 %prepared, label %start, label %done
start:
  %thread = getelementptr i64, ptr @pyopt.pool.threads, i64 %started
  %argument = inttoptr i64 %started to ptr
  %thread_status = call i32 @pyopt.pool.start(ptr %thread, ptr %argument)
  %running = icmp eq i32 %thread_status, 0
  br i1 %running, label %count, label %done
count:
  %more = add i64 %started, 1
  store i64 %more, ptr @pyopt.pool.started
  br label %test
done:
  %usable = call i64 @llvm.smin.i64(i64 %started, i64 %wanted)
  ret i64 %usable
}

define internal void @pyopt.pool.wake(i64 %workers) noinline {
entry:
  br label %test
test:
  %worker = phi i64 [ 0, %entry ], [ %next, %wake ]
  %more = icmp slt i64 %worker, %workers
  br i1 %more, label %wake, label %done
wake:
  %go = getelementptr [64 x i8], ptr @pyopt.pool.go, i64 %worker
  call i32 @sem_post(ptr %go)
  %next = add i64 %worker, 1
  br label %test
done:
  ret void
}

; Calls `body(context, begin, end)` on contiguous shares of [0, count), on up to `threads` threads.
define void @pyopt_parallel_for(ptr %body, ptr %context, i64 %count, i64 %threads) noinline {
entry:
  %is_empty = icmp slt i64 %count, 1
  br i1 %is_empty, label %done, label %choose
choose:
  %useful = call i64 @llvm.smin.i64(i64 %count, i64 %threads)
  %is_parallel = icmp sgt i64 %useful, 1
  br i1 %is_parallel, label %take, label %alone
take:
  %taken = call i1 @pyopt.pool.take()
  br i1 %taken, label %share, label %alone
alone:
  call void %body(ptr %context, i64 0, i64 %count)
  br label %done
share:
  %others = sub i64 %useful, 1
  %wanted = call i64 @llvm.smin.i64(i64 %others, i64 256)
  %workers = call i64 @pyopt.pool.grow(i64 %wanted)
  %shares = add i64 %workers, 1
  %job.0 = insertvalue { ptr, ptr, i64, i64 } poison, ptr %body, 0
  %job.1 = insertvalue { ptr, ptr, i64, i64 } %job.0, ptr %context, 1
  %job.2 = insertvalue { ptr, ptr, i64, i64 } %job.1, i64 %count, 2
  %job = insertvalue { ptr, ptr, i64, i64 } %job.2, i64 %shares, 3
  store { ptr, ptr, i64, i64 } %job, ptr @pyopt.pool.job
  call void @pyopt.pool.wake(i64 %workers)
  call void @pyopt.pool.run_share(i64 0)
  br label %test
test:
  %finished = phi i64 [ 0, %share ], [ %next, %wait ]
  %more = icmp slt i64 %finished, %workers
  br i1 %more, label %wait, label %release
wait:
  call void @pyopt.pool.wait(ptr @pyopt.pool.finished)
  %next = add i64 %finished, 1
  br label %test
release:
  store atomic i32 0, ptr @pyopt.pool.holder release, align 4
  br label %done
done:
  ret void
}

; Ends the workers. It runs before the code that they are in is unloaded.
define internal void @pyopt.pool.stop() {
entry:
  %taken = call i1 @pyopt.pool.take()
  br i1 %taken, label %dismiss, label %done
dismiss:
  %workers = load i64, ptr @pyopt.pool.started
  store ptr null, ptr @pyopt.pool.job
  call void @pyopt.pool.wake(i64 %workers)
  br label %test
test:
  %worker = phi i64 [ 0, %dismiss ], [ %next, %join ]
  %more = icmp slt i64 %worker, %workers
  br i1 %more, label %join, label %release
join:
  %address = getelementptr i64, ptr @pyopt.pool.threads, i64 %worker
  %thread = load i64, ptr %address
  call i32 @pthread_join(i64 %thread, ptr null)
  %next = add i64 %worker, 1
  br label %test
release:
  store i64 0, ptr @pyopt.pool.started
  store atomic i32 0, ptr @pyopt.pool.holder release, align 4
  br label %done
done:
  ret void
}
