//! Math and other routines that kernlift links into kernels.
