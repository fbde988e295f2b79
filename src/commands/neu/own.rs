//! `neu` for a model that the caller runs. The request's `params` play no part.

use super::rows::{self, Judged};
use super::{Outcome, Request, Setting, Subject};
use crate::commands::Arith;
use crate::control::Control;
use crate::error::{Error, Result};
use crate::number::{Number, Rational};
use crate::update::{Evaluation, OwnModel, Question};

impl Request {
    /// Evaluates a model that computes in floats: over every context, or from `samples`.
    #[doc(hidden)]
    pub fn run_in_floats(&self, model: &mut OwnModel<'_, f64>, control: &Control) -> Result<Outcome> {
        if self.arith.is_some_and(|arith| arith != Arith::F64) {
            return Err(Error::input(
                "a network computes in floats, which nothing certifies; leave out ⟦arith⟧",
            ));
        }
        self.settled_arith()?;
        let (_, tasks) = self.open_tasks::<f64>(control)?;
        self.own_rows(model.name, Arith::F64, tasks.count(), control, &mut |question| match self.sampling() {
            Some(sampling) => model.sampled(question, sampling, &*tasks).map(rows::sampled),
            None => model.floats(question, &*tasks).map(rows::floats),
        })
    }

    /// Evaluates a model that computes in [`Number`]s, exactly or to certain digits.
    #[doc(hidden)]
    pub fn run_in_numbers(&self, model: &mut OwnModel<'_, Number>, control: &Control) -> Result<Outcome> {
        let (arith, tasks) = (self.rigorous_arith()?, self.tasks.open::<Rational>(control)?);
        self.own_rows(model.name, arith, tasks.count(), control, &mut |question| match arith {
            Arith::Exact => model.exact(question, &*tasks).map(rows::exact),
            _ => Ok(rows::certified(model.certified(question, &*tasks, self.digits)?, self.digits)),
        })
    }

    /// One pass of such a model in the numbers that `constant` makes, as inside a claim, whose judge chooses
    /// the precision. There is an evaluation for each context and each depth, in that order.
    #[doc(hidden)]
    pub fn pass_in_numbers(
        &self,
        model: &mut OwnModel<'_, Number>,
        constant: &(dyn Fn(&Rational) -> Number + Sync),
        control: &Control,
    ) -> Result<Vec<Evaluation<Number, Vec<Number>>>> {
        self.rigorous_arith()?;
        let (tasks, mut results) = (self.tasks.open::<Rational>(control)?, Vec::new());
        for context in self.contexts_for(None) {
            results.extend(model.numbers(
                &self.question(self.own_depths(), &context, control),
                &*tasks,
                constant,
            )?);
        }
        Ok(results)
    }

    fn rigorous_arith(&self) -> Result<Arith> {
        Some(self.settled_arith()?).filter(|arith| *arith != Arith::F64).ok_or_else(|| {
            Error::input(
                "the numbers of a function model are exact or certified; leave out ⟦samples⟧ and ⟦arith=f64⟧",
            )
        })
    }

    /// A model of the caller's own may have no use for a depth.
    fn own_depths(&self) -> &[usize] {
        if self.depths.is_empty() { &[1] } else { &self.depths }
    }

    fn own_rows(
        &self,
        name: &str,
        arith: Arith,
        tasks: usize,
        control: &Control,
        answer: &mut dyn FnMut(&Question) -> Result<Vec<Judged>>,
    ) -> Result<Outcome> {
        let (name, contexts) = (self.names(vec![name.into()])?.remove(0), self.contexts_for(None));
        let depths = self.own_depths().iter().map(|&depth| vec![depth]).collect();
        let subjects = vec![Subject { name, model: None, contexts, depths }];
        let setting =
            Setting { tasks, arith, request: Self { params: Vec::new(), ..self.clone() }, subjects };
        rows::all(&setting, control, &mut |_, _| Ok(()), &mut |_, question| answer(question))
    }
}
