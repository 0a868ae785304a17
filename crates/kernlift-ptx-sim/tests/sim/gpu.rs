//! What the tests share: compiling kernels, and launching them with little ceremony.

use std::marker::PhantomData;
use std::path::{Path, PathBuf};
use std::process::Command;

use bytemuck::Pod;
use kernlift_ptx_sim::{Device, Error, Launch, Module};
use kernlift_test_tools::{cuda_home, run};

pub const HEADER: &str = ".version 8.8\n.target sm_100a\n.address_size 64\n";

pub fn source_path(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/sim").join(name)
}

pub fn nvcc(name: &str, flags: &[&str]) -> String {
    let folder = tempfile::tempdir().unwrap();
    let ptx = folder.path().join("out.ptx");
    run(Command::new(cuda_home().join("bin/nvcc")).arg("-ptx").args(flags).arg(source_path(name)).arg("-o").arg(&ptx));
    std::fs::read_to_string(ptx).unwrap()
}

/// The same words for the same seed (SplitMix64).
pub fn random(seed: u64, count: usize) -> Vec<u64> {
    let mix = |index: u64| {
        let z = (seed << 32).wrapping_add(index).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let z = (z ^ z >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let z = (z ^ z >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        z ^ z >> 31
    };
    (1..=count as u64).map(mix).collect()
}

pub fn random_below(limit: u32, count: usize) -> Vec<u32> {
    random(limit.into(), count).into_iter().map(|word| (word % u64::from(limit)) as u32).collect()
}

/// Between -1 and 1.
pub fn random_floats(seed: u64, count: usize) -> Vec<f32> {
    random(seed, count).into_iter().map(|word| word as i32 as f32 / 2_f32.powi(31)).collect()
}

pub struct Gpu {
    pub device: Device,
    pub module: Module,
}

pub struct Buffer<T> {
    pub at: u64,
    length: usize,
    element: PhantomData<T>,
}

impl Gpu {
    pub fn new(ptx: &str) -> Self {
        let mut device = Device::new();
        let module = device.load(ptx).unwrap_or_else(|error| panic!("{error}"));
        Self { device, module }
    }

    pub fn upload<T: Pod>(&mut self, values: &[T]) -> Buffer<T> {
        let at = self.device.allocate(size_of_val(values)).unwrap();
        self.device.write(at, bytemuck::cast_slice(values)).unwrap();
        Buffer { at, length: values.len(), element: PhantomData }
    }

    pub fn zeros<T: Pod>(&mut self, length: usize) -> Buffer<T> {
        self.upload(&vec![T::zeroed(); length])
    }

    pub fn download<T: Pod>(&mut self, buffer: &Buffer<T>) -> Vec<T> {
        let mut values = vec![T::zeroed(); buffer.length];
        self.device.read(buffer.at, bytemuck::cast_slice_mut(&mut values)).unwrap();
        values
    }

    /// A parameter of more than 8 bytes takes several words.
    pub fn launch(&mut self, entry: &str, launch: Launch, words: &[u64]) -> Result<(), Error> {
        let description = self.module.entry(entry).unwrap_or_else(|| panic!("no entry `{entry}`"));
        let (mut bytes, mut words) = (vec![0; description.parameter_bytes], words.iter());
        for parameter in &description.parameters {
            for chunk in bytes[parameter.offset..][..parameter.size].chunks_mut(8) {
                chunk.copy_from_slice(&words.next().expect("enough arguments").to_le_bytes()[..chunk.len()]);
            }
        }
        self.device.launch(&self.module, entry, launch, &bytes)
    }

    pub fn run(&mut self, entry: &str, blocks: u32, threads: u32, words: &[u64]) {
        self.launch(entry, linear(blocks, threads), words).unwrap_or_else(|error| panic!("{entry}: {error}"));
    }

    /// Runs `entry(in, out)` with `out` zeroed, and returns `out`.
    pub fn map<T: Pod, U: Pod>(
        &mut self,
        entry: &str,
        blocks: u32,
        threads: u32,
        input: &[T],
        length: usize,
    ) -> Vec<U> {
        let (input, output) = (self.upload(input), self.zeros(length));
        self.run(entry, blocks, threads, &[input.at, output.at]);
        self.download(&output)
    }
}

pub fn linear(blocks: u32, threads: u32) -> Launch {
    Launch { grid: [blocks, 1, 1], block: [threads, 1, 1], shared_bytes: 0 }
}

/// An entry `eval(in, out)` that runs `code` in each thread. Three words of `in` are in `a`, `b` and `c`, and `d`,
/// which starts as 0, goes to `out`. Each has a name for each width, such as `a16`, `a32` and `a64`; `p` and `q` are
/// predicates, `lane` is the thread's index, and `cell` is the address of `a` in global memory.
pub fn eval_ptx(code: &str) -> String {
    let narrow: String =
        ["a", "b", "c"].map(|name| format!("cvt.u32.u64 {name}32, {name}64; cvt.u16.u64 {name}16, {name}64;")).concat();
    format!(
        "{HEADER}.entry eval(.param .u64 in, .param .u64 out) {{
            .reg .b64 a64, b64, c64, d64, cell, to; .reg .b32 a32, b32, c32, d32, lane; .reg .b16 a16, b16, c16, d16;
            .reg .pred p, q;
            mov.u32 lane, %tid.x; mov.u32 a32, %ctaid.x; mad.lo.u32 a32, a32, 32, lane;
            ld.param.u64 cell, [in]; mad.wide.u32 cell, a32, 32, cell;
            ld.param.u64 to, [out]; mad.wide.u32 to, a32, 8, to;
            ld.global.v2.u64 {{a64, b64}}, [cell]; ld.global.u64 c64, [cell+16]; {narrow}
            mov.b64 d64, 0; mov.b32 d32, 0; mov.b16 d16, 0; mov.pred p, 0;
            {{ {code}; }}
            cvt.u64.u32 a64, d32; or.b64 d64, d64, a64; cvt.u64.u16 a64, d16; or.b64 d64, d64, a64; @p or.b64 d64, d64, 1;
            st.global.u64 [to], d64;
        }}"
    )
}

/// Runs [`eval_ptx`] on whole warps. The result is `d`, with `p` in its lowest bit.
pub fn eval(code: &str, inputs: &[[u64; 3]]) -> Vec<u64> {
    let padded: Vec<_> = inputs.iter().map(|&[a, b, c]| [a, b, c, 0]).collect();
    Gpu::new(&eval_ptx(code)).map("eval", inputs.len() as u32 / 32, 32, &padded, inputs.len())
}
