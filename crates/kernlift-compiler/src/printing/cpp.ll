; libstdc++'s `std::ostream`. Its inline functions read and write the fields, so they have their real places.
; The stream's number stands where the pointer to its buffer would.

; Precision, width, flags, exceptions, state; fill and whether that is set; the buffer, and the `std::ctype`.
%kernlift.ostream = type { ptr, ptr, i64, i64, i32, i32, i32, [23 x i64], i8, i8, ptr, ptr, [2 x ptr] }

; Three words before where an object points, its table has the offset of the `std::basic_ios`.
@kernlift.print.ostream_table = constant [4 x i64] [i64 8, i64 0, i64 0, i64 0]

declare void @__kernlift_print_padded(ptr, i64, ptr, ptr, i64)
declare void @__kernlift_print_integer(ptr, i64, ptr, i64, i32)
declare void @__kernlift_print_bool(ptr, i64, ptr, i1 zeroext)
declare void @__kernlift_print_address(ptr, i64, ptr, i64)
declare void @__kernlift_print_double(ptr, i64, ptr, double)
declare void @__kernlift_print_extended(ptr, i64, ptr, i128)

define ptr @kernlift.print.stream_of(ptr %ostream) {
  %field = getelementptr %kernlift.ostream, ptr %ostream, i64 0, i32 10
  %stream = load ptr, ptr %field
  ret ptr %stream
}

define ptr @_ZNSo5writeEPKcl(ptr %ostream, ptr %text, i64 %length) {
  %stream = call ptr @kernlift.print.stream_of(ptr %ostream)
  %field = getelementptr %kernlift.ostream, ptr %ostream, i64 0, i32 6
  %state = load i32, ptr %field
  %is_good = icmp eq i32 %state, 0
  %written = select i1 %is_good, i64 %length, i64 0
  call void @kernlift.print.text(ptr %stream, ptr %text, i64 %written)
  ret ptr %ostream
}

define ptr @_ZNSo3putEc(ptr %ostream, i8 signext %byte) {
  %text = alloca i8
  store i8 %byte, ptr %text
  call ptr @_ZNSo5writeEPKcl(ptr %ostream, ptr %text, i64 1)
  ret ptr %ostream
}

define ptr @_ZNSo5flushEv(ptr %ostream) {
  ret ptr %ostream
}

define void @_ZNSt9basic_iosIcSt11char_traitsIcEE5clearESt12_Ios_Iostate(ptr %ios, i32 %state) {
  %field = getelementptr i8, ptr %ios, i64 32
  store i32 %state, ptr %field
  ret void
}

; Our `std::ctype` says that its table is ready.
define void @_ZNKSt5ctypeIcE13_M_widen_initEv(ptr %ctype) {
  ret void
}

define zeroext i1 @_ZNSt8ios_base15sync_with_stdioEb(i1 zeroext %wanted) {
  ret i1 true
}
