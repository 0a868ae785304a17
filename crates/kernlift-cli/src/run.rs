//! `kernlift run`.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::time::Duration;

use kernlift::{Bundle, Device, Entry, EntryKind, Grid, Kernel, Module, ParamKind, Stream, Target};
use kernlift_compiler::TargetRequest;
use serde_json::json;

use crate::argument::Argument;
use crate::command_line::{Code, Run};
use crate::failure::{Failure, Result};
use crate::operand::Operand;
use crate::{crash, message, npz, output};

pub fn run(command: &Run) -> Result<()> {
    let Code { maps, kernels, .. } = &command.code;
    if command.items.is_none() && command.grid.is_none() && !(maps.is_empty() && kernels.is_empty()) {
        return Err(no_shape());
    }
    let is_argument = |path: &&PathBuf| path.to_str().is_some_and(|it| it.contains('=') || it.parse::<f64>().is_ok());
    if let Some(word) = command.code.inputs.iter().filter(is_argument).find(|path| !path.exists()) {
        let word = word.display();
        return Err(Failure::Usage(format!("there is no input {word}\n  = help: the entry's arguments go after `--`")));
    }
    let device = command.device.as_deref().map_or_else(Device::open_default, Device::open)?;
    if command.count_opcodes && device.take_opcode_counts().is_none() {
        return Err(Failure::Usage("--count-opcodes needs `--device ptx-sim`".into()));
    }
    check_destinations_differ(&command.arguments)?;
    let mut kernel = load(&command.code, &device)?;
    if command.items.is_none() && command.grid.is_none() && kernel.entry().kind != EntryKind::Loop {
        return Err(no_shape());
    }
    if command.json {
        kernel = kernel.printing_to(|_, text| Stream::Error.write(text));
    }
    check_destinations_are_written(&command.arguments, kernel.entry())?;
    let operands = command.arguments.iter().map(|argument| Operand::new(argument, &device));
    let mut operands = operands.collect::<Result<Vec<_>>>()?;

    if matches!(device.info().target, Target::Cpu(_)) {
        crash::blame_the_kernel();
    }
    let (mut times, mut opcode_counts) = (Vec::new(), None);
    for round in 0..command.repeat {
        if round > 0 {
            operands.iter_mut().try_for_each(Operand::reset)?;
        }
        times.push(launch(command, &kernel, &operands)?.as_secs_f64() * 1000.0);
        opcode_counts = device.take_opcode_counts().filter(|_| command.count_opcodes);
    }
    save(&command.arguments, &operands)?;
    report(command, &device, kernel.entry(), times, opcode_counts)
}

fn no_shape() -> Failure {
    Failure::Usage("a map needs `-n` (`--items`), and a kernel needs `--grid` and `--block`".into())
}

fn load(code: &Code, device: &Device) -> Result<Kernel> {
    let name = match code.maps.iter().chain(&code.kernels).chain(&code.loops).collect::<Vec<_>>()[..] {
        [] => None,
        [name] => Some(name),
        _ => return Err(Failure::Usage("`run` launches one entry, so it takes one --map or --kernel".into())),
    };
    let (module, is_from_source) = (load_module(code, device)?, built_input(code).is_none());
    Ok(match (name, module.entries()) {
        // The compiler has found the name already, and takes more spellings of it.
        (_, [only]) if is_from_source || name.is_none() => module.kernel(&only.name)?,
        (Some(name), _) => module.kernel(name)?,
        (None, []) => return Err(Failure::Error("the input has no entry".into())),
        (None, several) => {
            let names = several.iter().map(|entry| format!("`{}`", entry.name)).collect::<Vec<_>>().join(", ");
            return Err(Failure::Usage(format!("the input has the entries {names}; name one with --map or --kernel")));
        }
    })
}

pub fn load_module(code: &Code, device: &Device) -> Result<Module> {
    let mut bundle = match built_input(code) {
        Some(path) => read_built(code, path)?,
        None => code.lift()?.bundle(&[compilable(device.info().target)])?,
    };
    bundle.manifest.heap_bytes = code.heap.map(|size| size.0).or(bundle.manifest.heap_bytes);
    // SAFETY: the user asked to run this code.
    unsafe { device.load(&bundle) }.map_err(|error| match (built_input(code), error) {
        (Some(path), error @ kernlift::Error::Load(_)) => Failure::Error(format!("{}: {error}", path.display())),
        (_, error) => error.into(),
    })
}

fn built_input(code: &Code) -> Option<&Path> {
    code.inputs.iter().map(AsRef::as_ref).find(|path| is(path, "klb") || is(path, "ptx"))
}

fn is(path: &Path, kind: &str) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case(kind))
}

