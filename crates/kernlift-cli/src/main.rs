//! The `kernlift` program.

fn main() -> std::process::ExitCode {
    kernlift_cli::main()
}
