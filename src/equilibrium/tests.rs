//! The field and the flow against `Neu` on listed relabellings, and each proof against a case that must fail.

use nalgebra::DMatrix;
use num_traits::Zero;
use proptest::prelude::*;

use super::basis::unit;
use super::field::Flow;
use super::follow::eigenvalues;
use super::stability::{is_dissipative, verdict};
use super::{Free, Region, Rest, Setting, Space, Survey, Symmetry, Training, Verdict, floats};
use crate::control::Control;
use crate::number::{Ball, Rigorous, Ring, product};
use crate::testing::{self, numbers, q, rows};
use crate::{Context, Family, Layer, Loss, Neu, Params, Rational, Step, Task, Tasks};

const SPACES: [(Free, Symmetry); 4] = [
    (Free::Blocks, Symmetry::Signs),
    (Free::Sparse, Symmetry::Signs),
    (Free::Blocks, Symmetry::States),
    (Free::Sparse, Symmetry::States),
];

fn family(text: &str) -> Family {
    text.parse().unwrap()
}

fn training(tasks: &dyn Tasks, loss: &str, context: &str, (free, symmetry): (Free, Symmetry)) -> Training {
    let (loss, context): (Loss, Context) = (loss.parse().unwrap(), context.parse().unwrap());
    Training::new(tasks, Setting { loss, context, free, symmetry }, 3, &Control::default()).unwrap()
}

fn neu<'a>(training: &Training, params: &'a Params, depth: usize) -> Neu<'a> {
    Neu::new(params, [depth]).loss(training.setting.loss).context(training.setting.context.clone())
}

/// Where the flow from θ^TD ends.
fn rest(training: &Training, depth: usize) -> Rest {
    let control = Control::default();
    let ends = Survey::new(training, depth, &control)
        .ends(&[floats(&training.space.td())], &Survey::stage(&control, 1));
    ends.unwrap().rests.remove(0)
}

fn is_near(ball: &Ball, value: &Rational, slack: &str) -> bool {
    let bounds = ball.bounds().unwrap().unwrap();
    [bounds.lo(), bounds.hi()].iter().all(|end| end.minus(value).abs() < q(slack))
}

/// Two tasks of unequal weight. The first state of one pays 3 or −1 on the same transition.
fn noisy_tasks() -> Vec<Task> {
    let step = |probability: &str, next: usize, reward: i64| Step {
        probability: q(probability),
        next,
        reward: reward.into(),
    };
    let steps = vec![vec![step("1/4", 1, 3), step("1/4", 1, -1), step("1/2", 0, 2)], vec![step("1", 0, -2)]];
    let plain: Task = family("dense:states=2,gamma=1/2").task(0).unwrap();
    vec![Task::from_steps(q("1/2"), steps).unwrap(), plain.with_weight(q("3")).unwrap()]
}

/// Holds F, one column of its Jacobian and the MSVE to exact `Neu` on every relabelled task.
fn assert_field_is_exact(training: &Training, region: &Region, along: usize, depth: usize) {
    let (space, listed, control) = (&training.space, training.relabelled_tasks(), Control::default());
    let exact = |point: &[Rational]| {
        let evaluation = neu(training, &space.params(point), depth).exact(&listed).unwrap().remove(0);
        (space.directions.inner_products(&space.entries(evaluation.update.layer(0))), evaluation.msve)
    };
    let mut moved = region.centre.clone();
    moved[along] += q("1e-25");
    let ((here, exact_msve), (there, _)) = (exact(&region.centre), exact(&moved));
    let flow = Flow::new(training, depth, space.clone(), &control);
    let (value, jacobian, msve) = flow
        .enclosing(region, |field| {
            Ok((field.at_centre(region)?, field.jacobian(region)?, field.msve(region)?.unwrap()))
        })
        .unwrap();
    assert!(msve.contains(&exact_msve) && msve.hi().minus(msve.lo()) < q("1e-12"));
    let in_floats = flow.estimated_jacobian(&floats(&region.centre)).unwrap();
    for (row, (here, there)) in here.iter().zip(there).enumerate() {
        let slope = there.minus(here) * q("1e25");
        assert!(value[row].bounds().unwrap().unwrap().contains(here) && is_near(&value[row], here, "1e-12"));
        assert!(is_near(&jacobian[(row, along)], &slope, "1e-9"));
        approx::assert_relative_eq!(
            in_floats[(row, along)],
            slope.to_f64(),
            epsilon = 1e-9 * in_floats.amax()
        );
    }
}

