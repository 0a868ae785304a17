//! Launches kernlift's kernels on GPUs and SIMD CPUs.