fn read_built(code: &Code, path: &Path) -> Result<Bundle> {
    if code.inputs.len() > 1 || code.flags.is_some() {
        let path = path.display();
        return Err(Failure::Usage(format!(
            "{path} is compiled already, so it takes no other input and no compiler flag"
        )));
    }
    Bundle::from_file(path).map_err(|error| Failure::of_file("read", path, error))
}

/// A GPU that is newer than the compiler runs the PTX of the newest one that the compiler knows.
fn compilable(target: Target) -> Target {
    let Target::Nvidia(capability) = target else { return target };
    let mut older = (0..=capability).rev().map(Target::Nvidia);
    older.find(|older| older.to_string().parse::<TargetRequest>().is_ok()).unwrap_or(target)
}

fn check_destinations_differ(arguments: &[Argument]) -> Result<()> {
    let mut seen = BTreeSet::new();
    let mut files = arguments.iter().filter_map(Argument::destination).filter(|path| !output::is_stream(path));
    match files.find(|path| !seen.insert(output::followed(path))) {
        Some(path) => Err(Failure::Usage(format!("two arguments would be written to {}", path.display()))),
        None => Ok(()),
    }
}

/// An output that cannot change is nearly always an argument in the wrong place.
fn check_destinations_are_written(arguments: &[Argument], entry: &Entry) -> Result<()> {
    // A wrong count is the better message, and the launch gives it.
    let params = if arguments.len() == entry.params.len() { &entry.params[..] } else { &[] };
    for (index, (argument, param)) in arguments.iter().zip(params).enumerate() {
        if let Some(path) = argument.destination().filter(|path| !npz::is_named_so(path))
            && let ParamKind::Pointer { writable: false, .. } | ParamKind::Slice { writable: false, .. } = param.kind
        {
            let (number, name, path) = (index + 1, &entry.name, path.display());
            return Err(Failure::Usage(format!(
                "argument {number} of `{name}` is read-only, so it cannot be written to {path}; it takes in=FILE"
            )));
        }
    }
    Ok(())
}

fn launch(command: &Run, kernel: &Kernel, operands: &[Operand]) -> Result<Duration> {
    let structs: Vec<_> = operands.iter().map(Operand::fields).collect();
    let args: Vec<_> = operands.iter().zip(&structs).map(|(operand, fields)| operand.arg(fields)).collect();
    // SAFETY: the user asked to run this code on these buffers, and no other thread has them.
    let time = unsafe {
        match command.grid.zip(command.block) {
            Some((grid, block)) => {
                kernel.launch_grid(Grid::new(grid, block).with_shared_bytes(command.shared.unwrap_or(0)), &args)
            }
            None if kernel.entry().kind == EntryKind::Loop => kernel.launch_loop(&args),
            None => kernel.launch_map(command.items.unwrap_or(0), &args),
        }
    };
    time.map_err(|error| match &error {
        kernlift::Error::Argument { index, .. } if let Some(source) = operands[*index].source() => {
            Failure::Error(format!("{source}: {error}"))
        }
        kernlift::Error::Argument { .. } | kernlift::Error::ArgumentCount(_) => Failure::Error(error.to_string()),
        _ => error.into(),
    })
}

fn save(arguments: &[Argument], operands: &[Operand]) -> Result<()> {
    let mut files = Vec::new();
    for (argument, operand) in arguments.iter().zip(operands) {
        if let Some(path) = argument.destination() {
            files.push((path, operand.file(path)?));
        }
    }
    output::write_files(&files)
}

fn report(
    command: &Run,
    device: &Device,
    entry: &Entry,
    mut times: Vec<f64>,
    opcode_counts: Option<BTreeMap<String, u64>>,
) -> Result<()> {
    let (name, device) = (&entry.name, &device.info().name);
    if command.json {
        let mut report = json!({ "entry": name, "device": device, "kernel_ms": times });
        if let Some(counts) = opcode_counts {
            report["opcode_counts"] = json!(counts);
        }
        return output::print(&format!("{report}\n"));
    }
    times.sort_by(f64::total_cmp);
    let (count, median) = (times.len(), times[times.len() / 2]);
    let spread = if count > 1 { format!(" (median of {count}; fastest {:.3} ms)", times[0]) } else { String::new() };
    message(&format!("`{name}` ran on {device} in {median:.3} ms{spread}"));
    let mut counts: Vec<_> = opcode_counts.into_iter().flatten().collect();
    counts.sort_by_key(|(_, count)| std::cmp::Reverse(*count));
    output::print(&counts.iter().map(|(opcode, count)| format!("{count:>14} {opcode}\n")).collect::<String>())
}
