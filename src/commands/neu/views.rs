//! An outcome as a table, as CSV, as LaTeX, as a figure, and as a file of Δ.

use serde_json::{Map, json};

use super::{Outcome, Request, Row, Setting};
use crate::claim::mixture_bounds;
use crate::commands::origin::described;
use crate::commands::{Arith, Value};
use crate::control::Control;
use crate::error::{Error, Result};
use crate::files::{json_text, matrices_npz, stamp, stamp_update};
use crate::lean::{self, Evaluated, Project};
use crate::limits;
use crate::model::{Model, Params};
use crate::number::Rational;
use crate::report::{Across, Curve, CurvePoint, Figure, Level, Table, UNCERTIFIED, curve_figure};
use crate::task::{Context, Tasks};

/// What stands in a table in place of the numbers of an undecided row.
const UNDECIDED: &str = "undecided";

impl Request {
    /// What a figure of the outcome has along its axis.
    pub(crate) fn across(&self) -> Result<Across> {
        match self.contexts.iter().find(|context| !matches!(context, Context::Trajectory(_))) {
            _ if self.contexts.len() <= 1 => Ok(Across::Depth),
            Some(context) => {
                Err(Error::input(format!("`{context}` has no place on an axis of N; leave it out")))
            }
            None => Ok(Across::ContextLength),
        }
    }

    /// Refuses an export to Lean of anything but fractions.
    #[doc(hidden)]
    pub fn check_lean(&self) -> Result<()> {
        if self.arith != Some(Arith::Exact) {
            return Err(Error::input("Lean evaluates J in fractions; use ⟦arith=exact⟧"));
        }
        Ok(())
    }
}

impl Setting {
    /// The context of every row, if they have the same.
    fn only_context(&self) -> Option<&Context> {
        let mut contexts = self.subjects.iter().flat_map(|subject| &subject.contexts);
        contexts.next().filter(|first| contexts.all(|other| other == *first))
    }

    /// Whether the model is one that the caller runs.
    fn is_own(&self) -> bool {
        self.subjects[0].model.is_none()
    }

