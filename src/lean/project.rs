//! A Lake project that stands alone: the statement, a README, and the files of `proofs/` that they import.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use crate::error::{Error, Result};
use crate::files::{SIGNATURE, Writer};

/// The file for the reader.
const STATEMENT: &str = "Statement.lean";
const README: &str = "README.md";

macro_rules! embedded {
    ($($name:literal)*) => {
        &[$((concat!("Ictd/", $name, ".lean"), include_str!(concat!("../../proofs/Ictd/", $name, ".lean")))),*]
    };
}

/// Each file of `proofs/` that some export imports, with its text.
pub(super) const LIBRARY: &[(&str, &str)] = embedded!(
    "Export/Evaluate" "Export/Forward" "Export/Limit" "Export/Notation" "Export/Order" "Export/Rules"
    "Export/Steps" "Export/Stored" "Export/Sums" "Lemmas/Decide" "Lemmas/Derivative" "Lemmas/Entrywise"
    "Lemmas/Expectation" "Lemmas/Forward" "Lemmas/Gram" "Lemmas/Growth" "Lemmas/Learners" "Lemmas/Limit"
    "Lemmas/Linearity" "Lemmas/Matrix" "Lemmas/Order" "Lemmas/Rescale" "Lemmas/Reverse" "Lemmas/Solve"
    "Lemmas/Sum" "Lemmas/Tangent" "Lemmas/Task" "Lemmas/Update" "Lemmas/ValueIteration" "Lemmas/Vanishing"
    "Spec/Algebra" "Spec/Gram" "Spec/Horizon" "Spec/Learners" "Spec/Limit" "Spec/Linear" "Spec/Standard"
    "Spec/Task" "Spec/Transformer" "Spec/Update" "Theorems/Limit"
);

/// The files of a Lake project, which `lake build` checks with core Lean alone.
#[derive(Clone, Debug)]
pub struct Project {
    /// The text of each file, by its path in the folder.
    files: BTreeMap<&'static str, String>,
}

impl Project {
    /// The project of this statement. `about` tells the reader what a successful build shows.
    pub(super) fn new(about: &str, statement: &str) -> Self {
        let signature = format!("{SIGNATURE} {}.", env!("CARGO_PKG_VERSION"));
        let mut copies = BTreeMap::from([("lean-toolchain", include_str!("../../proofs/lean-toolchain"))]);
        add_imports(statement, &mut copies);
        let listed: String = copies.keys().map(|path| listing(path) + "\n").collect();
        let readme = format!(
            include_str!("templates/readme.md"),
            signature = signature,
            about = about,
            listed = listed
        );
        let mut files = BTreeMap::from([
            (README, readme),
            ("lakefile.toml", format!("# {signature}\n{}", include_str!("templates/lakefile.toml"))),
            (STATEMENT, format!("-- {signature}\n{statement}")),
        ]);
        files.extend(copies.into_iter().map(|(path, text)| (path, text.into())));
        Self { files }
    }

    /// Writes the project into `folder`, which is made if need be, and gives the path of the file for the reader.
    ///
    /// An earlier export there is replaced. If any other file is in the way, nothing is written.
    pub fn save(&self, folder: impl AsRef<Path>, writer: &Writer) -> Result<PathBuf> {
        let folder = folder.as_ref();
        // The copies bear no mark, so that they equal their originals. The README of an earlier export lists them.
        let earlier = fs::read_to_string(folder.join(README)).unwrap_or_default();
        let destination = |name: &str, text: &str| {
            let path = folder.join(name);
            let is_copy = earlier.lines().any(|line| line == listing(name))
                || fs::read_to_string(&path).is_ok_and(|old| old == text);
            if is_copy { writer.recorded(path) } else { writer.derived(path) }
        };
        for (name, text) in self.files.iter().filter(|(name, _)| folder.join(name).exists()) {
            destination(name, text)?;
        }
        for (name, text) in &self.files {
            let path = folder.join(name);
            let parent = path.parent().expect("a file is in a folder");
            fs::create_dir_all(parent).map_err(|error| {
                Error::input(format!("cannot make the folder: {error}; name another")).at(parent.display())
            })?;
            destination(name, text)?.write(text)?;
        }
        Ok(folder.join(STATEMENT))
    }

    #[cfg(test)]
    pub(super) fn statement(&self) -> &str {
        &self.files[STATEMENT]
    }
}

/// The README's line for a copied file.
fn listing(path: &str) -> String {
    format!("- `{path}`")
}

/// Adds the files of the library that `text` imports, directly or not.
fn add_imports(text: &str, copies: &mut BTreeMap<&'static str, &'static str>) {
    for module in text.lines().filter_map(|line| line.strip_prefix("import Ictd.")) {
        let wanted = format!("Ictd/{}.lean", module.replace('.', "/"));
        let (path, text) = LIBRARY.iter().find(|(path, _)| *path == wanted).expect("each import is embedded");
        if copies.insert(path, text).is_none() {
            add_imports(text, copies);
        }
    }
}
