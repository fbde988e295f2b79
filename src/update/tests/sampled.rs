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

/// Of `seeds` seeds, those that give intervals and those whose intervals miss J or the MSVE. The last number
/// is J over the mean width of its interval.
fn coverage(
    params: &Params,
    depth: usize,
    length: usize,
    tasks: &[Task],
    samples: usize,
    seeds: u64,
) -> (usize, usize, f64) {
    let neu = Neu::new(params, [depth]).context(Context::Trajectory(length));
    let exact = neu.certified(&tasks.to_vec(), 10).unwrap()[0].map(|bounds| bounds.lo().to_f64());
    let estimates: Vec<Estimate> =
        (0..seeds).flat_map(|seed| estimate(params, depth, length, tasks, samples, seed)).collect();
    let covers = |found: &Interval, exact: f64| (found.lo..=found.hi).contains(&exact);
    let misses =
        estimates.iter().filter(|found| !(covers(&found.neu, exact.neu) && covers(&found.msve, exact.msve)));
    let width =
        estimates.iter().map(|found| found.neu.hi - found.neu.lo).sum::<f64>() / estimates.len() as f64;
    (estimates.len(), misses.count(), exact.neu / width)
}

fn two_states() -> Task {
    chain("1/2", "1/4 3/4; 1/2 1/2", "1 -1").with_features(rows("1; -1/2")).unwrap()
}

#[test]
fn the_intervals_cover_a_large_neu() {
    let found @ (given, missed, ratio) = coverage(&Params::td(1).unwrap(), 2, 4, &[two_states()], 200, 100);
    assert!(given >= 95 && missed <= 7 && ratio > 2.0, "{found:?}");
}

#[test]
fn the_intervals_cover_a_neu_that_is_small_beside_the_noise() {
    // On tasks with every sign of the rewards, one layer has J = 0 at the step 8/5.
    let tasks = ["1 1", "1 -1", "-1 1", "-1 -1"].map(|rewards| chain("0", "1/2 1/2; 1/2 1/2", rewards));
    let params = "one-layer:step=1.61".parse::<Construction>().unwrap().build(2, 1).unwrap();
    let found @ (given, missed, ratio) = coverage(&params, 1, 4, &tasks, 40, 100);
    assert!(given >= 95 && missed <= 7 && ratio > 0.0 && ratio < 0.1, "{found:?}");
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
    assert!((3.3..5.2).contains(&(width(200) / width(3200))));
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
fn a_step_that_plain_samples_would_never_take_is_in_the_interval() {
    // Nearly all of J comes from the one step in 10,000 that leads to the state with the large feature.
    let rare = chain("1/2", "9999/10000 1/10000; 1 0", "1 1").with_features(rows("1; 30")).unwrap();
    let found @ (given, missed, _) = coverage(&Params::td(1).unwrap(), 2, 3, &[rare], 2000, 15);
    assert!(given >= 14 && missed <= 1, "{found:?}");
}

#[test]
fn heavy_tails_give_no_interval_rather_than_a_wrong_one() {
    let family: Family = "boyan:states=10,d=4,count=10".parse().unwrap();
    let boyan: Vec<Task> = (0..10).map(|index| family.task(index).unwrap()).collect();
    // J is 42.26, and plain samples put it near 3.
    let whys: Vec<String> =
        (0..3).map(|seed| estimate(&Params::td(4).unwrap(), 12, 8, &boyan, 40, seed).unwrap_err()).collect();
    assert!(whys.iter().any(|why| why.contains("repeat one or two steps")), "{whys:?}");
    let steep = "td:step=3".parse::<Construction>().unwrap().build(3, 1).unwrap();
    assert!(estimate(&steep, 24, 20, &[three_states()], 200, 0).is_err());
    assert!(estimate(&steep, 2000, 20, &[three_states()], 10, 0).unwrap_err().contains("range of floats"));
}

#[test]
fn an_interval_allows_for_rounding_where_every_trajectory_is_the_same() {
    let found = estimate(&Params::td(1).unwrap(), 70, 4, &[one_state()], 10, 0).unwrap();
    let exact =
        Neu::new(&Params::td(1).unwrap(), [70]).context(Context::Trajectory(4)).exact(&one_state()).unwrap();
    assert!(found.neu.lo == 0.0 && (exact[0].neu.to_f64()..1e-9).contains(&found.neu.hi), "{found:?}");
}

#[test]
fn samples_report_their_progress_stop_on_a_cancel_and_are_refused_before_they_fill_the_memory() {
    let seen = std::sync::Arc::new(std::sync::Mutex::new(Vec::new()));
    let log = seen.clone();
    let control = Control::listening(move |event| {
        if let Event::Progress { stage: "samples", done, total } = event {
            log.lock().unwrap().push((done, total));
        }
    });
    let run = |depths: Vec<usize>, dimension: usize| {
        let family: Family = format!("dense:d={dimension},count=3").parse().unwrap();
        let question = Question::new(depths, Loss::Td, Context::Trajectory(4), Free::All, &control);
        Sampling { samples: 81, seed: 0 }.evaluate(&question, &Params::td(dimension).unwrap(), &family)
    };
    assert!(run(vec![2], 1).is_ok());
    assert!(seen.lock().unwrap().len() > 40 && seen.lock().unwrap().iter().max() == Some(&(243, 243)));
    assert_eq!(run((1..=1000).collect(), 100).unwrap_err().kind(), ErrorKind::Limit);
    control.cancel();
    assert_eq!(run(vec![2], 1).unwrap_err().kind(), ErrorKind::Cancelled);
}
