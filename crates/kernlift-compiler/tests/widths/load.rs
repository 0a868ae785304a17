//! Loads maps that are built at a given width, for any instruction set.

use std::fs;
use std::path::Path;
use std::process::Command;

use kernlift::{CpuLevel, Device, Module, Target};
use kernlift_compiler::{EntryRequest, Options, Program, Sources};
use kernlift_test_tools::{clang, run};

const AVX512: &str = "@llvm.x86.avx512.";

pub struct Loaded {
    pub module: Module,
    pub program: Program,
    pub shared_object: Vec<u8>,
}

pub fn maps(source: &Path, entries: &[impl ToString], device: &Device, target: Target, width: u32) -> Loaded {
    clang();
    let (mut sources, mut options) = (Sources::default(), Options::default());
    sources.paths.push(source.into());
    options.vector_width = Some(width);
    let entries: Vec<_> = entries.iter().map(|entry| EntryRequest::Map(entry.to_string())).collect();
    let program = Program::lift(&sources, &entries, &options).unwrap();
    let bundle = program.bundle(&[target]);
    let mut bundle =
        bundle.unwrap_or_else(|error| panic!("{} at width {width} for {target}: {error}", source.display()));
    assert!(bundle.code[0].needs.iter().all(|needs| needs.lanes == width), "{} was not widened", source.display());
    if matches!(target, Target::Cpu(level) if level > CpuLevel::of_this_machine()) {
        bundle.code[0].bytes = for_this_machine(&program.ir(target).unwrap(), source);
        bundle.code[0].target = device.info().target;
    }
    // SAFETY: the tests' code stays within its buffers.
    let module = unsafe { device.load(&bundle) }.unwrap();
    Loaded { module, program, shared_object: bundle.code.remove(0).bytes }
}

/// The IR for an instruction set that this machine lacks still runs here, through clang's back end.
fn for_this_machine(ir: &str, beside: &Path) -> Vec<u8> {
    let (ir_path, library) = (beside.with_file_name("wide.ll"), beside.with_file_name("wide.so"));
    fs::write(&ir_path, with_portable_estimates(ir)).unwrap();
    let flags = ["-O1", "-Xclang", "-disable-llvm-passes", "-march=native", "-shared", "-fPIC", "-o"];
    run(Command::new(clang()).args(flags).args([&library, &ir_path]).arg("-lm"));
    fs::read(library).unwrap()
}

/// The stand-ins are off by 2^-15, which is half of what AVX-512's instructions may be.
fn with_portable_estimates(ir: &str) -> String {
    let kept = ir.lines().filter(|line| !(line.starts_with("declare") && line.contains(AVX512)));
    let mut text = kept.collect::<Vec<_>>().join("\n").replace(AVX512, "@portable.");
    for (suffix, lanes, number) in [("ps", 16, "float"), ("pd", 8, "double")] {
        let ty = format!("<{lanes} x {number}>");
        for (name, divisor) in [("rcp14", "%x"), ("rsqrt14", "%root")] {
            text += &format!(
                "\ndefine internal {ty} @portable.{name}.{suffix}.512({ty} %x, {ty} %unused, i{lanes} %all) {{
                    %root = call {ty} @llvm.sqrt({ty} %x)
                    %estimate = fdiv {ty} splat ({number} 0x3FF0002000000000), {divisor}
                    ret {ty} %estimate
                }}"
            );
        }
    }
    text
}
