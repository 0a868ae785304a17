//! The host picks one of two functions at run time, and launches a closure that captures the choice and calls it.
//! On `ptx-sim`, the count of each instruction shows which one ran.
//!
//!     cargo kernlift run --release --example chosen_function [sleep|fence]

use std::process::ExitCode;

use kernlift::Device;

const ITEMS: u32 = 64;

fn main() -> ExitCode {
    let flags = match std::env::args_os().nth(1) {
        None => vec![true, false],
        Some(name) if name == "sleep" || name == "fence" => vec![name == "sleep"],
        Some(name) => {
            eprintln!("error: `{}` is neither `sleep` nor `fence`", name.display());
            return ExitCode::from(2);
        }
    };
    let result = flags.into_iter().try_for_each(run);
    result.inspect_err(|error| eprintln!("error: {error}")).map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}

fn run(sleeps: bool) -> Result<(), Box<dyn std::error::Error>> {
    let chosen: fn() = if sleeps {
        // SAFETY: the instruction only pauses the thread.
        || unsafe { kernlift::ptx!("nanosleep.u32 0;" else { std::hint::spin_loop() }) }
    } else {
        kernlift::fence
    };

    let device = Device::default()?;
    let indices = device.map(0..ITEMS, move |i| {
        chosen();
        i
    })?;
    if !indices.to_vec()?.into_iter().eq(0..ITEMS) {
        return Err("the items did not all run".into());
    }

    let report = format!("{}: {ITEMS} items ran on {}", if sleeps { "sleep" } else { "fence" }, device.info().name);
    let Some(counts) = device.take_opcode_counts() else {
        println!("{report}");
        return Ok(());
    };
    let count =
        |name| counts.iter().filter(|(opcode, _)| opcode.starts_with(name)).map(|(_, count)| count).sum::<u64>();
    let (slept, fenced) = (count("nanosleep"), count("fence") + count("membar"));
    println!("{report}, with {slept} sleeps and {fenced} fences");
    let expected = if sleeps { (ITEMS.into(), 0) } else { (0, ITEMS.into()) };
    if (slept, fenced) == expected { Ok(()) } else { Err("the wrong function ran".into()) }
}