    /// Whether the rows have a depth. A model of the caller's own has none unless one was asked for.
    fn has_depth(&self) -> bool {
        !(self.is_own() && self.request.depths.is_empty())
    }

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
            (Arith::F64, None) if self.is_own() => "floats, uncertified: any digit may be wrong".into(),
            (arith, None) => arith.caption().into(),
        };
        let context = self.only_context().map(|only| format!("{only} context, ")).unwrap_or_default();
        let (plural, loss) = (if tasks == 1 { "" } else { "s" }, request.loss.title());
        let name = if self.is_own() { format!("{} on ", self.subjects[0].name) } else { String::new() };
        format!("{name}{tasks} task{plural}, {loss} loss, {context}{} entries ({trust})", request.free)
    }

    /// The headings of the table. θ and the context have a column if there are several.
    pub fn headings(&self) -> Vec<String> {
        self.line(["θ", "context", "depth", "J", "MSVE"].map(String::from))
    }

    /// A row under the [`headings`](Self::headings).
    pub fn cells(&self, row: &Row) -> Vec<String> {
        let [neu, msve] = [&row.neu, &row.msve]
            .map(|value| value.as_ref().map_or(UNDECIDED.into(), |value| value.cell(self.request.digits)));
        self.line([row.params.clone(), row.context.to_string(), row.depth.to_string(), neu, msve])
    }

    fn line(&self, cells: [String; 5]) -> Vec<String> {
        let shown = [self.subjects.len() > 1, self.only_context().is_none(), self.has_depth(), true, true];
        cells.into_iter().zip(shown).filter_map(|(cell, shown)| shown.then_some(cell)).collect()
    }

    /// The spec of θ number `index` with its options, or the name of a model that has no spec.
    fn described(&self, index: usize) -> String {
        let spec = self.request.params.get(index);
        spec.map_or_else(|| self.subjects[index].name.clone(), |spec| described(&spec.origin("")))
    }

    /// What a file records of how `row` came about.
    fn origin(&self, row: &Row) -> Map<String, serde_json::Value> {
        let request = &self.request;
        let mut facts = vec![
            ("loss", json!(request.loss)),
            ("context", json!(row.context)),
            ("free", json!(request.free)),
            ("arith", json!(self.arith)),
            ("params", json!(self.described(row.index))),
            ("tasks", json!(described(&request.tasks.origin("")))),
        ];
        facts.extend(
            self.subjects[row.index].model.iter().map(|model| ("attention", json!(model.to_string()))),
        );
        facts.extend(request.labels.get(row.index).map(|label| ("label", json!(label))));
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

    /// Plain decimals, one line for each row, with columns that record how it came about. The numbers of an
    /// undecided row are empty.
    pub fn data(&self) -> Table {
        let digits = self.setting.request.digits;
        let named = |row: &Row| {
            let mut cells =
                Vec::from_iter(self.setting.has_depth().then(|| ("depth".to_owned(), row.depth.to_string())));
            let values = [("neu", &row.neu), ("msve", &row.msve)];
            let rounded =
                |value: &Option<Value>| value.as_ref().map(|value| value.rounded(digits)).unwrap_or_default();
            cells.extend(values.map(|(key, value)| (key.to_owned(), rounded(value))));
            if self.setting.request.samples.is_some() {
                for (key, value) in values {
                    let [lo, hi] = match value {
                        Some(Value::Estimate { lo, hi, .. }) => [lo, hi].map(|end| format!("{end:?}")),
                        _ => Default::default(),
                    };
                    cells.extend([(format!("{key}_lo"), lo), (format!("{key}_hi"), hi)]);
                }
                cells.push((UNDECIDED.into(), row.undecided.clone().unwrap_or_default()));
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
                let name = key
                    .1
                    .filter(|_| self.setting.has_depth())
                    .map_or_else(|| row.params.clone(), |depth| format!("{}, L = {depth}", row.params));
                curves.push((key, Curve { name, points: Vec::new() }));
                curves.len() - 1
            });
            let [neu, msve] = [&row.neu, &row.msve].map(|value| value.as_ref().map(level));
            curves[place].1.points.push(CurvePoint { at, neu, msve, log10_bound });
        }
        let mut notes = vec![format!("{}: {}.", request.tasks, self.setting.caption())];
        notes.extend(
            (self.setting.arith == Arith::F64 && request.samples.is_none()).then(|| UNCERTIFIED.into()),
        );
        let curves: Vec<Curve> = curves.into_iter().map(|(_, curve)| curve).collect();
        Ok(curve_figure(across, &curves, notes, self.data())?.made_from(&self.inputs()))
    }

    /// The content of a file that holds Δ of the last row: JSON, or `float64`s in an `.npz`.
    pub fn update_file(&self, as_npz: bool) -> Result<Vec<u8>> {
        let row = &self.rows[self.rows.len() - 1];
        let (Some(update), Some(neu), Some(msve)) = (&row.update, &row.neu, &row.msve) else {
            return Err(Error::input("the last row is undecided, so it has no Δ"));
        };
        let with_origin = |mut body: serde_json::Value| {
            self.setting.origin(row).into_iter().for_each(|(key, value)| body[key] = value);
            body
        };
        if !as_npz {
            limits::at_most(
                update.entries.count,
                limits::HELD_NUMBERS / 8,
                "entries in a JSON file",
                "write .npz",
            )?;
            return Ok(json_text(&stamp_update(update.shape().model(), with_origin(json!(row)))).into_bytes());
        }
        // If J is within the range, then every entry is stored to the last digit of J.
        for value in [neu, msve].into_iter().filter(|value| value.middle() != 0.into()) {
            if !value.to_f64().is_normal() {
                let size = if value.to_f64().is_finite() { "small" } else { "large" };
                return Err(Error::input(format!("the result is too {size} for float64; write .json")));
            }
        }
        let scalars = json!({ "depth": row.depth, "neu": neu.to_f64(), "msve": msve.to_f64() });
        matrices_npz("update", &update.to_f64(), with_origin(scalars))
    }

    /// A Lean project in which the specification evaluates J and the MSVE of each row, which must be exact.
    #[doc(hidden)]
    pub fn lean(&self) -> Result<Project> {
        let request = &self.setting.request;
        let tasks = request.tasks.open::<Rational>(&Control::default())?;
        let by_theta = self.rows.chunk_by(|a, b| a.index == b.index);
        let thetas = by_theta.map(|rows| self.exact_params(rows, &*tasks)).collect::<Result<Vec<_>>>()?;
        let mut evaluated = Vec::new();
        for Row { neu, msve, params: name, context, depth, index, .. } in &self.rows {
            if let (Some(Value::Exact(neu)), Some(Value::Exact(msve))) = (neu, msve) {
                evaluated.push(Evaluated {
                    name,
                    params: &thetas[*index],
                    context,
                    depth: *depth,
                    neu,
                    msve,
                });
            }
        }
        lean::neu(&evaluated, &*tasks, request.loss, request.free)
    }

    /// The θ of some `rows` in fractions, with enough layers for them all.
    fn exact_params(&self, rows: &[Row], tasks: &dyn Tasks) -> Result<Params> {
        let deepest = rows.iter().map(|row| row.depth).max().unwrap_or(1);
        self.setting.request.params[rows[0].index].for_task(&tasks.task(0)?, deepest, &Control::default())
    }

    fn inputs(&self) -> [(&'static str, String); 2] {
        let request = &self.setting.request;
        let params: Vec<String> =
            (0..self.setting.subjects.len()).map(|index| self.setting.described(index)).collect();
        [("params", params.join("; ")), ("tasks", described(&request.tasks.origin("")))]
    }

    /// log₁₀ of the theorem's bound on each row's J, where it has one. Whether it applies is an exact
    /// question, even about a curve of floats.
    fn bounds(&self) -> Result<Vec<Option<f64>>> {
        let (request, control) = (&self.setting.request, &Control::default());
        let mut all = Vec::new();
        for rows in self.rows.chunk_by(|a, b| a.index == b.index) {
            let depths: Vec<usize> = rows.iter().map(|row| row.depth).collect();
            let subject = &self.setting.subjects[rows[0].index];
            let bounds = if subject.contexts == [Context::Model]
                && subject.model.as_ref().is_some_and(Model::is_standard)
            {
                let tasks = request.tasks.open::<Rational>(control)?;
                let params = self.exact_params(rows, &*tasks)?.truncated(1);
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
