//! An outcome as a table, as CSV, as LaTeX, as a figure, and as a file of Δ.

use std::path::Path;

use serde_json::{Map, json};

use super::{Outcome, Request, Row, Setting};
use crate::claim::mixture_bounds;
use crate::commands::origin::described;
use crate::commands::{Arith, Value};
use crate::control::Control;
use crate::error::{Error, Result};
use crate::files::{is_npz, json_text, stamp, stamp_update, write_atomic, write_npz};
use crate::limits;
use crate::number::Rational;
use crate::report::{Across, Curve, CurvePoint, Figure, Level, Table, UNCERTIFIED, curve_figure};
use crate::task::Context;

impl Request {
    /// What a figure of the outcome has along its axis.
    pub(crate) fn across(&self) -> Result<Across> {
        match self.contexts.iter().find(|context| !matches!(context, Context::Trajectory(_))) {
            _ if self.contexts.len() == 1 => Ok(Across::Depth),
            Some(context) => {
                Err(Error::input(format!("`{context}` has no place on an axis of N; leave it out")))
            }
            None => Ok(Across::ContextLength),
        }
    }
}

impl Setting {
    /// A line that says what was evaluated, and how far its numbers can be trusted.
    pub fn caption(&self) -> String {
        let (request, tasks) = (&self.request, self.tasks);
        let trust = match (self.arith, request.samples) {
            (_, Some(samples)) => {
                format!(
                    "estimated from {samples} contexts a task with seed {}, with 95% intervals",
                    request.seed
                )
            }
            (arith, None) => arith.caption().into(),
        };
        let context =
            if let [only] = &request.contexts[..] { format!("{only} context, ") } else { String::new() };
        let (plural, loss) = (if tasks == 1 { "" } else { "s" }, request.loss.title());
        format!("{tasks} task{plural}, {loss} loss, {context}{} entries ({trust})", request.free)
    }

    /// The headings of the table. θ and the context have a column if there are several.
    pub fn headings(&self) -> Vec<String> {
        self.line(["θ", "context", "depth", "J", "MSVE"].map(String::from))
    }

    /// A row under the [`headings`](Self::headings).
    pub fn cells(&self, row: &Row) -> Vec<String> {
        let [neu, msve] = [&row.neu, &row.msve].map(|value| value.cell(self.request.digits));
        self.line([row.params.clone(), row.context.to_string(), row.depth.to_string(), neu, msve])
    }

    fn line(&self, cells: [String; 5]) -> Vec<String> {
        let shown = [self.request.params.len() > 1, self.request.contexts.len() > 1, true, true, true];
        cells.into_iter().zip(shown).filter_map(|(cell, shown)| shown.then_some(cell)).collect()
    }

    /// What a file records of how `row` came about.
    fn origin(&self, row: &Row) -> Map<String, serde_json::Value> {
        let request = &self.request;
        let mut facts = vec![
            ("loss", json!(request.loss)),
            ("context", json!(row.context)),
            ("free", json!(request.free)),
            ("arith", json!(self.arith)),
            ("params", json!(described(&request.params[row.index].origin("")))),
            ("tasks", json!(described(&request.tasks.origin("")))),
            ("attention", json!(row.model.to_string())),
        ];
        facts.extend(
            request
                .samples
                .iter()
                .flat_map(|samples| [("samples", json!(samples)), ("seed", json!(request.seed))]),
        );
        facts.into_iter().map(|(key, value)| (key.to_owned(), value)).collect()
    }
}

impl Outcome {
    /// The table that people read.
    pub fn table(&self) -> Table {
        Table::new(self.setting.headings(), self.rows.iter().map(|row| self.setting.cells(row)))
    }

    /// That table as LaTeX, under comments that say what was evaluated.
    pub fn latex(&self) -> String {
        let [(_, params), (_, tasks)] = self.inputs();
        self.table().latex(&format!("{params} on {tasks}\n{}", self.setting.caption()))
    }

    /// Plain decimals, one line for each row, with columns that record how it came about.
    pub fn data(&self) -> Table {
        let digits = self.setting.request.digits;
        let named = |row: &Row| {
            let mut cells = vec![("depth".to_owned(), row.depth.to_string())];
            let values = [("neu", &row.neu), ("msve", &row.msve)];
            cells.extend(values.map(|(key, value)| (key.to_owned(), value.rounded(digits))));
            for (key, value) in values {
                if let Value::Estimate { lo, hi, .. } = value {
                    cells.extend(
                        [("lo", lo), ("hi", hi)].map(|(end, at)| (format!("{key}_{end}"), format!("{at:?}"))),
                    );
                }
            }
            // CSV has no place for a stamp but columns of its own.
            let facts = stamp("curve", self.setting.origin(row).into());
            let text =
                |value: &serde_json::Value| value.as_str().map_or_else(|| value.to_string(), Into::into);
            cells.extend(
                facts.as_object().into_iter().flatten().map(|(key, value)| (key.clone(), text(value))),
            );
            cells
        };
        let headings = named(&self.rows[0]).into_iter().map(|(key, _)| key);
        Table::new(
            headings,
            self.rows.iter().map(|row| named(row).into_iter().map(|(_, cell)| cell).collect()),
        )
    }

