//! `ictd completions`.

use clap::CommandFactory;
use clap_complete::Shell;

use super::{Cli, Status, output};
use crate::error::Result;

const EXAMPLES: &str = "Examples:
  ictd completions bash > ~/.local/share/bash-completion/completions/ictd
  ictd completions zsh > ~/.zfunc/_ictd
  ictd completions fish > ~/.config/fish/completions/ictd.fish";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The shell that is to read the script
    shell: Shell,
}

pub fn run(args: Args) -> Result<Status> {
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut Cli::command(), "ictd", &mut script);
    output::print(String::from_utf8_lossy(&script).trim_end())?;
    Ok(Status::AsExpected)
}
