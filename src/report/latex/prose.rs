//! Sentences with formulas in them, such as a claim's statement, set as a paper would set them.

use super::{SYMBOLS, latex_number, latex_text};

/// The names that are set upright inside a formula. Any other run of small letters is an ordinary word.
const FUNCTIONS: [&str; 9] = ["diag", "exp", "log", "tanh", "relu", "max", "min", "sup", "sqrt"];

/// `text` with each run of formulas as one piece of mathematics, and the rest as text.
pub fn latex_prose(text: &str) -> String {
    let (mut pieces, mut formula) = (Vec::new(), Vec::new());
    let mut starts_sentence = true;
    for word in text.split_whitespace() {
        let trimmed = word.trim_end_matches(['.', ',', ';', ':', '?']);
        let (core, after) = word.split_at(trimmed.strip_suffix("'s").unwrap_or(trimmed).len());
        let is_article = core == "a" || (core == "A" && starts_sentence);
        match mathematics(core).filter(|_| !is_article) {
            Some(maths) if after == "," && is_open(&formula, &maths) => formula.push(maths + ","),
            Some(maths) if after.is_empty() => formula.push(maths),
            Some(maths) => {
                formula.push(maths);
                pieces.extend(closed(&mut formula).map(|formula| formula + after));
            }
            None => pieces.extend(closed(&mut formula).into_iter().chain([plain(word)])),
        }
        starts_sentence = after.ends_with('.');
    }
    pieces.extend(closed(&mut formula));
    pieces.join(" ")
}

/// The name of a quantity, for use inside mathematics.
pub fn latex_name(name: &str) -> String {
    let prose = latex_prose(name);
    let formula =
        prose.strip_prefix('$').and_then(|rest| rest.strip_suffix('$')).filter(|inner| !inner.contains('$'));
    formula.map_or_else(|| format!("\\text{{{prose}}}"), String::from)
}

/// A word that is no formula. One between backticks is a name, and is set in typewriter type.
fn plain(word: &str) -> String {
    match word.strip_prefix('`').and_then(|rest| rest.split_once('`')) {
        Some((name, after)) => format!("\\texttt{{{}}}{}", latex_text(name), latex_text(after)),
        None => latex_text(word),
    }
}

fn open_brackets(maths: &str) -> isize {
    let count =
        |brackets: [&str; 3]| brackets.iter().map(|bracket| maths.matches(bracket).count()).sum::<usize>();
    count(["(", "[", r"\langle"]) as isize - count([")", "]", r"\rangle"]) as isize
}

/// Whether a bracket is open after the `formula` so far and its `last` word.
fn is_open(formula: &[String], last: &str) -> bool {
    open_brackets(&formula.concat()) + open_brackets(last) > 0
}

/// Ends the `formula`, if there is one. A bracket that belongs to the sentence stays outside it.
fn closed(formula: &mut Vec<String>) -> Option<String> {
    let maths = Some(std::mem::take(formula).join(" ")).filter(|maths| !maths.is_empty())?;
    Some(match (open_brackets(&maths), maths.strip_prefix('('), maths.strip_suffix(')')) {
        _ if maths.chars().all(|character| character.is_ascii_digit() || "()".contains(character)) => maths,
        (1.., Some(inner), _) => format!("(${inner}$"),
        (..=-1, _, Some(inner)) => format!("${inner}$)"),
        _ => format!("${maths}$"),
    })
}

/// One word as mathematics, if it is a formula or a part of one.
fn mathematics(word: &str) -> Option<String> {
    if word.parse::<f64>().is_ok() {
        return Some(latex_number(word)?.trim_matches('$').into());
    }
    let letters = word.trim_matches(['(', ')']);
    if word.is_empty() || (letters.len() > 1 && letters.chars().all(|letter| letter.is_ascii_uppercase())) {
        return None;
    }
    let (mut maths, mut rest, mut has_script) = (String::new(), word, false);
    while !rest.is_empty() {
        let (piece, after) = first_piece(rest)?;
        let is_script = piece.starts_with(['^', '_']);
        let follows_command =
            maths.trim_end_matches(|letter: char| letter.is_ascii_alphabetic()).ends_with('\\')
                && !maths.ends_with('\\');
        // LaTeX takes just one script of a kind on a symbol, and a letter would lengthen a command's name.
        if is_script && has_script {
            maths += "{}";
        } else if follows_command && piece.starts_with(|letter: char| letter.is_ascii_alphabetic()) {
            maths += " ";
        }
        (maths, rest, has_script) = (maths + &piece, after, is_script);
    }
    Some(maths)
}

/// The first symbol, name or script of `text` as mathematics, and the rest of `text`.
fn first_piece(text: &str) -> Option<(String, &str)> {
    if let Some((symbol, maths)) = SYMBOLS.iter().find(|(symbol, _)| text.starts_with(symbol)) {
        return Some((maths.to_string(), &text[symbol.len()..]));
    }
    let first = text.chars().next()?;
    let rest = &text[first.len_utf8()..];
    match first {
        '^' | '_' => {
            let (script, rest) = match rest.strip_prefix('(') {
                Some(inner) => inner.split_once(')')?,
                None => {
                    rest.split_at(rest.find(|next: char| !next.is_ascii_alphanumeric()).unwrap_or(rest.len()))
                }
            };
            Some((format!("{first}{{{}}}", mathematics(script)?), rest))
        }
        _ if first.is_ascii_alphabetic() => {
            let (name, rest) =
                text.split_at(text.find(|next: char| !next.is_ascii_alphabetic()).unwrap_or(text.len()));
            match name.as_bytes() {
                // A letter, or a product such as cP.
                [_] | [b'a'..=b'z', b'A'..=b'Z'] => Some((name.into(), rest)),
                _ if FUNCTIONS.contains(&name) || name == name.to_uppercase() => {
                    Some((format!("\\mathrm{{{name}}}"), rest))
                }
                _ => None,
            }
        }
        _ => (first.is_ascii_digit() || "()[]+-=/,.;".contains(first)).then(|| (first.to_string(), rest)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_formula_is_one_piece_of_mathematics() {
        let pairs = [
            (
                "For γ < 1, θ^TD has J^TD ≤ K·γ^L.",
                r"For $\gamma < 1$, $\theta^{\mathrm{TD}}$ has $J^{\mathrm{TD}} \le K\cdot\gamma^{L}$.",
            ),
            ("(cP, Q/c) is a step (κK for MC).", r"$(cP, Q/c)$ is a step ($\kappa K$ for MC)."),
            (
                "A θ with θ′^TD's x_j^k ≤ 1e-12",
                r"A $\theta$ with $\theta^{\prime}{}^{\mathrm{TD}}$'s $x_{j}{}^{k} \le 1\times10^{-12}$",
            ),
            (
                r"No entry of A is 100% of \input{x} & a_long_name^",
                r"No entry of $A$ is 100\% of \textbackslash{}input\{x\} \& a\_long\_name\textasciicircum{}",
            ),
        ];
        for (text, latex) in pairs {
            assert_eq!(latex_prose(text), latex);
        }
        assert_eq!(
            ["(γT)^L r", "layer 1's TF"].map(latex_name),
            [r"(\gamma T)^{L} r", r"\text{layer 1's TF}"]
        );
    }
}
