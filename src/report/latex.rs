//! Text and numbers as plain pdfLaTeX takes them.

mod prose;

pub use prose::{latex_name, latex_prose};

use super::Table;

/// What is set as mathematics. A longer form comes before its start.
#[rustfmt::skip]
const SYMBOLS: &[(&str, &str)] = &[
    ("‖∞", r"\|_{\infty}"),
    ("^TD", r"^{\mathrm{TD}}"), ("^MC", r"^{\mathrm{MC}}"), ("^L", "^{L}"), ("⁻¹", "^{-1}"),
    ("²", "^{2}"), ("³", "^{3}"), ("ᵀ", r"^{\top}"), ("′", "^{\\prime}"), ("₁", "_{1}"), ("½", r"\frac12"),
    ("α", r"\alpha"), ("β", r"\beta"), ("γ", r"\gamma"), ("δ", r"\delta"), ("θ", r"\theta"),
    ("κ", r"\kappa"), ("λ", r"\lambda"), ("μ", r"\mu"), ("ρ", r"\rho"), ("φ", r"\phi"),
    ("Δ", r"\Delta"), ("Σ", r"\Sigma"), ("Φ", r"\Phi"), ("∇", r"\nabla"), ("∞", r"\infty"),
    ("≤", r"\le"), ("≥", r"\ge"), ("≠", r"\ne"), ("≈", r"\approx"), ("→", r"\to"),
    ("<", "<"), (">", ">"), ("|", "|"), ("‖", r"\|"), ("−", "-"),
    ("·", r"\cdot"), ("×", r"\times"), ("±", r"\pm"), ("⟨", r"\langle"), ("⟩", r"\rangle"),
    ("ε", r"\varepsilon"), ("ζ", r"\zeta"), ("η", r"\eta"), ("ν", r"\nu"), ("ξ", r"\xi"), ("π", r"\pi"),
    ("σ", r"\sigma"), ("τ", r"\tau"), ("χ", r"\chi"), ("ψ", r"\psi"), ("ω", r"\omega"), ("Γ", r"\Gamma"),
    ("Θ", r"\Theta"), ("Λ", r"\Lambda"), ("Π", r"\Pi"), ("Ψ", r"\Psi"), ("Ω", r"\Omega"),
    ("₀", "_{0}"), ("₂", "_{2}"), ("⁴", "^{4}"), ("√", r"\surd"), ("∂", r"\partial"), ("∈", r"\in"),
    ("←", r"\leftarrow"), ("∝", r"\propto"),
];

/// `text` as it must be written to stay text. Greek letters and relations become mathematics.
pub fn latex_text(text: &str) -> String {
    let (mut latex, mut rest) = (String::new(), text);
    while let Some(character) = rest.chars().next() {
        if let Some((symbol, maths)) = SYMBOLS.iter().find(|(symbol, _)| rest.starts_with(symbol)) {
            // A superscript joins the letter before it, unless that has one already.
            let joins = maths.starts_with('^') && latex.ends_with('$') && !latex.ends_with("}$");
            if joins && !latex.ends_with(r"\$") {
                latex.pop();
            } else {
                latex.push('$');
            }
            latex += &format!("{maths}$");
            rest = &rest[symbol.len()..];
            continue;
        }
        match character {
            '&' | '%' | '$' | '#' | '_' | '{' | '}' => latex.extend(['\\', character]),
            '\\' => latex += r"\textbackslash{}",
            '^' => latex += r"\textasciicircum{}",
            '~' => latex += r"\textasciitilde{}",
            // After the end of a row, these would be read as its options.
            '[' | '*' => latex.extend(['{', character, '}']),
            _ => latex.push(if character.is_control() { ' ' } else { character }),
        }
        rest = &rest[character.len_utf8()..];
    }
    latex
}

impl Table {
    /// The [`latex`](Self::latex), with the `notes` in small type below it.
    pub(crate) fn latex_with_notes(&self, comment: &str, notes: &[String]) -> String {
        let notes: String =
            notes.iter().map(|note| format!("\\noindent {}\\par\n", latex_prose(note))).collect();
        format!("{}\\par\\smallskip\n{{\\footnotesize\n{notes}}}\n", self.latex(comment))
    }
}

/// A cell of numbers as mathematics, such as `3/4`, `≈ 1.5e-601` or `0.2 [0.1, 0.3]`. `None` for text.
pub fn latex_number(cell: &str) -> Option<String> {
    let is_gap = |character: char| " ,[]/≈±".contains(character);
    let mut maths = String::new();
    for piece in cell.replace('−', "-").split_inclusive(is_gap) {
        let (number, gap) = piece.split_at(piece.find(is_gap).unwrap_or(piece.len()));
        let is_number = number.parse::<f64>().is_ok() && number.ends_with(|last: char| last.is_ascii_digit());
        match number.split_once(['e', 'E']) {
            _ if !(is_number || number.is_empty()) => return None,
            Some((mantissa, exponent)) => maths += &format!(r"{mantissa}\times10^{{{exponent}}}"),
            None => maths += number,
        }
        maths += &gap.replace('≈', r"\approx").replace('±', r"\pm");
    }
    let maths = maths.replace(" [", r"\ [");
    cell.contains(|character: char| character.is_ascii_digit()).then(|| format!("${maths}$"))
}
