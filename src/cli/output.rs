//! Results go to stdout; warnings, errors and progress go to stderr.

mod numbers;

use std::fmt::Display;
use std::io::{ErrorKind, Write};

use console::style;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use crate::control::{Control, Event, Message};
use crate::error::{Error, Result};
pub use numbers::digits;

/// Prints a result and a newline. Gives `false` once the reader has gone, as with `| head`.
pub fn print(text: impl Display) -> Result<bool> {
    match writeln!(std::io::stdout().lock(), "{text}") {
        Ok(()) => Ok(true),
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(false),
        Err(error) => Err(Error::input(format!("cannot write to standard output: {error}"))),
    }
}

/// Tells the user something that is not a result.
pub fn note(text: impl Display) {
    _ = writeln!(std::io::stderr(), "{text}");
}

pub fn warn(text: impl Display) {
    note(format_args!("{} {text}", style("warning:").for_stderr().yellow().bold()));
}

pub fn error(text: impl Display) {
    note(format_args!("{} {text}", style("error:").for_stderr().red().bold()));
}

/// A message of the library, with its options as flags.
pub fn with_flags(message: &Message) -> String {
    message.spelled(|name, value| match value {
        Some(value) => format!("`--{name} {value}`"),
        None => format!("--{name}"),
    })
}

/// Shows a library call's progress, notes and warnings on stderr for as long as it lives.
pub struct Monitor {
    bar: ProgressBar,
    pub control: Control,
}

impl Monitor {
    pub fn new() -> Self {
        let bar = progress(0, "");
        let shown = bar.clone();
        let control = Control::listening(move |event| match event {
            Event::Progress { stage, done, total } => {
                if shown.length() != Some(total as u64) || shown.message() != stage {
                    shown.set_length(total as u64);
                    shown.set_message(stage.to_owned());
                    shown.enable_steady_tick(std::time::Duration::from_millis(250));
                }
                shown.set_position(done as u64);
            }
            Event::Note(message) => shown.suspend(|| note(with_flags(message))),
            Event::Warning(message) => shown.suspend(|| warn(with_flags(message))),
        });
        Self { bar, control }
    }

    /// [`print`] while the bar is showing.
    pub fn print(&self, text: impl Display) -> Result<bool> {
        self.bar.suspend(|| print(text))
    }
}

impl Drop for Monitor {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}

/// A bar of `steps` steps. It is drawn only on a terminal, and clears itself when dropped.
pub fn progress(steps: usize, message: impl Into<String>) -> ProgressBar {
    let look = ProgressStyle::with_template("{bar:30} {pos}/{len} {elapsed} {wide_msg}")
        .expect("the template is valid");
    ProgressBar::new(steps as u64)
        .with_style(look)
        .with_message(message.into())
        .with_finish(ProgressFinish::AndClear)
}
