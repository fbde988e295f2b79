//! The one way to write a file, for the program and for the Python package.
//!
//! A file is replaced only if the user named it with a fitting extension, or if ictd wrote it, and never if it
//! is an input of the same command. It is replaced in one step, so a crash leaves the old content or the new.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use super::archive::Archive;
use super::format::Format;
use super::params::companions;
use crate::error::{Error, Result};
use crate::limits;

/// What a file of plain text, such as Lean or Markdown, says in its first line to show that ictd wrote it.
pub const SIGNATURE: &str = "Written by ictd";

/// Decides where one command may write.
#[derive(Clone, Debug, Default)]
pub struct Writer {
    /// The files that the command reads, with links resolved.
    inputs: Vec<PathBuf>,
}

/// A file that may be written. Get it before any long work, so that a refusal comes first.
#[derive(Clone, Debug)]
pub struct Destination {
    path: PathBuf,
}

impl Writer {
    /// A writer that leaves alone the `inputs`, and the files that are read along with them. An input that
    /// is no file, such as the name of a family, is ignored.
    pub fn sparing(inputs: impl IntoIterator<Item = impl AsRef<Path>>) -> Self {
        let mut read = Vec::new();
        for input in inputs {
            read.extend(companions(input.as_ref()));
            read.push(input.as_ref().to_owned());
        }
        Self { inputs: read.iter().filter_map(|input| input.canonicalize().ok()).collect() }
    }

    /// A file that the user named, for content that has one of the `extensions`.
    pub fn named(&self, path: impl AsRef<Path>, extensions: &[&str]) -> Result<Destination> {
        let path = path.as_ref();
        match path.extension() {
            Some(own) if extensions.iter().any(|known| own.eq_ignore_ascii_case(known)) => {
                self.recorded(path)
            }
            None => self.derived(path),
            Some(_) => {
                Err(Error::input(format!("end the name in .{}", extensions.join(" or ."))).at(path.display()))
            }
        }
    }

    /// A file whose name ictd chose, such as the CSV beside a figure. If it exists, it must bear ictd's mark.
    pub fn derived(&self, path: impl AsRef<Path>) -> Result<Destination> {
        let (path, destination) = (path.as_ref(), self.recorded(&path)?);
        if path.exists() && !is_marked(path) {
            let message = "it is in the way, and ictd did not write it; move it, or write to another place";
            return Err(Error::input(message).at(path.display()));
        }
        Ok(destination)
    }

    /// A file that ictd's own records show it to have written, such as a seed that a run's log lists.
    pub fn recorded(&self, path: impl AsRef<Path>) -> Result<Destination> {
        let path = path.as_ref();
        if path.canonicalize().is_ok_and(|target| self.inputs.contains(&target)) {
            return Err(
                Error::input("it is also an input of this command; write to another file").at(path.display())
            );
        }
        draft(path).map_err(|error| unwritable(path, &error))?;
        Ok(Destination { path: path.into() })
    }
}

impl Destination {
    /// The path as it was given.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Replaces the file's content.
    pub fn write(&self, bytes: impl AsRef<[u8]>) -> Result<()> {
        let write = || {
            let (mut file, target) = draft(&self.path)?;
            file.write_all(bytes.as_ref())?;
            file.as_file().sync_all()?;
            file.persist(target)?;
            Ok(())
        };
        write().map_err(|error| unwritable(&self.path, &error))
    }
}

fn unwritable(path: &Path, error: &io::Error) -> Error {
    Error::input(format!("{}: cannot write the file: {error}", path.display()))
}

/// An empty temporary file, and the file beside it that it is to replace.
fn draft(path: &Path) -> io::Result<(NamedTempFile, PathBuf)> {
    // Renaming over a link would replace the link, and renaming over a device would remove it.
    let target = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
    let old = fs::metadata(&target).ok();
    if old.as_ref().is_some_and(|old| !old.is_file() || old.permissions().readonly()) {
        return Err(io::Error::other("it is read-only, or not an ordinary file; give another name"));
    }
    let folder = target.parent().filter(|folder| folder.is_dir());
    let folder = folder.ok_or_else(|| io::Error::other("its folder does not exist; create it first"))?;
    // Unlike tempfile's own files, this one gets the permissions of any new file.
    let file = tempfile::Builder::new().prefix(".ictd").make_in(folder, |name| File::create_new(name))?;
    if let Some(old) = old {
        file.as_file().set_permissions(old.permissions())?;
    }
    Ok((file, target))
}