    /// J and the MSVE against depth, with the bound on J where the theorem gives one; or against N, if
    /// there are several contexts.
    pub fn figure(&self) -> Result<Figure> {
        let request = &self.setting.request;
        let across = request.across()?;
        let across_contexts = across == Across::ContextLength;
        let mut curves: Vec<((usize, Option<usize>), Curve)> = Vec::new();
        for (row, log10_bound) in self.rows.iter().zip(self.bounds()?) {
            let at = match row.context {
                Context::Trajectory(length) if across_contexts => length,
                _ => row.depth,
            };
            let key = (row.index, across_contexts.then_some(row.depth));
            let place = curves.iter().position(|(known, _)| *known == key).unwrap_or_else(|| {
                let name =
                    key.1.map_or_else(|| row.params.clone(), |depth| format!("{}, L = {depth}", row.params));
                curves.push((key, Curve { name, points: Vec::new() }));
                curves.len() - 1
            });
            curves[place].1.points.push(CurvePoint {
                at,
                neu: level(&row.neu),
                msve: level(&row.msve),
                log10_bound,
            });
        }
        let mut notes = vec![format!("{}: {}.", request.tasks, self.setting.caption())];
        notes.extend(
            (self.setting.arith == Arith::F64 && request.samples.is_none()).then(|| UNCERTIFIED.into()),
        );
        let curves: Vec<Curve> = curves.into_iter().map(|(_, curve)| curve).collect();
        Ok(curve_figure(across, &curves, notes, self.data())?.made_from(&self.inputs()))
    }

    /// Writes Δ of the last row as JSON, or as `float64`s if the name ends in `.npz`.
    pub fn write_update(&self, path: impl AsRef<Path>, control: &Control) -> Result<()> {
        let (path, row) = (path.as_ref(), &self.rows[self.rows.len() - 1]);
        let update = row.update.as_ref().ok_or_else(|| Error::input("the last row has no Δ"))?;
        let with_origin = |mut body: serde_json::Value| {
            self.setting.origin(row).into_iter().for_each(|(key, value)| body[key] = value);
            body
        };
        if !is_npz(path)? {
            limits::at_most(
                update.entries(),
                limits::HELD_NUMBERS / 8,
                "entries in a JSON file",
                "write .npz",
            )?;
            let file = stamp_update(update.shape.model(), with_origin(json!(row)));
            return write_atomic(path, json_text(&file).as_bytes());
        }
        let [neu, msve] = [&row.neu, &row.msve].map(Value::to_f64);
        if !(neu.is_finite() && msve.is_finite()) {
            return Err(Error::input("the result is too large for float64; write .json").at(path.display()));
        }
        write_npz(
            path,
            "update",
            &update.to_f64(),
            with_origin(json!({ "depth": row.depth, "neu": neu, "msve": msve })),
        )?;
        let small = update
            .places()
            .filter(|place| !(update.float)(*place).is_normal())
            .map(|place| (update.value)(place));
        let lost = small.chain([row.neu.clone(), row.msve.clone()]).filter(underflows).count();
        if lost > 0 {
            control.warn(format!(
                "{}: {lost} of its numbers are too small for float64, and are stored as 0 or with few digits; .json keeps them",
                path.display()
            ));
        }
        Ok(())
    }

    fn inputs(&self) -> [(&'static str, String); 2] {
        let request = &self.setting.request;
        let params: Vec<String> = request.params.iter().map(|spec| described(&spec.origin(""))).collect();
        [("params", params.join("; ")), ("tasks", described(&request.tasks.origin("")))]
    }

    /// log₁₀ of the theorem's bound on each row's J, where it has one. Whether it applies is an exact
    /// question, even about a curve of floats.
    fn bounds(&self) -> Result<Vec<Option<f64>>> {
        let (request, control) = (&self.setting.request, &Control::default());
        let mut all = Vec::new();
        for rows in self.rows.chunk_by(|a, b| a.index == b.index) {
            let depths: Vec<usize> = rows.iter().map(|row| row.depth).collect();
            let bounds = if request.contexts == [Context::Model] && rows[0].model.is_standard() {
                let tasks = request.tasks.open::<Rational>(control)?;
                let params =
                    request.params[rows[0].index].read(control)?.fitted(tasks.task(0)?.dimension(), 1)?;
                mixture_bounds(&params, &*tasks, &Context::Model, request.loss, &depths)?
            } else {
                None
            };
            all.extend((0..rows.len()).map(|index| bounds.as_ref().and_then(|bounds| bounds[index].log10())));
        }
        Ok(all)
    }
}

fn level(value: &Value) -> Level {
    let log10 = |number: f64| (number > 0.0).then(|| number.log10());
    let interval =
        if let Value::Estimate { lo, hi, .. } = value { Some([*lo, *hi].map(log10)) } else { None };
    Level { log10: value.middle().log10(), interval }
}

/// Whether the number is certainly not 0, and below the floats that have all their digits.
fn underflows(value: &Value) -> bool {
    let zero = Rational::from(0);
    let is_nonzero = match value {
        Value::Exact(number) => *number != zero,
        Value::Certified { bounds, .. } => !bounds.contains(&zero),
        _ => false,
    };
    is_nonzero && !value.to_f64().is_normal()
}
