; POSIX's mutexes and `pthread_once`, over the locks of `once.ll`, so an item that faults gives up those it holds.
;
; A mutex has 40 bytes: our lock, how many more times its holder took it, and from byte 16 a %held. That starts with
; glibc's kind of mutex, of which the lowest bit says that it is recursive.

define i32 @pthread_mutex_trylock(ptr %mutex) {
  %node = getelementptr i8, ptr %mutex, i64 16
  %is_taken = call i1 @kernlift.once.try_lock(ptr %mutex, i32 0, ptr %node)
  br i1 %is_taken, label %first, label %busy
first:
  %count = getelementptr i8, ptr %mutex, i64 4
  store i32 0, ptr %count
  ret i32 0
busy:
  %link = call ptr @kernlift.once.link_to(ptr %node)
  %found = load ptr, ptr %link
  %is_mine = icmp ne ptr %found, null
  br i1 %is_mine, label %mine, label %fail
mine:
  %kind = load i32, ptr %node
  %is_recursive = trunc i32 %kind to i1
  br i1 %is_recursive, label %again, label %fail
again:
  %place = getelementptr i8, ptr %mutex, i64 4
  %old = load i32, ptr %place
  %new = add i32 %old, 1
  store i32 %new, ptr %place
  ret i32 0
fail:
  ret i32 16 ; EBUSY
}

define i32 @pthread_mutex_lock(ptr %mutex) {
  br label %try
try:
  %error = call i32 @pthread_mutex_trylock(ptr %mutex)
  %is_mine = icmp eq i32 %error, 0
  br i1 %is_mine, label %end, label %try
end:
  ret i32 0
}

define i32 @pthread_mutex_unlock(ptr %mutex) {
  %count = getelementptr i8, ptr %mutex, i64 4
  %old = load i32, ptr %count
  %is_last = icmp eq i32 %old, 0
  br i1 %is_last, label %release, label %keep
keep:
  %new = sub i32 %old, 1
  store i32 %new, ptr %count
  ret i32 0
release:
  %node = getelementptr i8, ptr %mutex, i64 16
  %link = call ptr @kernlift.once.link_to(ptr %node)
  %outer_place = getelementptr %held, ptr %node, i64 0, i32 2
  %outer = load ptr, ptr %outer_place
  store ptr %outer, ptr %link
  store atomic i32 0, ptr %mutex release, align 4
  ret i32 0
}

; The pointer that leads to %node among the locks that this item holds, or else the null at their end.
define ptr @kernlift.once.link_to(ptr %node) {
start:
  br label %look
look:
  %link = phi ptr [ @kernlift.once.innermost, %start ], [ %next, %look ]
  %found = load ptr, ptr %link
  %next = getelementptr %held, ptr %found, i64 0, i32 2
  %is_it = icmp eq ptr %found, %node
  %is_end = icmp eq ptr %found, null
  %stops = or i1 %is_it, %is_end
  br i1 %stops, label %end, label %look
end:
  ret ptr %link
}

; Its state is 0 at first, 1 while running, and 2 when complete.
define i32 @pthread_once(ptr %once, ptr %function) cold {
  %node = alloca %held
  br label %look
look:
  %state = load atomic i32, ptr %once acquire, align 4
  switch i32 %state, label %look [ i32 0, label %try  i32 2, label %end ]
try:
  %is_mine = call i1 @kernlift.once.try_lock(ptr %once, i32 0, ptr %node)
  br i1 %is_mine, label %run, label %look
run:
  call void %function()
  call void @kernlift.once.unlock(ptr %once, i32 2)
  br label %end
end:
  ret i32 0
}

; `std::call_once` passes its closure in these.
@_ZSt15__once_callable = thread_local global ptr null
@_ZSt11__once_call = thread_local global ptr null

define void @__once_proxy() {
  %function = load ptr, ptr @_ZSt11__once_call
  call void %function()
  ret void
}
