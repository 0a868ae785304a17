; The destructors of an item's thread-locals. Each variable registers at most one, so CAPACITY is their number.

@kernlift.destructors = thread_local global [CAPACITY x { ptr, ptr }] undef
@kernlift.destructor_count = thread_local global i32 0

define void @kernlift.add_destructor(ptr %destructor, ptr %object) {
  %count = load i32, ptr @kernlift.destructor_count
  %slot = getelementptr { ptr, ptr }, ptr @kernlift.destructors, i32 %count
  store ptr %destructor, ptr %slot
  %second = getelementptr ptr, ptr %slot, i32 1
  store ptr %object, ptr %second
  %more = add i32 %count, 1
  store i32 %more, ptr @kernlift.destructor_count
  ret void
}

; The last comes first. A destructor may add another.
define void @kernlift.run_destructors() noinline {
  br label %next
next:
  %count = load i32, ptr @kernlift.destructor_count
  %is_empty = icmp eq i32 %count, 0
  br i1 %is_empty, label %end, label %run
run:
  %last = sub i32 %count, 1
  store i32 %last, ptr @kernlift.destructor_count
  %slot = getelementptr { ptr, ptr }, ptr @kernlift.destructors, i32 %last
  %destructor = load ptr, ptr %slot
  %second = getelementptr ptr, ptr %slot, i32 1
  %object = load ptr, ptr %second
  call void %destructor(ptr %object)
  br label %next
end:
  ret void
}