proptest! {
    #![proptest_config(testing::config(2))]

    /// In each space, under each loss and context, with noisy rewards, in balls and in big floats.
    #[test]
    fn the_field_is_that_of_the_listed_relabellings(any in testing::matrix(20, 1), along in 0..20usize, turn in 0..4usize) {
        let settings = [("td", "trajectory:2"), ("mc", "trajectory:inf"), ("n-step:3", "path:0,1,0"), ("lambda:4/5", "model")];
        for (index, space) in SPACES.into_iter().enumerate() {
            let (loss, context) = settings[(index + turn) % 4];
            let training = training(&noisy_tasks(), loss, context, space);
            let (space, blocks) = (&training.space, training.space.blocks());
            let symmetric = space.converted(&blocks, &any.as_slice()[..blocks.size()]);
            for (centre, radius) in [(any.as_slice()[..space.size()].to_vec(), "0"), (symmetric, "1e-30")] {
                assert_field_is_exact(&training, &Region { centre, radius: q(radius) }, along % space.size(), 2 + index % 2);
            }
        }
    }

    /// With more states than features, and with the relabellings of three states, which do not commute.
    #[test]
    fn the_field_is_right_on_three_states(any in testing::matrix(35, 1), along in 0..35usize) {
        for (tasks, space) in [("boyan:states=3,d=2,count=1", SPACES[1]), ("loop:states=3,count=1", SPACES[2]), ("loop:states=3,count=1", SPACES[3])] {
            let training = training(&family(tasks), "td", "model", space);
            let size = training.space.size();
            assert_field_is_exact(&training, &Region { centre: any.as_slice()[..size].to_vec(), radius: q("0") }, along % size, 2);
        }
    }

    #[test]
    fn the_flow_that_is_followed_is_the_expected_update_at_any_scale(any in testing::matrix(20, 1)) {
        for space in SPACES {
            let (training, control) = (training(&noisy_tasks(), "td", "model", space), Control::default());
            let (space, corner) = (&training.space, q("-3/2"));
            let point = &any.as_slice()[..space.size()];
            let params = Params::looped(space.params(point).layer(0).rescaled(&corner, &q("-2/3"))).unwrap();
            let update = neu(&training, &params, 2).exact(&training.relabelled_tasks()).unwrap().remove(0).update;
            let with_corner = |layer: &Layer| [floats(&space.nearest(layer)), vec![layer.p[(4, 4)].to_f64()]].concat();
            let velocity = Flow::new(&training, 2, space.clone(), &control).velocity(&with_corner(params.layer(0)).into()).unwrap();
            approx::assert_relative_eq!(velocity.as_slice(), &with_corner(update.layer(0))[..], epsilon = 1e-10 * velocity.amax());
        }
    }
}

/// These depths take one to four squares of K, and end on a square, just before one or just after.
#[test]
fn the_field_is_right_where_enclosures_take_squares() {
    let training = training(&noisy_tasks(), "td", "model", SPACES[0]);
    for depth in [1, 4, 5, 6, 8, 9, 10, 18] {
        assert_field_is_exact(
            &training,
            &Region { centre: numbers("-1 9/10 1/10 -1/5"), radius: q("0") },
            depth % 4,
            depth,
        );
    }
}

#[test]
fn the_relabelled_tasks_are_those_of_a_closed_family() {
    let plain = training(&family("boyan:d=3,count=2"), "td", "model", SPACES[0]);
    let closed = family("boyan:d=3,count=2,closed");
    let listed: Vec<Task> = (0..closed.size()).map(|index| closed.task(index).unwrap()).collect();
    assert_eq!(plain.relabelled_tasks(), listed);
    let merged: Vec<_> = plain.tasks.into_iter().map(|task| task.with_weight(q("48")).unwrap()).collect();
    assert_eq!(training(&closed, "td", "model", SPACES[0]).tasks, merged);
}

#[test]
fn tasks_that_differ_only_in_their_reward_noise_are_not_merged() {
    let noisy = noisy_tasks().remove(0);
    let mean = Task::new(q("1/2"), noisy.transitions.clone(), noisy.rewards().to_vec()).unwrap();
    assert_eq!(training(&vec![noisy, mean], "td", "trajectory:2", SPACES[0]).tasks.len(), 2);
}

#[test]
fn coordinates_are_read_back_and_ignore_the_redundancy() {
    for (dimension, (free, symmetry)) in [2, 5].into_iter().flat_map(|own| SPACES.map(|space| (own, space))) {
        let space = Space::new(free, symmetry, dimension, &q("9/10"));
        for index in 0..space.size() {
            assert_eq!(
                space.readers.inner_products(&space.directions.vector(index)),
                unit::<Rational>(space.size(), index)
            );
        }
        let moves =
            space.directions.map(Rational::abs).combine(&vec![space.half_width(&q("1")); space.size()]);
        assert!(moves.iter().all(|entry| *entry <= q("1")));
        assert_eq!(space.params(&space.td()), Params::td(dimension).unwrap());

        let size = 2 * dimension + 1;
        let redundant = DMatrix::from_fn(size, 1, |row, _| q(["9/10", "-1", "0"][row / dimension]));
        let any = DMatrix::from_fn(1, size, |_, column| Rational::from((column * column + 1) as i64));
        let layer = Layer { p: product(&redundant, &any).transpose(), q: product(&redundant, &any) };
        assert_eq!(space.nearest(&layer).iter().all(Rational::is_zero), symmetry == Symmetry::States);
    }
}

