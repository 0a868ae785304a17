//! `std::cout`, `std::cerr` and `std::clog` of libstdc++. Each item has its own flags, as a thread-local.

use kernlift_llvm::Module;

use crate::references::symbols_in;

const IR: &str = include_str!("cpp.ll");

/// Each with its stream's number.
const STREAMS: [(&str, u32); 3] = [("_ZSt4cout", 1), ("_ZSt4cerr", 2), ("_ZSt4clog", 2)];
/// `skipws | dec`
const FLAGS: u32 = 0x1002;

/// The functions of `<<` that the headers do not define: the symbol, the parameters, an instruction that makes
/// `%bits` of them, and the support's routine with its last arguments.
const INSERTERS: [(&str, &str, &str, &str, &str); 11] = [
    (
        "_ZSt16__ostream_insertIcSt11char_traitsIcEERSt13basic_ostreamIT_T0_ES6_PKS3_l",
        "ptr %text, i64 %length",
        "",
        "padded",
        "ptr %text, i64 %length",
    ),
    ("_ZNSolsEs", "i16 signext %x", "%bits = sext i16 %x to i64", "integer", "i64 %bits, i32 16"),
    ("_ZNSolsEi", "i32 %x", "%bits = sext i32 %x to i64", "integer", "i64 %bits, i32 32"),
    ("_ZNSo9_M_insertIlEERSoT_", "i64 %x", "", "integer", "i64 %x, i32 64"),
    ("_ZNSo9_M_insertIxEERSoT_", "i64 %x", "", "integer", "i64 %x, i32 64"),
    ("_ZNSo9_M_insertImEERSoT_", "i64 %x", "", "integer", "i64 %x, i32 0"),
    ("_ZNSo9_M_insertIyEERSoT_", "i64 %x", "", "integer", "i64 %x, i32 0"),
    ("_ZNSo9_M_insertIbEERSoT_", "i1 zeroext %x", "", "bool", "i1 zeroext %x"),
    ("_ZNSo9_M_insertIPKvEERSoT_", "ptr %x", "%bits = ptrtoint ptr %x to i64", "address", "i64 %bits"),
    ("_ZNSo9_M_insertIdEERSoT_", "double %x", "", "double", "double %x"),
    (
        "_ZNSo9_M_insertIeEERSoT_",
        "x86_fp80 %x",
        "%narrow = bitcast x86_fp80 %x to i80\n%bits = zext i80 %narrow to i128",
        "extended",
        "i128 %bits",
    ),
];

pub fn definitions(module: &Module) -> String {
    let streams: Vec<_> = STREAMS.iter().filter_map(|(name, _)| module.global(name)).collect();
    // A variable cannot start out pointing to a thread-local, so that stays refused.
    let is_pointed_to = || module.variables().iter().flat_map(|it| symbols_in(**it)).any(|it| streams.contains(&it));
    if streams.is_empty() || is_pointed_to() {
        return String::new();
    }
    let widened: String = (0..=u8::MAX).map(|byte| format!("\\{byte:02x}")).collect();
    let mut text = format!(
        "{IR}@kernlift.print.ctype = constant {{ [7 x ptr], i8, [256 x i8] }}
            {{ [7 x ptr] zeroinitializer, i8 1, [256 x i8] c\"{widened}\" }}\n"
    );
    for (name, number) in STREAMS {
        text += &format!(
            "@{name} = thread_local global %kernlift.ostream {{
                ptr getelementptr (i8, ptr @kernlift.print.ostream_table, i64 24), ptr null, i64 6, i64 0, i32 {FLAGS},
                i32 0, i32 0, [23 x i64] zeroinitializer, i8 32, i8 1, ptr inttoptr (i64 {number} to ptr),
                ptr @kernlift.print.ctype, [2 x ptr] zeroinitializer }}\n"
        );
    }
    for (symbol, params, conversion, routine, args) in INSERTERS {
        text += &format!(
            "define ptr @{symbol}(ptr %ostream, {params}) {{
                %console = call ptr @__kernlift_console()
                %stream = call ptr @kernlift.print.stream_of(ptr %ostream)
                %label = call i64 @kernlift.print.label(ptr %stream)
                {conversion}
                call void @__kernlift_print_{routine}(ptr %console, i64 %label, ptr %ostream, {args})
                ret ptr %ostream\n}}\n"
        );
    }
    text
}