/// Whether the file has the mark that ictd puts in each kind of file that it writes.
fn is_marked(path: &Path) -> bool {
    let is_small = fs::metadata(path).is_ok_and(|file| file.len() <= limits::FILE_BYTES as u64);
    let Some(bytes) = is_small.then(|| fs::read(path).ok()).flatten() else { return false };
    let Ok(text) = str::from_utf8(&bytes) else {
        return Archive::new(&bytes, Format::Npz, "").is_ok_and(|archive| archive.own_format().is_some());
    };
    let is_stamped = |json: &str| {
        let start: String = json.chars().filter(|character| !character.is_whitespace()).take(16).collect();
        start == r#"{"format":"ictd-"#
    };
    let has_format_column = || {
        let mut table = csv::Reader::from_reader(text.as_bytes());
        let column = table.headers().ok()?.iter().position(|heading| heading == "format")?;
        Some(table.records().next()?.ok()?.get(column)?.starts_with("ictd-"))
    };
    is_stamped(text)
        || text.lines().next().is_some_and(|first| first.contains(SIGNATURE))
        || text.split_once("<metadata>").is_some_and(|(_, rest)| is_stamped(rest))
        || text.contains("<footer>Made by ictd ")
        || has_format_column() == Some(true)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn folder_with(files: &[(&str, &str)]) -> tempfile::TempDir {
        let folder = tempfile::tempdir().unwrap();
        files.iter().for_each(|(name, text)| fs::write(folder.path().join(name), text).unwrap());
        folder
    }

    #[test]
    fn a_named_file_is_replaced_only_under_a_fitting_extension() {
        let folder = folder_with(&[("old.HTML", "a"), ("model.safetensors", "b"), ("checkpoint", "c")]);
        let named = |name: &str| Writer::default().named(folder.path().join(name), &["html"]);
        named("old.HTML").unwrap().write("new").unwrap();
        assert_eq!(fs::read_to_string(folder.path().join("old.HTML")).unwrap(), "new");
        assert!(
            named("model.safetensors").is_err() && named("checkpoint").is_err() && named("new.png").is_err()
        );
        assert!(named("new").is_ok());
    }

    #[test]
    fn a_file_that_was_not_named_is_replaced_only_if_ictd_wrote_it() {
        let own = [
            ("a.csv", "depth,format,version\n1,ictd-figure,1\n"),
            ("a.json", "{\n  \"format\": \"ictd-params\"}"),
            ("a.svg", "<svg>\n<metadata>{\"format\":\"ictd-figure\"}</metadata>"),
            ("a.lean", "-- Written by ictd 0.3.0\n"),
        ];
        let foreign = [
            ("b.csv", "depth,path\n1,ictd-figure\n"),
            ("b.json", "{\"run\": \"ictd-params\"}"),
            ("b.svg", "<svg/>"),
        ];
        let folder = folder_with(&[&own[..], &foreign].concat());
        let is_free = |(name, _): &(&str, &str)| Writer::default().derived(folder.path().join(name)).is_ok();
        assert!(own.iter().all(is_free) && !foreign.iter().any(is_free));
    }

    #[test]
    fn an_input_is_never_replaced_under_any_spelling() {
        let folder = folder_with(&[("a.json", "{\"format\": \"ictd-params\"}")]);
        let (writer, path) =
            (Writer::sparing([folder.path().join("a.json")]), folder.path().join("./a.json"));
        assert!(
            writer.named(&path, &["json"]).is_err()
                && writer.derived(&path).is_err()
                && writer.recorded(&path).is_err()
        );
    }
}
