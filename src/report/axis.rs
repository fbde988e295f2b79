//! Linear and logarithmic axes. A logarithmic one is given logarithms, so 1e-5000 is in range.

use std::ops::Range;

use plotters::coord::ranged1d::{DefaultFormatting, KeyPointHint, Ranged};
use plotters::coord::types::RangedCoordf64;

const TICKS: usize = 7;

/// What a position on an axis stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scale {
    Linear,
    /// Linear, with ticks at whole numbers only.
    Count,
    /// 10 to the power of the position.
    Log,
}

#[derive(Clone, Debug)]
pub struct Axis {
    scale: Scale,
    range: Range<f64>,
}

/// The position of `value` on a logarithmic axis, if it has one.
pub fn log(value: f64) -> Option<f64> {
    Some(value.log10()).filter(|position| position.is_finite())
}

impl Axis {
    /// The axis that holds the finite `positions`, with the share `padding` to spare at each end.
    pub fn around(scale: Scale, positions: impl IntoIterator<Item = f64>, padding: f64) -> Self {
        let finite = positions.into_iter().filter(|position| position.is_finite());
        let ends = finite.map(|position| (position, position)).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)));
        let (low, high) = ends.unwrap_or((0.0, 1.0));
        let flat = high - low <= 1e-5 * high.abs().max(1.0);
        let spare = if flat { (1e-5 * high.abs()).max(1.0) } else { padding * (high - low) };
        Self { scale, range: low - spare..high + spare }
    }

    pub fn ticks(&self) -> Vec<f64> {
        let Range { start, end } = self.range;
        let even = |range: Range<f64>| RangedCoordf64::from(range).key_points(TICKS);
        let is_whole = |tick: &f64| (tick - tick.round()).abs() < 1e-6;
        let whole = || even(start..end).into_iter().filter(is_whole).map(f64::round).collect();
        match self.scale {
            Scale::Linear => even(start..end),
            Scale::Count => whole(),
            Scale::Log if end - start > 2.5 => whole(),
            Scale::Log if end - start > 0.9 => (0..4)
                .flat_map(|decade| {
                    [1.0, 2.0, 5.0].map(|digit: f64| start.floor() + f64::from(decade) + digit.log10())
                })
                .filter(|tick| self.range.contains(tick))
                .collect(),
            Scale::Log => {
                let decade = start.floor();
                let mantissas = even(10f64.powf(start - decade)..10f64.powf(end - decade));
                mantissas.into_iter().map(|mantissa| decade + mantissa.log10()).collect()
            }
        }
    }

    pub fn label(&self, position: f64) -> String {
        let short = |value: f64| ((value * 1e9).round() / 1e9 + 0.0).to_string();
        let label = match self.scale {
            Scale::Linear | Scale::Count => short(position),
            Scale::Log if self.range.start > -4.0 && self.range.end < 5.0 => short(10f64.powf(position)),
            Scale::Log => {
                let decade = (position + 1e-9).floor() + 0.0;
                format!("{}e{decade}", (10f64.powf(position - decade) * 1e6).round() / 1e6)
            }
        };
        label.replace('-', "−")
    }

    /// How far along the axis `position` is, from 0 to 1.
    pub fn share(&self, position: f64) -> f64 {
        ((position - self.range.start) / (self.range.end - self.range.start)).clamp(0.0, 1.0)
    }
}

impl Ranged for Axis {
    type FormatOption = DefaultFormatting;
    type ValueType = f64;

    fn map(&self, position: &f64, (first, last): (i32, i32)) -> i32 {
        first + (self.share(*position) * f64::from(last - first)).round() as i32
    }

    fn key_points<Hint: KeyPointHint>(&self, hint: Hint) -> Vec<f64> {
        if hint.weight().allow_light_points() { Vec::new() } else { self.ticks() }
    }

    fn range(&self) -> Range<f64> {
        self.range.clone()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn labels(scale: Scale, low: f64, high: f64) -> String {
        let axis = Axis::around(scale, [low, high], 0.01);
        axis.ticks().into_iter().map(|tick| axis.label(tick)).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn ticks_are_round_numbers_at_every_span() {
        assert_eq!(labels(Scale::Count, 1.0, 3.0), "1 2 3");
        assert_eq!(labels(Scale::Count, 5.0, 5.0), "4 5 6");
        assert_eq!(labels(Scale::Linear, -1.0, 1.0), "−1 −0.5 0 0.5 1");
        assert_eq!(labels(Scale::Log, -1.0, 0.0), "0.1 0.2 0.5 1");
        assert_eq!(labels(Scale::Log, 2f64.log10(), 6f64.log10()), "2 3 4 5 6");
        assert_eq!(
            labels(Scale::Log, -30000.0, 0.0),
            "1e−30000 1e−25000 1e−20000 1e−15000 1e−10000 1e−5000 1e0"
        );
    }
}
