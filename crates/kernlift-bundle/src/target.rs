//! The machines that code is made for.

use serde::{Deserialize, Serialize};

/// A kind of machine. It displays as its name, such as `sm_90`, `gfx1100` or `cpu-avx2`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Target {
    /// PTX for this compute capability, such as 90, and later ones.
    Nvidia(u32),
    /// A code object for just one of AMD's processors.
    Amd {
        /// Such as `0x90a` for gfx90a.
        gfx: u32,
        /// The size of its waves.
        wave: Wave,
    },
    /// A shared object for x86-64 Linux, for this level and higher ones.
    Cpu(CpuLevel),
    /// OpenCL C 1.2, which the device's runtime compiles.
    #[serde(rename = "opencl")]
    OpenCl,
}

/// How many work-items an AMD GPU runs in step. Where it has both, the second is its default.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Wave {
    /// 64, which every processor has.
    Of64,
    /// 32, from gfx10 on.
    Of32,
}

impl Wave {
    /// Processors before gfx10 have no other.
    #[doc(hidden)]
    pub const fn default_of(gfx: u32) -> Self {
        if gfx < 0x1000 { Self::Of64 } else { Self::Of32 }
    }
}

/// The x86-64 psABI's levels v2, v3 and v4. Each includes those before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum CpuLevel {
    /// SSE4.2.
    Sse,
    /// AVX2 and FMA.
    Avx2,
    /// AVX-512 F, BW, CD, DQ and VL.
    Avx512,
}

impl CpuLevel {
    #[doc(hidden)]
    pub const ALL: [Self; 3] = [Self::Sse, Self::Avx2, Self::Avx512];

    /// The highest level that this machine runs.
    #[doc(hidden)]
    pub fn of_this_machine() -> Self {
        macro_rules! has {
            ($($feature:tt),*) => { $(is_x86_feature_detected!($feature))&&* };
        }
        if !has!("avx2", "fma", "bmi1", "bmi2", "f16c", "lzcnt", "movbe") {
            Self::Sse
        } else if has!("avx512f", "avx512bw", "avx512cd", "avx512dq", "avx512vl") {
            Self::Avx512
        } else {
            Self::Avx2
        }
    }
}

impl Target {
    /// Whether code for this target runs on a device whose own is `device`.
    pub fn runs_on(self, device: Self) -> bool {
        match (self, device) {
            (Self::Nvidia(_), Self::Nvidia(_)) | (Self::Cpu(_), Self::Cpu(_)) => self <= device,
            (Self::Amd { gfx, .. }, Self::Amd { gfx: own, .. }) => gfx == own,
            _ => self == device,
        }
    }
}

impl std::fmt::Display for Target {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Nvidia(capability) => write!(f, "sm_{capability}"),
            Self::Amd { gfx, wave } if *wave == Wave::default_of(*gfx) => write!(f, "gfx{gfx:x}"),
            Self::Amd { gfx, .. } => write!(f, "gfx{gfx:x}-wave64"),
            Self::OpenCl => f.write_str("opencl"),
            Self::Cpu(CpuLevel::Sse) => f.write_str("cpu-sse"),
            Self::Cpu(CpuLevel::Avx2) => f.write_str("cpu-avx2"),
            Self::Cpu(CpuLevel::Avx512) => f.write_str("cpu-avx512"),
        }
    }
}
