//! J and the value error against depth.

use super::axis::Scale;
use super::canvas::{BLUE, GREY, ORANGE, UNCERTIFIED};
use super::chart::{Chart, Look, Series};
use crate::error::Result;

/// The results at one depth, as logarithms because they can lie far outside the range of `f64`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct DepthPoint {
    pub depth: usize,
    /// `None` if J is 0.
    pub log10_neu: Option<f64>,
    /// `None` if the MSVE is 0.
    pub log10_msve: Option<f64>,
    /// `None` if no bound applies, or it is 0.
    pub log10_bound: Option<f64>,
}

/// The SVG of exact or certified results.
pub fn depth_plot(points: &[DepthPoint]) -> Result<String> {
    chart(points).svg()
}

/// The SVG of `f64` results, which says that they are uncertified.
pub fn uncertified_depth_plot(points: &[DepthPoint]) -> Result<String> {
    let mut chart = chart(points);
    chart.notes.push(UNCERTIFIED.into());
    chart.svg()
}

fn chart(points: &[DepthPoint]) -> Chart {
    let mut points = points.to_vec();
    points.sort_by_key(|point| point.depth);
    let curve = |name, colour, look, height: fn(&DepthPoint) -> Option<f64>| {
        Series::new(name, colour, look, points.iter().map(|point| (point.depth as f64, height(point))))
    };
    let series = vec![
        curve("J", BLUE, Look::Dots, |point| point.log10_neu),
        curve("MSVE", ORANGE, Look::Dots, |point| point.log10_msve),
        curve("bound on J", GREY, Look::Dashed, |point| point.log10_bound),
    ];
    let zeros = |Series { name, points, .. }: &Series| {
        let mut zeros = points.iter().filter(|(_, height)| height.is_none());
        let (first, count) = (zeros.next()?.0, 1 + zeros.count());
        Some(format!(
            "{name} is 0, and so not drawn, at {count} of {} depths, first at {first}.",
            points.len()
        ))
    };
    Chart {
        title: "The NEU J and the value error against depth".into(),
        notes: series[..2].iter().filter_map(zeros).collect(),
        width: 1280,
        x: ("layers L", Scale::Count),
        y: ("log scale", Scale::Log),
        series,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn point(depth: usize, log10_neu: Option<f64>) -> DepthPoint {
        DepthPoint { depth, log10_neu, log10_msve: Some(-1.0), log10_bound: None }
    }

    #[test]
    fn draws_numbers_far_below_f64_and_names_the_zeros() {
        let svg = depth_plot(&[point(9, None), point(1, Some(0.0)), point(5, Some(-30_000.0))]).unwrap();
        assert!(
            svg.contains("1e−30000")
                && svg.contains("J is 0, and so not drawn, at 1 of 3 depths, first at 9.")
        );
        assert!(!svg.contains("bound on J") && !svg.contains("uncertified"));
    }

    #[test]
    fn draws_one_point_or_none() {
        for points in [&[][..], &[point(3, None)], &[point(3, Some(f64::INFINITY))]] {
            let svg = uncertified_depth_plot(points).unwrap();
            assert!(
                svg.trim_end().ends_with("</svg>") && svg.contains("uncertified") && !svg.contains("NaN")
            );
        }
    }
}
