//! Measures AMD's code objects, from their metadata.

mod machine_code;

use kernlift_bundle::{Target, Wave};
use object::elf::{EM_AMDGPU, PT_NOTE};
use object::read::elf::{ElfFile64, FileHeader, ProgramHeader};
use object::{Endianness, ReadRef};
use serde::Deserialize;

use crate::{Build, Figure, Figures, Measured};

/// `hipcc --genco` puts its code objects in one of clang's bundles.
const BUNDLE: &[u8] = b"__CLANG_OFFLOAD_BUNDLE__";
const COMPRESSED_BUNDLE: &[u8] = b"CCOB";

const REGISTER_BYTES: u64 = 4;

#[derive(Deserialize)]
struct Metadata {
    /// Such as `amdgcn-amd-amdhsa--gfx90a:xnack-`.
    #[serde(rename = "amdhsa.target")]
    target: String,
    #[serde(rename = "amdhsa.kernels")]
    kernels: Vec<Kernel>,
}

#[derive(Deserialize)]
struct Kernel {
    /// Of its descriptor.
    #[serde(rename = ".symbol")]
    symbol: String,
    #[serde(rename = ".wavefront_size")]
    lanes: u32,
    #[serde(rename = ".vgpr_count")]
    registers: u32,
    #[serde(rename = ".sgpr_count")]
    scalars: u32,
    #[serde(rename = ".vgpr_spill_count", default)]
    spilled: u32,
    #[serde(rename = ".sgpr_spill_count", default)]
    spilled_scalars: u32,
    #[serde(rename = ".private_segment_fixed_size")]
    stack: u32,
    #[serde(rename = ".group_segment_fixed_size")]
    shared: u32,
}

pub fn measure(bytes: &[u8]) -> Result<Vec<Measured>, String> {
    if bytes.starts_with(COMPRESSED_BUNDLE) {
        return Err("it is a compressed bundle; build it with --no-offload-compress".into());
    }
    let objects =
        if bytes.starts_with(BUNDLE) { unbundle(bytes).ok_or("the bundle is cut short")? } else { vec![bytes] };
    let kernels: Result<Vec<_>, _> = objects.into_iter().map(kernels_of).collect();
    Ok(kernels
        .map_err(|problem| format!("not a linked AMD code object of version 4 or later: {problem}"))?
        .into_iter()
        .flatten()
        .collect())
}

/// A count, and then each part's offset, size and name. The host's part is empty.
fn unbundle(bytes: &[u8]) -> Option<Vec<&[u8]>> {
    let (mut at, mut parts) = (BUNDLE.len() as u64, Vec::new());
    let word = |at: &mut u64| Some(u64::from_le_bytes(bytes.read_bytes(at, 8).ok()?.try_into().ok()?));
    for _ in 0..word(&mut at)? {
        let (offset, size, name_length) = (word(&mut at)?, word(&mut at)?, word(&mut at)?);
        if !bytes.read_bytes(&mut at, name_length).ok()?.starts_with(b"host") {
            parts.push(bytes.read_bytes_at(offset, size).ok()?);
        }
    }
    Some(parts)
}

fn kernels_of(bytes: &[u8]) -> Result<Vec<Measured>, Box<dyn std::error::Error>> {
    let file = ElfFile64::<Endianness>::parse(bytes)?;
    let metadata = metadata(&file)?;
    let processor = metadata.target.rsplit("--").next().and_then(|id| id.split(':').next()).unwrap_or_default();
    let gfx = processor.strip_prefix("gfx").and_then(|digits| u32::from_str_radix(digits, 16).ok());
    let code = machine_code::Code::of(&file)?;
    let measure = |kernel: &Kernel| {
        let symbol = kernel.symbol.strip_suffix(".kd").unwrap_or(&kernel.symbol);
        let (machine_code, size) = code.reached_from(symbol).ok_or(format!("it has no code for `{symbol}`"))?;
        let figures = Figures::from([
            (Figure::Registers, kernel.registers.into()),
            (Figure::Scalars, kernel.scalars.into()),
            (Figure::Spills, (u64::from(kernel.spilled) + u64::from(kernel.spilled_scalars)) * REGISTER_BYTES),
            (Figure::Stack, kernel.stack.into()),
            (Figure::Shared, kernel.shared.into()),
            (Figure::Size, size),
        ]);
        let wave = if kernel.lanes == 32 { Wave::Of32 } else { Wave::Of64 };
        let target = gfx.map_or(processor.into(), |gfx| Target::Amd { gfx, wave }.to_string());
        Ok(Measured { symbol: symbol.into(), build: Build { target, figures, machine_code } })
    };
    metadata.kernels.iter().map(measure).collect()
}

fn metadata(file: &ElfFile64<Endianness>) -> Result<Metadata, Box<dyn std::error::Error>> {
    let endian = file.endian();
    if file.elf_header().e_machine(endian) != EM_AMDGPU {
        return Err("it is for another machine".into());
    }
    for segment in file.elf_program_headers().iter().filter(|segment| segment.p_type(endian) == PT_NOTE) {
        for note in segment.notes(endian, file.data())?.into_iter().flatten() {
            let note = note?;
            if note.name() == b"AMDGPU" {
                return Ok(rmp_serde::from_slice(note.desc())?);
            }
        }
    }
    Err("it has no metadata".into())
}
