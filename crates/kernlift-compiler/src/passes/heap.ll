; Each language's allocator, over the routines of the support's heap. All are inlined, so a fault has its caller's line.

declare ptr @__kernlift_heap()
declare i64 @__kernlift_worker()
declare ptr @__kernlift_heap_allocate(ptr, i64, i64, i64)
declare ptr @__kernlift_heap_resize(ptr, i64, ptr, i64, i64)
declare void @__kernlift_heap_free(ptr, i64, ptr)
declare void @kernlift.out_of_heap(i64) noreturn

define ptr @kernlift.heap.checked(ptr %memory, i64 %bytes) #0 {
  %is_null = icmp eq ptr %memory, null
  br i1 %is_null, label %fail, label %end
fail:
  call void @kernlift.out_of_heap(i64 %bytes)
  unreachable
end:
  ret ptr %memory
}

; The attributes let LLVM remove a block that nothing reads, as it does on the host.
define ptr @kernlift.heap.allocate(i64 %bytes, i64 %align) #0 {
  %heap = call ptr @__kernlift_heap()
  %worker = call i64 @__kernlift_worker()
  %memory = call noalias align 16 ptr @__kernlift_heap_allocate(ptr %heap, i64 %worker, i64 %bytes, i64 %align)
    allockind("alloc,uninitialized") "alloc-family"="kernlift"
  %checked = call ptr @kernlift.heap.checked(ptr %memory, i64 %bytes)
  ret ptr %checked
}

define ptr @kernlift.heap.zeroed(i64 %bytes, i64 %align) #0 {
  %memory = call ptr @kernlift.heap.allocate(i64 %bytes, i64 %align)
  call void @llvm.memset.p0.i64(ptr align 16 %memory, i8 0, i64 %bytes, i1 false)
  ret ptr %memory
}

define ptr @kernlift.heap.resize(ptr %old, i64 %old_bytes, i64 %align, i64 %bytes) #0 {
  %heap = call ptr @__kernlift_heap()
  %worker = call i64 @__kernlift_worker()
  %memory = call align 16 ptr @__kernlift_heap_resize(ptr %heap, i64 %worker, ptr %old, i64 %bytes, i64 %align)
  %checked = call ptr @kernlift.heap.checked(ptr %memory, i64 %bytes)
  ret ptr %checked
}

define void @kernlift.heap.free(ptr %memory) #0 {
  %heap = call ptr @__kernlift_heap()
  %worker = call i64 @__kernlift_worker()
  call void @__kernlift_heap_free(ptr %heap, i64 %worker, ptr allocptr %memory)
    allockind("free") "alloc-family"="kernlift"
  ret void
}

define ptr @kernlift.heap.malloc(i64 %bytes) #0 {
  %memory = call ptr @kernlift.heap.allocate(i64 %bytes, i64 16)
  ret ptr %memory
}

define ptr @kernlift.heap.memalign(i64 %align, i64 %bytes) #0 {
  %memory = call ptr @kernlift.heap.allocate(i64 %bytes, i64 %align)
  ret ptr %memory
}

define i32 @kernlift.heap.posix_memalign(ptr %result, i64 %align, i64 %bytes) #0 {
  %bits = call i64 @llvm.ctpop.i64(i64 %align)
  %is_power = icmp eq i64 %bits, 1
  %holds_pointer = icmp uge i64 %align, 8
  %is_valid = and i1 %is_power, %holds_pointer
  br i1 %is_valid, label %valid, label %invalid
valid:
  %memory = call ptr @kernlift.heap.allocate(i64 %bytes, i64 %align)
  store ptr %memory, ptr %result
  ret i32 0
invalid:
  ret i32 22 ; EINVAL
}

; A product that overflows is more than any heap has.
define i64 @kernlift.heap.product(i64 %count, i64 %size) #0 {
  %product = call { i64, i1 } @llvm.umul.with.overflow.i64(i64 %count, i64 %size)
  %low = extractvalue { i64, i1 } %product, 0
  %overflows = extractvalue { i64, i1 } %product, 1
  %bytes = select i1 %overflows, i64 -1, i64 %low
  ret i64 %bytes
}

define ptr @kernlift.heap.calloc(i64 %count, i64 %size) #0 {
  %bytes = call i64 @kernlift.heap.product(i64 %count, i64 %size)
  %memory = call ptr @kernlift.heap.zeroed(i64 %bytes, i64 16)
  ret ptr %memory
}

; As in glibc, a size of 0 frees.
define ptr @kernlift.heap.realloc(ptr %old, i64 %bytes) #0 {
  %is_empty = icmp eq i64 %bytes, 0
  %has_old = icmp ne ptr %old, null
  %frees = and i1 %is_empty, %has_old
  br i1 %frees, label %free, label %resize
free:
  call void @kernlift.heap.free(ptr %old)
  ret ptr null
resize:
  %memory = call ptr @kernlift.heap.resize(ptr %old, i64 0, i64 16, i64 %bytes)
  ret ptr %memory
}

define ptr @kernlift.heap.reallocarray(ptr %old, i64 %count, i64 %size) #0 {
  %bytes = call i64 @kernlift.heap.product(i64 %count, i64 %size)
  %memory = call ptr @kernlift.heap.realloc(ptr %old, i64 %bytes)
  ret ptr %memory
}

define void @kernlift.heap.nothing() #0 {
  ret void
}

attributes #0 = { alwaysinline nounwind }
