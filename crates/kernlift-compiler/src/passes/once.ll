; Initialisation on first use. One item does it, while the others spin.

; A lock that this item holds: a word that is not ours, what the lock held before, the next outer one, and the lock.
%held = type { i32, i32, ptr, ptr }

@kernlift.once.innermost = thread_local global ptr null

define i1 @kernlift.once.try_lock(ptr %lock, i32 %free, ptr %node) {
  %exchange = cmpxchg ptr %lock, i32 %free, i32 1 acquire acquire
  %is_mine = extractvalue { i32, i1 } %exchange, 1
  br i1 %is_mine, label %hold, label %end
hold:
  %outer = load ptr, ptr @kernlift.once.innermost
  %free_place = getelementptr %held, ptr %node, i64 0, i32 1
  %outer_place = getelementptr %held, ptr %node, i64 0, i32 2
  %lock_place = getelementptr %held, ptr %node, i64 0, i32 3
  store i32 %free, ptr %free_place
  store ptr %outer, ptr %outer_place
  store ptr %lock, ptr %lock_place
  store ptr %node, ptr @kernlift.once.innermost
  br label %end
end:
  ret i1 %is_mine
}

define void @kernlift.once.unlock(ptr %lock, i32 %state) {
  %node = load ptr, ptr @kernlift.once.innermost
  %outer_place = getelementptr %held, ptr %node, i64 0, i32 2
  %outer = load ptr, ptr %outer_place
  store ptr %outer, ptr @kernlift.once.innermost
  store atomic i32 %state, ptr %lock release, align 4
  ret void
}

; An item that faults leaves its initialisations to the next one, which would otherwise spin for ever.
define void @kernlift.once.abandon() {
  br label %next
next:
  %node = load ptr, ptr @kernlift.once.innermost
  %is_none = icmp eq ptr %node, null
  br i1 %is_none, label %end, label %undo
undo:
  %whole = load %held, ptr %node
  %lock = extractvalue %held %whole, 3
  %free = extractvalue %held %whole, 1
  call void @kernlift.once.unlock(ptr %lock, i32 %free)
  br label %next
end:
  ret void
}

; C++'s guard has 8 bytes. Callers test the first, and the last four are our lock.
define i32 @kernlift.once.acquire_guard(ptr %guard, ptr %node) cold {
  %lock = getelementptr i8, ptr %guard, i64 4
  br label %look
look:
  %done = load atomic i8, ptr %guard acquire, align 4
  %is_done = icmp ne i8 %done, 0
  br i1 %is_done, label %end, label %try
try:
  %is_mine = call i1 @kernlift.once.try_lock(ptr %lock, i32 0, ptr %node)
  br i1 %is_mine, label %end, label %look
end:
  %must_run = phi i32 [ 0, %look ], [ 1, %try ]
  ret i32 %must_run
}

; The lock stays taken, so no one else can start.
define void @kernlift.once.release_guard(ptr %guard) cold {
  %lock = getelementptr i8, ptr %guard, i64 4
  call void @kernlift.once.unlock(ptr %lock, i32 1)
  store atomic i8 1, ptr %guard release, align 4
  ret void
}

; Rust's `Once` is 0 when complete, 1 while running, and 2 when poisoned. The closure is a `dyn FnMut(&OnceState)`.
define void @kernlift.once.call(ptr %once, ptr %closure, ptr %vtable) cold {
  %node = alloca %held
  %once_state = alloca { i32, i8 }
  br label %look
look:
  %state = load atomic i32, ptr %once acquire, align 4
  switch i32 %state, label %try [ i32 0, label %end  i32 1, label %look ]
try:
  %is_mine = call i1 @kernlift.once.try_lock(ptr %once, i32 %state, ptr %node)
  br i1 %is_mine, label %run, label %look
run:
  %is_poisoned = icmp eq i32 %state, 2
  %poisoned = zext i1 %is_poisoned to i8
  %initial = insertvalue { i32, i8 } zeroinitializer, i8 %poisoned, 1
  store { i32, i8 } %initial, ptr %once_state
  %slot = getelementptr i8, ptr %vtable, i64 32
  %call_mut = load ptr, ptr %slot, !invariant.load !{}
  call void %call_mut(ptr %closure, ptr %once_state)
  %outcome = load i32, ptr %once_state
  call void @kernlift.once.unlock(ptr %once, i32 %outcome)
  br label %end
end:
  ret void
}
