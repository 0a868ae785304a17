; A stream is a number: 1 for standard output, and 2 for standard error.

declare ptr @__kernlift_console()
declare i64 @__kernlift_item()
declare void @__kernlift_print_text(ptr, i64, ptr, i64)

; That of a record, but for its length.
define i64 @kernlift.print.label(ptr %stream) {
  %item = call i64 @__kernlift_item()
  %is_error = icmp eq ptr %stream, inttoptr (i64 2 to ptr)
  %stream_bit = select i1 %is_error, i64 32768, i64 0
  %high = shl i64 %item, 16
  %label = or i64 %high, %stream_bit
  ret i64 %label
}

define void @kernlift.print.text(ptr %stream, ptr %text, i64 %length) {
  %console = call ptr @__kernlift_console()
  %label = call i64 @kernlift.print.label(ptr %stream)
  call void @__kernlift_print_text(ptr %console, i64 %label, ptr %text, i64 %length)
  ret void
}

define i32 @kernlift.print.byte(ptr %stream, i8 %byte) {
  %text = alloca i8
  store i8 %byte, ptr %text
  call void @kernlift.print.text(ptr %stream, ptr %text, i64 1)
  %result = zext i8 %byte to i32
  ret i32 %result
}
