//! Random C functions with no undefined behaviour, rich in what a vectoriser can get wrong.

use fastrand::Rng;

/// Words in the input, which indices are kept below.
pub const INPUT_WORDS: usize = 1024;
/// Output words for each item.
pub const ROWS: usize = 6;

const PRELUDE: &str = "#include <stdint.h>
#include <stdlib.h>
typedef uint8_t u8; typedef uint32_t u32; typedef uint64_t u64; typedef int32_t i32; typedef int64_t i64;
typedef struct { u32 low; double high; } Pair;
#ifndef FAULT
#define FAULT abort()
#endif
#define NOINLINE static __attribute__((noinline))
#define PARAMS u64 i, const u32 *in, u32 *out, u32 n, u32 w
static i64 least(i64 a, i64 b) { return a < b ? a : b; }
static i64 most(i64 a, i64 b) { return a > b ? a : b; }
static u64 clamp(i64 at) { return least(most(at, 0), 1023); }
static i32 quotient(i32 a, i32 b) { return b == 0 || (a == INT32_MIN && b == -1) ? a : a / b; }
typedef struct { u8 at[3]; } Three; typedef struct { uint16_t at[3]; } Six;
NOINLINE u32 sum(Three a, Six b) { return a.at[0] + a.at[1] * 3 + a.at[2] * 5 + b.at[0] * 7 + b.at[1] * 11 + b.at[2] * 13; }
static u32 record(const u32 *in, u64 at, u32 step) { return sum(((const Three *)in)[at], ((const Six *)in)[at + step]); }
static u32 whole(double x) { return x > -1e9 && x < 1e9 ? (u32)(i32)x : 7; }
NOINLINE u32 descend(u32 x, u32 depth) { if (x % 1021 == 5) FAULT; return depth ? 3 * descend(x * 5 + 1, depth - 1) ^ x / 7 : x; }
NOINLINE Pair split(u32 x, u32 *counter) { ++*counter; return (Pair){x >> 3, x & 1 ? x * 0.5 : -1.0}; }
";

pub struct Generator {
    random: Rng,
    text: String,
    helpers: usize,
    in_helper: bool,
    /// The counters of the loops around the current statement.
    loops: Vec<String>,
    names: usize,
}

impl Generator {
    /// A file whose entries are `entry0` and so on.
    pub fn file(seed: u64, entries: usize) -> String {
        let mut generator = Self {
            random: Rng::with_seed(seed),
            text: PRELUDE.into(),
            helpers: 0,
            in_helper: true,
            loops: Vec::new(),
            names: 0,
        };
        for helper in 0..2 {
            generator.function(&format!("NOINLINE u32 helper{helper}(PARAMS, u32 a, u64 c)"), "", 1 + helper);
            generator.helpers += 1;
        }
        generator.in_helper = false;
        for entry in 0..entries {
            generator.function(&format!("void entry{entry}(PARAMS)"), "u32 a = in[i]; u64 c = i;", 3);
        }
        generator.text
    }

    fn line(&mut self, line: &str) {
        self.text.extend([line, "\n"]);
    }

    fn function(&mut self, head: &str, start: &str, depth: u32) {
        self.line(&format!(
            "{head} {{\n{start} u32 b = w, local[8] = {{1, 2, 3}}, own[12] = {{0}}; float f = 1; double d = w;"
        ));
        self.block(depth);
        let exit = self.exit();
        self.line(&format!("{exit}\n}}"));
    }

    fn exit(&mut self) -> String {
        let digest = "a ^ b * 3 ^ (u32)(c ^ c >> 32) * 5 ^ whole(f) * 7 ^ whole(d) * 11 ^ local[a & 7] ^ own[b % 12] ^ own[w % 12]";
        let salt = self.random.u8(..);
        if self.in_helper {
            format!("return ({digest}) + {salt};")
        } else {
            format!("out[i] = ({digest}) + {salt}; return;")
        }
    }

    fn block(&mut self, depth: u32) {
        for _ in 0..self.random.u32(1..=2) + depth / 3 {
            self.statement(depth);
        }
    }

