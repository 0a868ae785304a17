//! Accesses of neighbouring fields are joined, and a large launch stores past the cache.

use kernlift::{CpuLevel, Device, Target};

use crate::load;

/// Over 16 MiB even for one word each, and with a last group that is partly empty.
const LARGE: usize = (1 << 22) + 77;

#[test]
fn records_of_each_size_are_whole_at_any_alignment() {
    let (folder, device) = (tempfile::tempdir().unwrap(), Device::open("cpu").unwrap());
    let source = folder.path().join("records.c");
    for (fields, level) in [(1, CpuLevel::Sse), (2, CpuLevel::Avx2), (3, CpuLevel::Avx512), (8, CpuLevel::Avx2)] {
        // The fields come out of order.
        let stores =
            (0..fields).rev().map(|field| format!("out[skip + {fields} * i + {field}] = 9 * i + {field} + 1;"));
        let body: String = stores.collect();
        std::fs::write(&source, format!("void fill(long i, long skip, int *out) {{ if (i != 100) {{ {body} }} }}"))
            .unwrap();
        let loaded = load::maps(&source, &["fill"], &device, Target::Cpu(level), 16);
        assert!(loaded.program.ir(Target::Cpu(level)).unwrap().contains("!nontemporal"), "{fields} fields");
        for (items, skip) in [(203, 0), (LARGE / fields + 1, 0), (LARGE / fields + 1, 1)] {
            let out = device.zeroed::<u32>(fields * items + 2).unwrap();
            let args = [skip.into(), (&out).into()];
            // SAFETY: the buffer has a record for each item.
            unsafe { loaded.module.kernel("fill").unwrap().launch_map(items as u64, &args) }.unwrap();
            let expected = |at: usize| match at.checked_sub(skip).map(|at| (at / fields, at % fields)) {
                Some((item, field)) if item < items && item != 100 => (9 * item + field + 1) as u32,
                _ => 0,
            };
            let wrong = out.to_vec().unwrap().into_iter().enumerate().find(|&(at, word)| word != expected(at));
            assert_eq!(wrong, None, "{items} records of {fields}, from word {skip}");
        }
    }
}

#[test]
fn each_item_gets_the_fields_of_the_record_that_it_chose() {
    const ITEMS: usize = 77;
    let (folder, device) = (tempfile::tempdir().unwrap(), Device::open("cpu").unwrap());
    let source = folder.path().join("fields.c");
    let words: Vec<u32> = (0..16 * 16).map(|at| 0x0101_0101 * (at % 251)).collect();
    let (table, out) = (device.upload(&words).unwrap(), device.zeroed::<u64>(ITEMS).unwrap());
    let choices: [(usize, &[usize]); 6] =
        [(1, &[0, 1]), (1, &[2, 0, 1]), (1, &[3, 0]), (1, &[7, 1, 2, 0, 4, 5, 6]), (2, &[1, 0]), (2, &[0, 1, 2, 7])];
    let body = |(at, (size, fields)): (usize, &(usize, &[usize]))| {
        let ty = ["unsigned", "unsigned long"][size - 1];
        let sum: String = fields.iter().map(|field| format!("sum = 31 * sum + record[{field}];")).collect();
        format!(
            "void sum{at}(long i, const void *table, unsigned long *out) {{
                unsigned long sum = 0;
                if (i % 5) {{ const {ty} *record = (const {ty} *)table + (i * i & 15) * {}; {sum} }}
                out[i] = sum;
            }}\n",
            16 / size
        )
    };
    std::fs::write(&source, String::from_iter(choices.iter().enumerate().map(body))).unwrap();
    let entries: Vec<_> = (0..choices.len()).map(|at| format!("sum{at}")).collect();
    for (level, width) in [(CpuLevel::Sse, 2), (CpuLevel::Avx2, 4), (CpuLevel::Avx512, 32)] {
        let module = load::maps(&source, &entries, &device, Target::Cpu(level), width).module;
        for (entry, (size, fields)) in entries.iter().zip(choices) {
            let table = kernlift::Arg::from(&table);
            // SAFETY: the table has 16 records of 16 words, and each item has a word of output.
            unsafe { module.kernel(entry).unwrap().launch_map(ITEMS as u64, &[table, (&out).into()]) }.unwrap();
            let field = |i: usize, at: usize| {
                let parts = words[i * i % 16 * 16 + at * size..][..size].iter().rev();
                parts.fold(0, |whole: u64, &part| whole << 32 | u64::from(part))
            };
            let sum = |i| fields.iter().fold(0, |sum: u64, &at| sum.wrapping_mul(31).wrapping_add(field(i, at)));
            let expected: Vec<_> = (0..ITEMS).map(|i| if i % 5 == 0 { 0 } else { sum(i) }).collect();
            assert_eq!(out.to_vec().unwrap(), expected, "{entry} at width {width}");
        }
    }
}
