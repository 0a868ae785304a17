//! Executes PTX on the CPU, strictly.
