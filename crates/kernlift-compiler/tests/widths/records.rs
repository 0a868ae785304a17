//! Stores that fill a record for each item are joined into vectors, and go past the cache in a large launch.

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
