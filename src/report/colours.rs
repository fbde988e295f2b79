//! Colour scales, and the bar that explains one.

use plotters::prelude::*;
use plotters::style::text_anchor::HPos;

use super::axis::Axis;
use super::canvas::{Area, Drawn, GREY, INK, text};

/// A colour for each share from 0 to 1, between evenly spaced stops.
pub struct Colours(&'static [[u8; 3]]);

/// Blue for negative, white for 0 and red for positive, after ColorBrewer's RdBu.
pub const SIGNED: Colours =
    Colours(&[[33, 102, 172], [146, 197, 222], [255, 255, 255], [244, 165, 130], [178, 24, 43]]);
/// Dark for small and light for large, after viridis.
pub const ORDERED: Colours =
    Colours(&[[68, 1, 84], [59, 82, 139], [33, 145, 140], [94, 201, 98], [253, 231, 37]]);

const BAR_WIDTH: i32 = 22;
const BAR_STEPS: i32 = 40;

impl Colours {
    pub fn at(&self, share: f64) -> RGBColor {
        let place = share.clamp(0.0, 1.0) * (self.0.len() - 1) as f64;
        let (low, high) = (self.0[place.floor() as usize], self.0[place.ceil() as usize]);
        let mix = |part: usize| {
            f64::from(low[part]) * (1.0 - place.fract()) + f64::from(high[part]) * place.fract()
        };
        RGBColor(mix(0).round() as u8, mix(1).round() as u8, mix(2).round() as u8)
    }

    /// An upright bar with the ticks of `axis` to its right.
    pub fn draw_bar(&self, area: &Area<'_>, axis: &Axis, (left, top): (i32, i32), height: i32) -> Drawn {
        let (right, bottom) = (left + BAR_WIDTH, top + height);
        let level = |step: i32| bottom - height * step / BAR_STEPS;
        for step in 0..BAR_STEPS {
            let colour = self.at((f64::from(step) + 0.5) / f64::from(BAR_STEPS));
            area.draw(&Rectangle::new([(left, level(step + 1)), (right, level(step))], colour.filled()))?;
        }
        area.draw(&Rectangle::new([(left, top), (right, bottom)], GREY.stroke_width(2)))?;
        axis.ticks().into_iter().try_for_each(|tick| {
            let level = bottom - (axis.share(tick) * f64::from(height)).round() as i32;
            area.draw(&PathElement::new([(right, level), (right + 6, level)], GREY.stroke_width(2)))?;
            area.draw_text(&axis.label(tick), &text(28, INK, HPos::Left), (right + 12, level))
        })
    }
}
