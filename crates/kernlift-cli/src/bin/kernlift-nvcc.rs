//! Stands in for nvcc, and compiles an annotated copy of each source.

fn main() -> std::process::ExitCode {
    kernlift_annotate::wrapper::nvcc()
}
