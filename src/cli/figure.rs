//! The options of every subcommand that draws.

use std::path::Path;

use crate::error::{Error, Result};
use crate::files::Writer;
use crate::report::FigureFiles;

#[derive(clap::Args, Clone, Copy, Debug, Default)]
pub struct FigureOptions {
    /// Leave out a figure's title and caption, for a paper
    #[arg(long, help_heading = "Figures")]
    pub bare: bool,
    /// Write a figure's numbers too: NAME.csv beside NAME.svg
    #[arg(long, help_heading = "Figures")]
    pub data: bool,
}

impl FigureOptions {
    /// The files of the figure that the user named `path`, if one was asked for.
    pub fn files(&self, writer: &Writer, path: Option<&Path>) -> Result<Option<FigureFiles>> {
        path.map(|path| FigureFiles::new(writer, writer.named(path, &["svg"])?, self.bare, self.data))
            .transpose()
    }

    /// Refuses these options if the command `draws` nothing.
    pub fn check_used(&self, draws: bool) -> Result<()> {
        if !draws && (self.bare || self.data) {
            return Err(Error::input("--bare and --data are for figures; ask for one, or leave them out"));
        }
        Ok(())
    }
}
