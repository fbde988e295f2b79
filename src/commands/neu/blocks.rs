//! Which blocks of Δ carry its norm.

use super::Row;
use crate::number::print;
use crate::report::Table;

impl Row {
    /// The rough share of J in each block of ΔP and ΔQ, over all layers and heads. `None` if J is 0, or
    /// if Δ was not kept.
    pub fn blocks(&self) -> Option<Table> {
        let (update, neu) = (self.update.as_ref()?, self.neu.as_ref()?);
        let (shape, norm) = (update.entries.shape.as_ref()?, neu.middle().log10()?);
        let (layout, size) = (shape.model().layout(), update.size());
        let mut names: Vec<&str> = layout.blocks().iter().map(|block| block.name.as_str()).collect();
        if shape.model().has_standard_matrices() {
            names = vec!["φ", "γφ′", "r"];
        }
        let heights = layout.blocks().iter().map(|block| block.height(shape.dimension()));
        let block_of: Vec<usize> =
            heights.enumerate().flat_map(|(block, height)| vec![block; height]).collect();
        let (mut shares, float_norm) = (vec![vec![0.0; 2 * names.len()]; names.len()], neu.to_f64());
        for index in 0..update.entries.count {
            let (side, column, row) = (index / size / size % 2, index / size % size, index % size);
            shares[block_of[row]][side * names.len() + block_of[column]] += if norm.abs() < 250.0 {
                update.entries.float(index).abs() / float_norm
            } else {
                update.value(index).middle().log10().map_or(0.0, |size| 10f64.powf(size - norm))
            };
        }
        let line = |labels: [&str; 2], cells: Vec<String>| -> Vec<String> {
            let sides = labels.into_iter().zip(cells.chunks(names.len()));
            sides
                .flat_map(|(label, cells)| [format!("  {label}")].into_iter().chain(cells.to_vec()))
                .collect()
        };
        let headings = line(["ΔP", "ΔQ"], names.repeat(2).iter().map(|name| format!("{name:>4}")).collect());
        let percentages =
            |shares: &[f64]| shares.iter().map(|share| format!("{:>4}", print::percent(*share))).collect();
        Some(Table::new(
            headings,
            names.iter().zip(&shares).map(|(name, shares)| line([name; 2], percentages(shares))),
        ))
    }
}
