//! `kernlift build` and `kernlift check`.

use std::fs;
use std::path::Path;

use kernlift::Target;
use kernlift_compiler::{Program, TargetRequest};

use crate::command_line::{Build, Check};
use crate::failure::{Failure, Result};
use crate::output;

enum Form {
    /// PTX or OpenCL C.
    Text(Target),
    /// For the CPU, or a code object for AMD's GPUs.
    SharedObject(Target),
    Ir(Target),
    Bundle(Vec<Target>),
}

/// Returns the program, which a process that is about to end need not take the time to free.
pub fn build(command: &Build) -> Result<Program> {
    let form = form(&command.output, &command.targets)?;
    if let Ok(output) = fs::canonicalize(&command.output)
        && command.code.inputs.iter().any(|input| fs::canonicalize(input).is_ok_and(|input| input == output))
    {
        return Err(Failure::Usage(format!("{} is an input, so it cannot be the output", command.output.display())));
    }
    let program = command.code.lift()?;
    let bytes = match form {
        Form::Text(target) => {
            let bundle = program.bundle(&[target])?;
            bundle.standalone_ptx(&bundle.code[0])
        }
        Form::SharedObject(target) => program.code(target)?.bytes,
        Form::Ir(target) => program.ir(target)?.into_bytes(),
        Form::Bundle(targets) => program.bundle(&targets)?.to_bytes(),
    };
    output::write_files(&[(&command.output, bytes)]).map(|()| program)
}

pub fn check(command: &Check) -> Result<()> {
    let requests = if command.targets.is_empty() { &TargetRequest::EACH_KIND[..] } else { &command.targets };
    command.code.lift()?.bundle(&single_targets(requests))?;
    Ok(())
}

/// With no request, the usual ones.
pub fn single_targets(requests: &[TargetRequest]) -> Vec<Target> {
    distinct(or_usual(requests).iter().map(|request| request.single()))
}

fn form(path: &Path, requests: &[TargetRequest]) -> Result<Form> {
    let [oldest_gpu, cpu] = TargetRequest::USUAL.map(TargetRequest::single);
    let targets = distinct(requests.iter().map(|request| request.single()));
    let bundle = || Form::Bundle(distinct(or_usual(requests).iter().flat_map(|request| request.bundled())));
    let usage = |problem: &str| Err(Failure::Usage(format!("{}: {problem}", path.display())));
    let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
    // A stream such as /dev/stdout has no extension, so there the targets pick the form.
    let is_stream = extension.is_empty() && output::is_stream(path);
    Ok(match (extension.as_str(), &targets[..]) {
        ("klb", _) => bundle(),
        ("ptx", []) => Form::Text(oldest_gpu),
        ("ptx", &[target @ Target::Nvidia(_)]) => Form::Text(target),
        ("cl", [] | [Target::OpenCl]) => Form::Text(Target::OpenCl),
        ("so", []) => Form::SharedObject(cpu),
        ("so", &[target @ Target::Cpu(_)]) => Form::SharedObject(target),
        ("hsaco", &[target @ Target::Amd { .. }]) => Form::SharedObject(target),
        ("hsaco", [] | [_]) => {
            return usage("a .hsaco file holds code for one AMD GPU; name it, as in --target gfx1100");
        }
        ("ptx" | "so", [Target::Amd { .. }]) => return usage("for a gfxN target, write a .hsaco or .klb file"),
        ("ll", []) => Form::Ir(oldest_gpu),
        ("ll", &[target]) => Form::Ir(target),
        ("ptx" | "hsaco" | "cl" | "so" | "ll", [_, _, ..]) => return usage("only a .klb file holds several targets"),
        ("ptx" | "so", [Target::OpenCl]) => return usage("for opencl, write a .cl or .klb file"),
        ("cl", _) => return usage("a .cl file holds code for the target opencl"),
        ("ptx", _) => return usage("a .ptx file holds code for an sm_N target; for cpu, write a .so or .klb file"),
        ("so", _) => return usage("a .so file holds code for cpu; for an sm_N target, write a .ptx or .klb file"),
        (_, &[target @ (Target::Nvidia(_) | Target::OpenCl)]) if is_stream => Form::Text(target),
        (_, &[target]) if is_stream => Form::SharedObject(target),
        _ if is_stream => bundle(),
        _ => return usage("the output's name must end in .ptx, .hsaco, .cl, .so, .ll or .klb"),
    })
}

fn or_usual(requests: &[TargetRequest]) -> &[TargetRequest] {
    if requests.is_empty() { &TargetRequest::USUAL } else { requests }
}

/// Sorted too, so that the order of the flags does not change the output.
pub fn distinct(targets: impl Iterator<Item = Target>) -> Vec<Target> {
    targets.collect::<std::collections::BTreeSet<_>>().into_iter().collect()
}