    fn nested(&mut self, head: &str, depth: u32, tail: &str) {
        self.line(head);
        self.block(depth - 1);
        self.line(tail);
    }

    fn statement(&mut self, depth: u32) {
        let (condition, value) = (self.condition(), self.value(1));
        self.names += 1;
        let k = format!("k{}", self.names);
        match if depth == 0 { self.random.u32(8..24) } else { self.random.u32(0..12) } {
            0 | 1 => self.nested(&format!("if ({condition}) {{"), depth, "}"),
            2 | 3 => {
                self.nested(&format!("if ({condition}) {{"), depth, "} else");
                self.nested("{", depth, "}");
            }
            4..=6 => {
                let start = self.pick(&["0", "0", "-2", "(i32)(i % w) - 2"]);
                let count = self.pick(&["3", "w % 5", "w % 3 + 1", "a % 4", "i % 5", "i / w % 3"]);
                self.loops.push(k.clone());
                let head = format!("for (i32 {k} = {start}, {k}_end = {k} + (i32)({count}); {k} < {k}_end; {k}++) {{");
                self.nested(&head, depth, "}");
                self.loops.pop();
            }
            7 if self.random.bool() => {
                self.nested(&format!("switch (({value}) % 4) {{ case 0: {{"), depth, "}");
                self.nested("case 1: {", depth, "} break;");
                self.nested("case 3: {", depth, "} }");
            }
            // A loop with two ways in.
            7 => {
                self.nested(&format!("{{ u32 {k} = 0; if ({condition}) goto {k}_middle;\n{k}_top: {{"), depth, "}");
                self.nested(&format!("{k}_middle: {{"), depth, &format!("}} if (++{k} < b % 3) goto {k}_top; }}"));
            }
            8 => {
                let exit = self.exit();
                self.line(&format!("if ({condition} && ({value}) % 3 == 0) {{ {exit} }}"));
            }
            9 => {
                let rarity = self.pick(&["31", "211", "1009"]);
                self.line(&format!("if ({condition} && (({value}) ^ in[i]) % {rarity} == 1) FAULT;"));
            }
            10 | 12 | 13 if !self.loops.is_empty() => {
                let jump = self.pick(&["break", "continue"]);
                self.line(&format!("if ({condition}) {jump};"));
            }
            11 | 14 if self.helpers > 0 => {
                let (helper, index) = (self.random.usize(..self.helpers), self.index(2));
                self.line(&format!("b += helper{helper}(i, in, out, n, w, {value}, {index});"));
            }
            15 => {
                let place =
                    self.pick(&["n + i", "3 * n - 1 - i", "3 * n + 2 * i", "3 * n + 2 * i + 1", "5 * n + (i + w) % n"]);
                self.line(&format!("out[{place}] += {value};"));
            }
            16 if self.random.bool() => {
                let place = self.pick(&["a % 12", "w % 12", "5"]);
                self.line(&format!("own[{place}] += {value};"));
            }
            16 => self.line(&format!("local[b & 7] += {value};")),
            17 if self.random.bool() => self.line(&format!("b ^= descend({value}, a % 3);")),
            17 => self.line(&format!("{{ Pair pair = split({value}, &local[2]); a += pair.low; d += pair.high; }}")),
            18 if self.random.bool() => {
                let (index, sign) = (self.index(2), self.pick(&["u64", "i64"]));
                self.line(&format!("f = f * 0.5f + (float)({sign}){index};"));
            }
            18 => self.line(&format!("f = f * 0.5f + (float)(({value}) & 0xfff); d = d / 3 - f;")),
            19 => {
                let index = self.index(3);
                self.line(&format!("c = {index};"));
            }
            _ => {
                let target = self.pick(&["a = a * 3 +", "b +=", "b =", "a ^=", "c += 0x100000001ull *"]);
                self.line(&format!("{target} ({value});"));
            }
        }
    }

