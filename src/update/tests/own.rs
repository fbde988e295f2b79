//! A model that the caller runs, against the same model inside the library.

use super::*;
use crate::number::{Field, Number};
use crate::update::own::Flat;

/// One step of TD from 0 with the step size a, whose output is a·φ(s)·Σ weight·r·φ. It counts its contexts.
fn one_step<T: Field>(
    step: &str,
    sizes: &mut Vec<usize>,
) -> impl FnMut(Call<'_, T>) -> crate::Result<(T, Vec<T>)> {
    move |call| {
        sizes.push(call.contexts.len());
        let (step, mut squared_error, mut update) = ((call.constant)(&q(step)), T::zero(), T::zero());
        for shown in call.contexts {
            let batch = shown.batch()?;
            let slopes =
                shown.task().features() * &batch.features * batch.weights.component_mul(&batch.rewards);
            let (error, factors) = shown.errors(slopes.map(|slope| slope.times(&step)).as_slice());
            squared_error += error;
            factors.iter().zip(&slopes).for_each(|(factor, slope)| update.add_times(factor, slope));
        }
        Ok((squared_error, vec![update]))
    }
}

/// The library's result for that model. P's corner scales the output as the step does.
fn built_in(question: &Question, tasks: &dyn Tasks) -> Flat<Rational> {
    let mut params = Params::td(1).unwrap();
    params.layers[0].p[(2, 2)] = q("2/3");
    let result = question.exact(&params, tasks).unwrap().remove(0);
    Evaluation::flat(1, vec![result.update.layers[0].p[(2, 2)].clone()], result.msve)
}

proptest! {
    #![proptest_config(config(12))]

    #[test]
    fn a_model_of_ones_own_gets_the_librarys_result_in_every_arithmetic(
        tasks in vec(task(3, 1), 1..=3), context in context(), loss in loss(), needs_order in any::<bool>(),
    ) {
        let question = Question::new(vec![1], loss, context, Free::All, &Control::default());
        let (expected, mut sizes) = (built_in(&question, &tasks), Vec::new());
        {
            let mut model = OwnModel { name: "", needs_order, batch: 4, passes: &mut one_step::<Number>("2/3", &mut sizes) };
            prop_assert_eq!(&model.exact(&question, &tasks).unwrap()[0], &expected);
            prop_assert!(model.certified(&question, &tasks, 12).unwrap()[0].neu.contains(&expected.neu));
        }
        prop_assert!(sizes.iter().all(|size| (1..=4).contains(size)));
        let passes = &mut one_step("2/3", &mut sizes);
        let found = OwnModel { name: "", needs_order, batch: 4, passes }.floats(&question, &floats(&tasks)).unwrap().remove(0);
        prop_assert!(abs_diff_eq!(found.update[0], expected.update[0].to_f64(), epsilon = 1e-9 * (1.0 + found.neu)));
    }
}

#[test]
fn its_samples_are_those_of_the_library_and_one_call_spans_the_tasks_of_a_group() {
    let family: Family = "dense:d=1,count=7".parse().unwrap();
    let question = Question::new(vec![1], Loss::Td, Context::Trajectory(6), Free::All, &Control::default());
    let (sampling, mut sizes) = (Sampling { samples: 160, seed: 3 }, Vec::new());
    let own = OwnModel { name: "", needs_order: true, batch: 1000, passes: &mut one_step("1", &mut sizes) }
        .sampled(&question, sampling, &family);
    let built_in = sampling.evaluate(&question, &Params::td(1).unwrap(), &family);
    let (own, built_in) = (own.unwrap().remove(0).unwrap(), built_in.unwrap().remove(0).unwrap());
    approx::assert_relative_eq!(own.update[0], built_in.update.layers[0].p[(2, 2)], max_relative = 1e-10);
    approx::assert_relative_eq!(own.msve.hi, built_in.msve.hi, max_relative = 1e-10);
    assert_eq!(sizes[..40], [7 * 4; 40]);
}
