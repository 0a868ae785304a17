declare i64 @__kernlift_strlen(ptr)
declare i32 @__kernlift_print_format(ptr, i64, ptr, i64, ptr, ptr, i1 zeroext)
declare ptr @malloc(i64)

@stdout = constant ptr inttoptr (i64 1 to ptr)
@stderr = constant ptr inttoptr (i64 2 to ptr)
@kernlift.print.has_long_double = constant i1 false

define i32 @kernlift.print.to_stream(ptr %stream, ptr %format, ptr %list) {
  %console = call ptr @__kernlift_console()
  %label = call i64 @kernlift.print.label(ptr %stream)
  %wide = load i1, ptr @kernlift.print.has_long_double
  %count = call i32 @__kernlift_print_format(ptr %console, i64 %label, ptr null, i64 0, ptr %format, ptr %list, i1 zeroext %wide)
  ret i32 %count
}

define i32 @kernlift.print.to_string(ptr %string, i64 %size, ptr %format, ptr %list) {
  %wide = load i1, ptr @kernlift.print.has_long_double
  %count = call i32 @__kernlift_print_format(ptr null, i64 -1, ptr %string, i64 %size, ptr %format, ptr %list, i1 zeroext %wide)
  ret i32 %count
}

define i32 @kernlift.print.to_heap(ptr %result, ptr %format, ptr %list) {
  %length = call i32 @kernlift.print.to_string(ptr null, i64 0, ptr %format, ptr %list)
  %is_valid = icmp sge i32 %length, 0
  br i1 %is_valid, label %write, label %end
write:
  %bytes = zext i32 %length to i64
  %size = add i64 %bytes, 1
  %string = call ptr @malloc(i64 %size)
  store ptr %string, ptr %result
  call i32 @kernlift.print.to_string(ptr %string, i64 %size, ptr %format, ptr %list)
  br label %end
end:
  ret i32 %length
}

; CUDA's `vprintf`, whose values are packed. A first offset of -1 says so.
define i32 @kernlift.print.packed(ptr %format, ptr %values) {
  %list = alloca { i32, i32, ptr, ptr }
  %filled = insertvalue { i32, i32, ptr, ptr } { i32 -1, i32 0, ptr null, ptr null }, ptr %values, 2
  store { i32, i32, ptr, ptr } %filled, ptr %list
  %count = call i32 @kernlift.print.to_stream(ptr inttoptr (i64 1 to ptr), ptr %format, ptr %list)
  ret i32 %count
}

define i32 @puts(ptr %text) {
  %length = call i64 @__kernlift_strlen(ptr %text)
  call void @kernlift.print.text(ptr inttoptr (i64 1 to ptr), ptr %text, i64 %length)
  call i32 @kernlift.print.byte(ptr inttoptr (i64 1 to ptr), i8 10)
  %short = trunc i64 %length to i32
  %count = add i32 %short, 1
  ret i32 %count
}

define i32 @putchar(i32 %character) {
  %byte = trunc i32 %character to i8
  %result = call i32 @kernlift.print.byte(ptr inttoptr (i64 1 to ptr), i8 %byte)
  ret i32 %result
}

define i32 @fflush(ptr %stream) {
  ret i32 0
}