#[test]
fn stability_is_decided_for_a_whole_enclosure_or_not_at_all() {
    let enclosed = |text: &str, radius: f64| rows(text).map(|entry| Ball::around(entry.to_f64(), radius));
    for (matrix, radius, expected) in [
        ("-1 100; 0 -1", 1e-9, Verdict::Stable),
        ("-1e-6 1; -1 -1e-6", 1e-12, Verdict::Stable),
        ("1e-6 1; -1 1e-6", 1e-12, Verdict::Unstable),
        ("0 1; 1 0", 1e-3, Verdict::Unstable),
        ("-1 0 0; 0 -2 5; 0 0 1e-4", 1e-12, Verdict::Unstable),
        // Each of these has members of both kinds, or an eigenvalue on the axis.
        ("-1 100; 0 -1", 0.02, Verdict::Undecided),
        ("-1e-6 1; -1 -1e-6", 2e-6, Verdict::Undecided),
        ("0 1; -1 0", 0.0, Verdict::Undecided),
        ("-1 1; 1 -1", 0.0, Verdict::Undecided),
    ] {
        assert_eq!(verdict(&enclosed(matrix, radius)), expected, "{matrix} ± {radius}");
    }
    assert!(is_dissipative(&enclosed("-1 1; 0 -1", 0.1)) && !is_dissipative(&enclosed("-1 100; 0 -1", 0.0)));
}

#[test]
fn a_box_is_rejected_unless_it_holds_the_zero_and_no_other() {
    let (training, control) =
        (training(&family("boyan:states=3,count=8"), "mc", "model", SPACES[0]), Control::default());
    let survey = Survey::new(&training, 3, &control);
    let Region { centre, .. } = rest(&training, 3).proof.unwrap().region;
    let holds = |shift: &str, radius: &str| {
        let centre = centre.iter().zip(numbers(shift)).map(|(own, shift)| own.plus(&shift)).collect();
        survey.prove(&Region { centre, radius: q(radius) }).unwrap().is_some()
    };
    assert!(holds("0 0 0 0", "1e-12") && holds("0 0 9e-13 0", "1e-12") && holds("0 0 0 0", "1e-28"));
    assert!(!holds("0 0 11e-13 0", "1e-12") && !holds("1 0 0 0", "1e-12") && !holds("0 0 0 1e-20", "1e-30"));
    assert!(!holds("0 0 0 0", "10") && !holds("0 0 0 0", "0") && !holds("0 0 0 0", "-1e-12"));
}

/// The whole Jacobian has a row and a column for each sparse entry, P's corner and the redundant ones included.
#[test]
fn the_eigenvalues_are_those_of_training_with_the_corner_free() {
    for (tasks, space, idle) in [
        ("boyan:states=3,d=1,count=16", SPACES[1], 1),
        ("boyan:states=3,d=2,count=4", SPACES[0], 1),
        ("dense:states=2,count=6", SPACES[2], 6),
        ("dense:states=2,count=6", SPACES[3], 6),
    ] {
        let training = training(&family(tasks), "td", "model", space);
        let (proof, last) = (rest(&training, 2).proof.unwrap(), 2 * training.space.dimension);
        let (params, listed) = (training.space.params(&proof.region.centre), training.relabelled_tasks());
        // P's last row, then Q's top-left, among the entries of both by columns.
        let (size, entries) = (last + 1, 0..2 * (last + 1) * (last + 1));
        let is_free = |index: &usize| match (index / size, index % size) {
            (column, row) if column < size => row == last,
            (column, row) => column - size < last && row < last,
        };
        let free: Vec<_> = entries.filter(is_free).collect();
        let column = |&along: &usize| {
            let mut moved = params.clone();
            *moved.entries_mut().nth(along).unwrap() += q("1e-12");
            let update = neu(&training, &moved, 2).certified(&listed, 10).unwrap().remove(0).update;
            free.iter()
                .map(|&row| update.entries().nth(row).unwrap().lo().to_f64() * 1e12)
                .collect::<Vec<_>>()
        };
        let whole = DMatrix::from_vec(free.len(), free.len(), free.iter().flat_map(column).collect());
        let (zeros, others): (Vec<_>, Vec<_>) =
            eigenvalues(&whole).into_iter().partition(|own| own.re.abs() < 1e-8);
        assert_eq!((zeros.len(), proof.eigenvalues.len()), (idle, training.space.size()), "{tasks}");
        for own in &proof.eigenvalues {
            let is_same = |whole: &nalgebra::Complex<f64>| (whole - own).norm_sqr() < 1e-6 * own.norm_sqr();
            assert!(others.iter().any(is_same), "{tasks}: {own} is not among {others:?}");
        }
    }
}
