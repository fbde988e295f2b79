//! The options of every subcommand that draws.

use std::path::Path;

use crate::error::{Error, Result};
use crate::files::Writer;
use crate::report::{Figure, FigureFiles};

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

    /// Refuses, before any work, a figure that could not be written or would replace one of the
    /// `inputs`, and these options if there are no `figures`.
    pub fn check<'a>(&self, figures: &[&Path], inputs: impl IntoIterator<Item = &'a str>) -> Result<()> {
        self.check_used(!figures.is_empty())?;
        let writer = Writer::sparing(inputs);
        figures.iter().try_for_each(|path| self.files(&writer, Some(path)).map(drop))
    }

    pub fn write(&self, figure: &Figure, path: &Path) -> Result<()> {
        figure.write(path, self.bare, self.data)
    }
}
