define i32 @fputs(ptr %text, ptr %stream) {
  %length = call i64 @__kernlift_strlen(ptr %text)
  call void @kernlift.print.text(ptr %stream, ptr %text, i64 %length)
  ret i32 1
}

define i32 @fputc(i32 %character, ptr %stream) {
  %byte = trunc i32 %character to i8
  %result = call i32 @kernlift.print.byte(ptr %stream, i8 %byte)
  ret i32 %result
}

define i32 @putc(i32 %character, ptr %stream) {
  %result = call i32 @fputc(i32 %character, ptr %stream)
  ret i32 %result
}

define i64 @fwrite(ptr %elements, i64 %size, i64 %count, ptr %stream) {
  %length = mul i64 %size, %count
  call void @kernlift.print.text(ptr %stream, ptr %elements, i64 %length)
  %is_empty = icmp eq i64 %length, 0
  %written = select i1 %is_empty, i64 0, i64 %count
  ret i64 %written
}

define i32 @setvbuf(ptr %stream, ptr %buffer, i32 %mode, i64 %size) {
  ret i32 0
}

define void @setbuf(ptr %stream, ptr %buffer) {
  ret void
}

; An item's output is whole in any case.
define void @flockfile(ptr %stream) {
  ret void
}

define void @funlockfile(ptr %stream) {
  ret void
}