    fn pick(&mut self, choices: &[&'static str]) -> &'static str {
        choices[self.random.usize(..choices.len())]
    }

    fn counter(&mut self) -> String {
        self.random.choice(&self.loops).cloned().unwrap_or_else(|| "(i32)w".into())
    }

    fn condition(&mut self) -> String {
        let relation = self.pick(&["<", ">=", "==", "!=", "<=", ">"]);
        match self.random.u32(0..6) {
            0 => format!("(w + {}) % 3 {relation} 1", self.counter()),
            1 => format!("{} {relation} {}", self.index(2), self.index(1)),
            3 if self.random.bool() => format!("(({} < 0) | ({} < 0))", self.index(2), self.index(1)),
            2 => format!("(u32){} {relation} {}u", self.index(2), self.random.u32(0..200)),
            _ => format!("({}) % 4 {relation} {}", self.value(1), self.random.u32(1..3)),
        }
    }

    /// An `i64` that mostly counts up with the item, or is the same for neighbours.
    fn index(&mut self, depth: u32) -> String {
        if depth == 0 {
            return match self.random.u32(0..8) {
                0 => format!("(i64){}", self.counter()),
                1 => format!("(i64){}", self.random.i32(-40..200)),
                2 => "(i64)(i32)c".into(),
                _ => "(i64)i".into(),
            };
        }
        let (x, y) = (self.index(depth - 1), self.index(0));
        let form = self.pick(&[
            "X + Y",
            "X - Y",
            "Y - X",
            "X * 2",
            "X * 3",
            "X * 7",
            "X % w",
            "X / w",
            "(u64)X % w",
            "(u64)X / w * w + Y",
            "(u32)X % w",
            "(i32)X / (i32)w",
            "X & 127",
            "X & (w - 1)",
            "X & -64",
            "X >> 6",
            "(u32)X >> 7",
            "X % 100",
            "least(X, Y)",
            "most(X, Y)",
            "(u8)X",
            "(int8_t)X",
            "(u32)X + 0xffffff80u",
            "(i32)((u32)X + 0x7fffff80u)",
            "X < 0 ? -X : X",
            "X < 50 ? w : X",
            "(u64)X > w ? (u64)X - w : 0",
            "~X",
        ]);
        // Through 32 bits at the end of each long chain, so that no signed sum can overflow.
        let result = form.replace('X', &x).replace('Y', &y);
        if form.contains("u64") { format!("((i64)(i32)({result}))") } else { format!("((i64)({result}))") }
    }

    /// A `u32`.
    fn value(&mut self, depth: u32) -> String {
        let index = self.index(2);
        match if depth == 0 && self.random.bool() {
            self.random.u32(0..4)
        } else if depth == 0 {
            self.random.u32(0..8)
        } else {
            self.random.u32(0..16)
        } {
            0 | 1 => self
                .pick(&["a", "b", "(u32)c", "w", "local[a & 7]", "local[1]", "own[w % 11]", "own[a % 12]", "whole(f)"])
                .into(),
            2 => format!("(u32){}", self.counter()),
            3 => format!("(u32){index}"),
            4 | 5 => format!("in[clamp({index})]"),
            6 => format!("((u64){index} < 1024 ? in[{index}] : 9u)"),
            7 if self.random.bool() => format!("record(in, clamp({index}) % 512, {})", self.random.u32(0..2)),
            7 => format!("(u32)((const u8 *)in)[(u64){index} % 4096]"),
            _ => {
                let (x, y) = (self.value(depth - 1), self.value(depth - 1));
                let form = self.pick(&[
                    "X + Y",
                    "X * Y",
                    "X ^ Y >> 3",
                    "X << (Y & 31)",
                    "X / (Y | 1)",
                    "X % (Y % 50 + 1)",
                    "(u32)quotient(X, (i32)Y >> 29)",
                    "(u32)(c / (X | 1ull)) + Y",
                    "X > Y ? X : b",
                    "(u32)__builtin_popcount(X) - Y",
                ]);
                let (before, after) = form.split_once('Y').expect("each form has both");
                format!("({}{y}{})", before.replace('X', &x), after.replace('X', &x))
            }
        }
    }
}
