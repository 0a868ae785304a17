//! A heap's life across launches.

use std::sync::{Arc, Mutex};

use kernlift::{Bundle, Device, Error};

use crate::Folder;

const SOURCE: &str = r#"
#include <stdio.h>
#include <stdlib.h>
static struct node { struct node *next; long value; } *kept;
void keep(long i, long bytes, long *out) {
    struct node *node = malloc(bytes);
    *node = (struct node){kept, bytes};
    *out = 0;
    for (kept = node; node; node = node->next) *out += node->value;
}
void churn(long i, long *out) {
    long *volatile block = malloc(1000);
    *block = i;
    out[i] = *block;
    free(block);
    printf("%ld\n", i);
}"#;

fn bundle() -> Bundle {
    let folder = Folder::new();
    folder.write("a.c", SOURCE);
    let outcome = folder.kernlift("build a.c --map keep --map churn --heap 1M --target cpu,sm_75 -o a.klb");
    assert_eq!(outcome.status, Some(0), "{}", outcome.stderr);
    Bundle::from_bytes(&folder.read("a.klb")).unwrap()
}

#[test]
fn memory_is_reused_outlives_a_launch_and_starts_afresh_after_running_out() {
    let bundle = bundle();
    for (name, items) in [("cpu", 100_000), ("ptx-sim", 3000)] {
        let device = Device::open(name).unwrap();
        let out = device.zeroed::<i64>(items).unwrap();
        // SAFETY: the bundle was just built, and `keep` runs for one item.
        let module = unsafe { device.load(&bundle) }.unwrap();
        let keep = |bytes: i64| {
            // SAFETY: as above.
            unsafe { module.kernel("keep")?.launch_map(1, &[bytes.into(), (&out).into()]) }?;
            Ok::<_, Error>(out.to_vec()?[0])
        };
        assert_eq!([keep(100), keep(600_000)], [Ok(100), Ok(600_100)]);
        assert!(matches!(keep(600_000), Err(Error::Fault(fault)) if fault.message.starts_with("out of heap")));
        assert_eq!(keep(600_000), Ok(600_000));

        let printed = Arc::new(Mutex::new(Vec::new()));
        let sink = Arc::clone(&printed);
        let churn = module.kernel("churn").unwrap().printing_to(move |_, text| {
            sink.lock().unwrap().extend_from_slice(text);
            Ok(())
        });
        // SAFETY: each item writes its own element.
        unsafe { churn.launch_map(items as u64, &[(&out).into()]) }.unwrap();
        assert!(out.to_vec().unwrap().into_iter().eq(0..items as i64));
        assert!(*printed.lock().unwrap() == (0..items).map(|item| format!("{item}\n")).collect::<String>().as_bytes());
    }
}
