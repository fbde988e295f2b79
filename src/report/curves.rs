//! J and the value error against the depth or the length of the context.

use super::axis::Scale;
use super::canvas::{GREY, palette};
use super::chart::{Chart, Look, Panel, Series};
use super::figure::Figure;
use super::table::Table;
use crate::error::Result;

/// What varies along a curve.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Across {
    Depth,
    ContextLength,
}

/// A result as its logarithm, because it can lie far outside the range of `f64`. `None` stands for 0.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Level {
    pub log10: Option<f64>,
    /// The lower and upper ends of an estimate's interval.
    pub interval: Option<[Option<f64>; 2]>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct CurvePoint {
    /// The depth, or the length of the context.
    pub at: usize,
    /// `None` if the row is undecided.
    pub neu: Option<Level>,
    pub msve: Option<Level>,
    /// `None` if no bound applies, or it is 0.
    pub log10_bound: Option<f64>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Curve {
    /// Its name in the legend, such as the SPEC of its parameters.
    pub name: String,
    pub points: Vec<CurvePoint>,
}

/// The `curves` overlaid, in a panel for J and one for the MSVE. `notes` give the setting and arithmetic.
pub fn curve_figure(across: Across, curves: &[Curve], mut notes: Vec<String>, data: Table) -> Result<Figure> {
    let (against, x, positions) = match across {
        Across::Depth => ("depth", "layers L", "depths"),
        Across::ContextLength => ("the context length", "transitions in the context, N", "lengths"),
    };
    // Errors fall as powers of N, and geometrically with depth. These scales make both of them straight lines.
    let (scale, position): (_, fn(usize) -> f64) = match across {
        Across::Depth => (Scale::Count, |depth| depth as f64),
        Across::ContextLength => (Scale::Log, |length| (length as f64).log10()),
    };
    let whose = |curve: &Curve| if curves.len() > 1 { format!(" of {}", curve.name) } else { String::new() };
    for curve in curves {
        let open: Vec<usize> =
            curve.points.iter().filter(|point| point.neu.is_none()).map(|point| point.at).collect();
        if let Some(first) = open.iter().min() {
            let (whose, open, all) = (whose(curve), open.len(), curve.points.len());
            notes.push(format!(
                "The estimates{whose} are undecided, and so not drawn, at {open} of {all} {positions}, first at {first}."
            ));
        }
    }
    let mut panel = |name: &str, y: &str, read: fn(&CurvePoint) -> Option<Level>| {
        let mut series = Vec::new();
        for (index, curve) in curves.iter().enumerate() {
            let mut levels: Vec<_> = curve.points.iter().map(|point| (point.at, read(point))).collect();
            levels.sort_by_key(|(at, _)| *at);
            let zeros: Vec<_> =
                levels.iter().filter(|(_, level)| level.is_some_and(|level| level.log10.is_none())).collect();
            if let Some((first, _)) = zeros.first() {
                let (whose, zeros, all) = (whose(curve), zeros.len(), levels.len());
                notes.push(format!(
                    "{name}{whose} is 0, and so not drawn, at {zeros} of {all} {positions}, first at {first}."
                ));
            }
            // An undecided point leaves a gap in the band and in the line.
            for decided in levels.split(|(_, level)| level.is_none()) {
                let spans = decided.iter().filter_map(|(at, level)| {
                    level
                        .as_ref()?
                        .interval
                        .map(|[low, high]| (position(*at), low.or(Some(f64::NEG_INFINITY)), high))
                });
                series.push(Series::band("", palette(index), spans));
            }
            let heights =
                levels.iter().map(|(at, level)| (position(*at), level.and_then(|level| level.log10)));
            series.push(Series::new(&curve.name, palette(index), Look::Dots, heights));
        }
        Panel { x: (x.into(), scale), y: (y.into(), Scale::Log), series }
    };
    let mut panels =
        vec![panel("J", "NEU J", |point| point.neu), panel("MSVE", "value error MSVE", |point| point.msve)];
    for curve in curves {
        let mut bounds: Vec<_> =
            curve.points.iter().map(|point| (position(point.at), point.log10_bound)).collect();
        bounds.sort_by(|a, b| a.0.total_cmp(&b.0));
        let name =
            if curves.len() > 1 { format!("bound on J of {}", curve.name) } else { "bound on J".into() };
        panels[0].series.push(Series::new(&name, GREY, Look::Dashed, bounds));
    }
    let levels = curves.iter().flat_map(|curve| &curve.points).flat_map(|point| [point.neu, point.msve]);
    let intervals: Vec<_> = levels.filter_map(|level| level?.interval).collect();
    if !intervals.is_empty() {
        let reaches_zero = intervals.iter().any(|[low, _]| low.is_none());
        let floor = if reaches_zero { "; one that reaches 0 runs to the foot of its panel" } else { "" };
        notes.push(format!("A band is a 95% interval{floor}."));
    }
    Chart { title: format!("The NEU J and the value error against {against}"), notes, panels }.figure(data)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn point(at: usize, log10: Option<f64>) -> CurvePoint {
        let msve = Some(Level { log10: Some(-1.0), interval: None });
        CurvePoint { at, neu: Some(Level { log10, interval: None }), msve, log10_bound: None }
    }

    fn figure(curves: &[(&str, &[CurvePoint])]) -> Figure {
        let curves =
            curves.iter().map(|(name, points)| Curve { name: (*name).into(), points: points.to_vec() });
        let data = Table::new(["depth"], [vec!["1".into()]]);
        let figure = curve_figure(Across::Depth, &curves.collect::<Vec<_>>(), Vec::new(), data).unwrap();
        figure.made_from(&[("tasks", "<a>,b".into())])
    }

    #[test]
    fn draws_numbers_far_below_f64_and_names_the_zeros() {
        let svg = figure(&[("td", &[point(9, None), point(1, Some(0.0)), point(5, Some(-30_000.0))])]).svg();
        assert!(
            svg.contains("1e−30000")
                && svg.contains("J is 0, and so not drawn, at 1 of 3 depths, first at 9.")
        );
        assert!(!svg.contains("bound on J") && !svg.contains("<polygon"));
    }

    #[test]
    fn the_length_of_the_context_has_a_logarithmic_axis() {
        let curve =
            Curve { name: "td".into(), points: [1, 10, 100, 1000].map(|at| point(at, Some(0.0))).into() };
        let svg = curve_figure(Across::ContextLength, &[curve], Vec::new(), Table::default()).unwrap().svg();
        // The first two dots are those of the legend.
        let centres = svg.split("<circle cx=\"").skip(3).take(4).map(|rest| rest.split('"').next().unwrap());
        let centres: Vec<i32> = centres.map(|centre| centre.parse().unwrap()).collect();
        assert!(centres.windows(3).all(|at| (at[0] - 2 * at[1] + at[2]).abs() <= 1), "{centres:?}");
    }

    #[test]
    fn draws_one_point_or_none() {
        for points in [&[][..], &[point(3, None)], &[point(3, Some(f64::INFINITY))]] {
            let svg = figure(&[("td", points)]).svg();
            assert!(svg.trim_end().ends_with("</svg>") && !svg.contains("NaN"));
        }
    }

    #[test]
    fn overlays_curves_with_their_intervals() {
        let neu = Some(Level { log10: Some(0.0), interval: Some([None, Some(1.0)]) });
        let estimated = [1, 2].map(|at| CurvePoint { neu, ..point(at, None) });
        let svg = figure(&[("first", &estimated), ("<second>", &[point(1, Some(2.0))])]).svg();
        assert!(["first", "&lt;second&gt;", "<polygon", "reaches 0"].iter().all(|part| svg.contains(part)));
    }

    #[test]
    fn every_form_records_the_origin_and_a_bare_one_draws_no_words_around_it() {
        let figure = figure(&[("td", &[point(1, None)])]);
        let drawn = |svg: String| svg.split_once("</desc>").unwrap().1.to_owned();
        for words in ["against depth", "not drawn"] {
            assert!(drawn(figure.svg()).contains(words) && !drawn(figure.bare_svg()).contains(words));
        }
        assert!(figure.bare_svg().contains(r#""tasks":"&lt;a&gt;,b""#));
        assert_eq!(figure.csv(), "depth,format,version,tasks\n1,ictd-figure,1,\"<a>,b\"\n");
    }
}
