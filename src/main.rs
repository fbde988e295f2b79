//! The `ictd` program.

/// The system's allocator gives memory back and asks for it again between batches of tasks, and is slower on the
/// many small numbers of exact arithmetic.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    ictd::run_program()
}
