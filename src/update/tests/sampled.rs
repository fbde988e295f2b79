//! Estimates from samples against the exact expectation.

use super::*;

type Estimate = Evaluation<Interval, Params<f64>>;

fn estimate(
    params: &Params,
    depth: usize,
    length: usize,
    tasks: &[Task],
    samples: usize,
    seed: u64,
) -> Sampled<Params<f64>> {
    let question =
        Question::new(vec![depth], Loss::Td, Context::Trajectory(length), Free::All, &Control::default());
    Sampling { samples, seed }
        .evaluate(&question, &params.map(Rational::to_f64), &floats(tasks))
        .unwrap()
        .remove(0)
}

/// In how many of 300 seeds the intervals of J and of the MSVE cover the exact values, and J beside
/// the mean width of its interval.
fn coverage(
    params: &Params,
    depth: usize,
    length: usize,
    tasks: &[Task],
    samples: usize,
) -> ([usize; 2], f64) {
    let exact = Neu::new(params, [depth])
        .context(Context::Trajectory(length))
        .exact(&tasks.to_vec())
        .unwrap()
        .remove(0);
    let estimates: Vec<Estimate> =
        (0..300).flat_map(|seed| estimate(params, depth, length, tasks, samples, seed)).collect();
    let covered = |interval: fn(&Estimate) -> Interval, exact: &Rational| {
        estimates.iter().map(interval).filter(|found| (found.lo..=found.hi).contains(&exact.to_f64())).count()
    };
    let width = estimates.iter().map(|found| found.neu.hi - found.neu.lo).sum::<f64>() / 300.0;
    (
        [covered(|found| found.neu, &exact.neu), covered(|found| found.msve, &exact.msve)],
        exact.neu.to_f64() / width,
    )
}

fn two_states() -> Task {
    chain("1/2", "1/4 3/4; 1/2 1/2", "1 -1").with_features(rows("1; -1/2")).unwrap()
}

#[test]
fn the_intervals_cover_a_large_neu() {
    let (covered, ratio) = coverage(&Params::td(1).unwrap(), 2, 4, &[two_states()], 400);
    assert!(covered.iter().all(|count| *count >= 279) && ratio > 2.0, "{covered:?}, {ratio}");
}

#[test]
fn the_intervals_cover_a_neu_that_is_small_beside_the_noise() {
    // On tasks with every sign of the rewards, one layer has J = 0 at the step 8/5.
    let tasks = ["1 1", "1 -1", "-1 1", "-1 -1"].map(|rewards| chain("0", "1/2 1/2; 1/2 1/2", rewards));
    let params = "one-layer:step=1.61".parse::<Construction>().unwrap().build(2, 1).unwrap();
    let (covered, ratio) = coverage(&params, 1, 4, &tasks, 40);
    assert!(covered.iter().all(|count| *count >= 279) && ratio > 0.0 && ratio < 0.1, "{covered:?}, {ratio}");
}

#[test]
fn an_interval_narrows_with_the_root_of_the_samples() {
    let td = Params::td(1).unwrap();
    let width = |samples: usize| -> f64 {
        (0..8)
            .map(|seed| estimate(&td, 2, 4, &[two_states()], samples, seed).unwrap().neu)
            .map(|neu| neu.hi - neu.lo)
            .sum()
    };
    assert!((3.3..4.8).contains(&(width(200) / width(3200))));
}

#[test]
fn an_estimate_depends_on_the_seed_and_not_on_the_threads() {
    let on = |threads: usize, seed: u64| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| estimate(&Params::td(1).unwrap(), 3, 5, &vec![two_states(); 70], 203, seed).unwrap())
    };
    assert_eq!(on(1, 7), on(3, 7));
    assert_ne!(on(1, 7).neu, on(1, 8).neu);
}

#[test]
fn a_mask_gets_its_samples_in_order() {
    let params = "td-lambda:lambda=1".parse::<Construction>().unwrap().build(1, 1).unwrap();
    let exact = |params| {
        Neu::new(params, [2]).context(Context::Trajectory(4)).exact(&two_states()).unwrap()[0].msve.to_f64()
    };
    let (td, found) =
        (Params::td(1).unwrap(), estimate(&params, 2, 4, &[two_states()], 4000, 0).unwrap().msve);
    assert!((found.lo..found.hi).contains(&exact(&params)) && !(found.lo..found.hi).contains(&exact(&td)));
}

#[test]
fn rare_large_samples_are_pointed_out() {
    let rare = chain("1/2", "99/100 1/100; 1 0", "1 1").with_features(rows("1; 6")).unwrap();
    let tail = |task: Task| estimate(&Params::td(1).unwrap(), 3, 4, &[task], 100, 0).err();
    assert!(tail(rare).unwrap().contains("groups of samples carry"));
    assert_eq!(tail(two_states()), None);
}
