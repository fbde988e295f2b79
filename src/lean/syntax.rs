//! Users' names, text and numbers as Lean source. No text of a user's reaches a file but through here.

use std::collections::{HashMap, HashSet};

use nalgebra::DMatrix;

use crate::number::Rational;

/// Words that cannot name a field. In paragraphs: Lean's keywords, its longer ones, the words that
/// `proofs/rules.sh` forbids, the names that Lean gives to the parts of a type, and those that our formulas use.
const RESERVED: &str = include_str!("templates/reserved.txt");
/// Lean's other keywords and names start with one of these.
const RESERVED_STARTS: [&str; 4] = ["builtin_", "declare_", "rec_", "register_"];
/// Characters that an identifier keeps of a longer name.
const NAME_LENGTH: usize = 40;

/// The identifiers of one namespace. Different names get different ones.
#[derive(Default)]
pub struct Names {
    identifiers: HashMap<String, String>,
    taken: HashSet<String>,
}

impl Names {
    /// Gives `name` an identifier, which is the name itself if Lean allows that and it is free.
    pub fn add(&mut self, name: &str) -> String {
        let identifier = self.fresh(name);
        self.identifiers.insert(name.into(), identifier.clone());
        identifier
    }

    /// An identifier like `name` that nothing else has.
    pub fn fresh(&mut self, name: &str) -> String {
        let kept = |character: char| {
            if is_letter(character) || character.is_ascii_digit() { character } else { '_' }
        };
        let mut base: String = name.replace('λ', "lambda").chars().take(NAME_LENGTH).map(kept).collect();
        if !base.starts_with(is_letter) || RESERVED_STARTS.iter().any(|start| base.starts_with(start)) {
            base.insert(0, 'v');
        }
        let is_free = |name: &String| {
            !self.taken.contains(name) && RESERVED.split_whitespace().all(|word| word != name)
        };
        let numbered = (2..).map(|number| format!("{base}{number}"));
        let identifier =
            std::iter::once(base.clone()).chain(numbered).find(is_free).expect("there is no last number");
        self.taken.insert(identifier.clone());
        identifier
    }

    /// The identifier of a name that was added.
    pub fn of(&self, name: &str) -> &str {
        &self.identifiers[name]
    }
}

/// Whether it is a Latin or Greek letter that Lean does not keep for its own notation.
fn is_letter(character: char) -> bool {
    matches!(character, 'a'..='z' | 'A'..='Z' | 'α'..='ω' | 'Α'..='Ρ' | 'Τ'..='Ω')
        && !matches!(character, 'λ' | 'Π')
}

/// `text` as line comments, each with its line's end. Unlike a block comment, nothing in them can close one.
pub fn comment(text: &str) -> String {
    // A character that does not print could start a new line for an editor, or reverse the text after it.
    let shown = |character: char| match character {
        '\t' => "    ".into(),
        '\\' | '"' | '\'' => character.to_string(),
        _ => character.escape_debug().to_string(),
    };
    let line = |line: &str| {
        format!("-- {}", line.chars().map(shown).collect::<String>()).trim_end().to_owned() + "\n"
    };
    text.lines().map(line).collect()
}

/// The end of a line that declares `identifier`: a comment with the user's `name`, if that differs.
pub fn known_as(identifier: &str, name: &str) -> String {
    if identifier == name { "\n".into() } else { format!("  {}", comment(&format!("{name:?}"))) }
}

/// `[a, b, …]`.
pub fn list<T: ToString>(items: impl IntoIterator<Item = T>) -> String {
    format!("[{}]", items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", "))
}

/// The list of a matrix's rows, each on a line of its own with this indentation.
pub fn rows(matrix: &DMatrix<Rational>, indent: usize) -> String {
    let lines: Vec<String> =
        matrix.row_iter().map(|row| format!("\n{:indent$}{}", "", list(row.iter()))).collect();
    format!("[{}]", lines.join(","))
}

/// Commands that fail the build unless `theorem` rests on the three standard axioms alone.
pub fn axiom_check(theorem: &str) -> String {
    format!(
        "/-- info: 'Statement.{theorem}' depends on axioms: [propext, Classical.choice, Quot.sound] -/\n\
         #guard_msgs (whitespace := lax) in\n#print axioms {theorem}\n"
    )
}
