//! Which blocks of Δ carry its norm.

use crate::cli::output::{self, Shown};
use crate::update::Evaluation;

/// The parts of a column (φ; γφ′; r), which cut P and Q into nine blocks each.
const PARTS: [&str; 3] = ["φ", "γφ′", "r"];

/// The share of J in each block, over all layers. `None` if J is 0.
pub fn table<T: Shown>(result: &Evaluation<T>) -> Option<String> {
    // Logarithms, because J can lie far outside the range of a float.
    let norm = result.neu.middle().log10()?;
    let share = |entry: &T| entry.middle().log10().map_or(0.0, |size| 10f64.powf(size - norm));
    let dimension = result.update.dimension();
    let mut shares = [[[0.0; 3]; 2]; 3];
    for layer in result.update.layers() {
        for (side, matrix) in [&layer.p, &layer.q].into_iter().enumerate() {
            for (index, entry) in matrix.iter().enumerate() {
                let (row, column) = matrix.vector_to_matrix_index(index);
                shares[row / dimension][side][column / dimension] += share(entry);
            }
        }
    }
    let line = |names: [&str; 2], cells: [[String; 3]; 2]| {
        let sides = names.into_iter().zip(cells);
        sides.flat_map(|(name, cells)| std::iter::once(format!("  {name}")).chain(cells)).collect()
    };
    let mut rows = vec![line(["ΔP", "ΔQ"], [(); 2].map(|()| PARTS.map(|part| format!("{part:>4}"))))];
    for (part, shares) in PARTS.into_iter().zip(shares) {
        rows.push(line([part; 2], shares.map(|side| side.map(|share| format!("{:3.0}%", 100.0 * share)))));
    }
    Some(format!("Rough share of J in each block of Δ at depth {}:\n{}", result.depth, output::table(&rows)))
}
