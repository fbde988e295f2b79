//! The limit of depth and the equilibria of training, through the library and the program.

mod control;
mod equilibria;
mod limits;
#[cfg(feature = "cli")]
mod program;
mod replays;

fn fixture(name: &str) -> String {
    format!("{}/fixtures/{name}", env!("CARGO_MANIFEST_DIR"))
}
