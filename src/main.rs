//! The `ictd` program.

fn main() -> std::process::ExitCode {
    ictd::run_program()
}
