//! Large requests: each gives a result of a bounded size or is refused, and a cancelled one stops.

use std::sync::{Arc, Mutex};

use ictd::ErrorKind;
use ictd::commands::{inspect, plot, train};
use ictd::control::{Control, Event};

use crate::Scratch;

#[test]
fn more_parameters_than_training_can_hold_are_refused_before_anything_is_written() {
    let scratch = Scratch::new();
    scratch.refuses("train --preset model --depth 41000 --per-layer --out run", "numbers in the parameters");
    scratch.refuses(
        "train --preset model --depth 3000 --per-layer --seeds 10 --out run",
        "numbers in the parameters",
    );
    assert!(!scratch.path("run").exists());
}

/// The memory went into text and table cells for every entry, so those are what must not grow.
#[test]
fn the_text_and_the_figure_of_many_layers_are_as_large_as_those_of_a_few() {
    let sizes = |depth: usize| {
        let mut request = inspect::Request::new("td:d=4,per-layer");
        request.depth = Some(depth);
        let outcome = request.run(&Control::default()).unwrap();
        (outcome.text(false).lines().count(), outcome.figures().unwrap()[0].1.data().rows.len())
    };
    assert_eq!(sizes(1_300), (sizes(2_600).0, 8 * 2 * 81));
}

#[test]
fn a_matrix_has_no_more_cells_than_pixels_and_loses_no_diagonal() {
    let outcome = inspect::Request::new("td:d=300").run(&Control::default()).unwrap();
    let figure = outcome.figures().unwrap().remove(0).1;
    let count =
        |entry: &str| figure.data().rows.iter().filter(|row| row[2] == "Q" && row[5] == entry).count();
    assert_eq!((figure.data().rows.len(), count("-1.0"), count("1.0")), (2 * 201 * 201, 100, 100));
    assert!(figure.caption().contains("largest of 3 × 3 entries") && outcome.text(false).len() < 1_000);
}

/// The stages that `run` reports up to the first step of the stage `last`, where it is cancelled.
fn cancelled_at<T>(
    last: &'static str,
    run: impl FnOnce(&Control) -> ictd::Result<T>,
) -> Vec<(String, usize)> {
    let (stages, handle) = (Arc::new(Mutex::new(Vec::new())), Arc::new(Mutex::new(Control::default())));
    let (seen, switch) = (stages.clone(), handle.clone());
    let control = Control::listening(move |event| {
        if let Event::Progress { stage, done, total } = event {
            seen.lock().unwrap().push((stage.to_owned(), total));
            if stage == last && done > 0 {
                switch.lock().unwrap().cancel();
            }
        }
    });
    *handle.lock().unwrap() = control.clone();
    assert_eq!(run(&control).err().map(|error| error.kind()), Some(ErrorKind::Cancelled));
    std::mem::take(&mut stages.lock().unwrap())
}

#[test]
fn the_default_samples_suit_a_hundred_states() {
    let mut request = inspect::Request::new("td");
    request.tasks = Some("boyan:states=100,count=1".into());
    (request.depth, request.context) = (Some(3), Some("trajectory:30".parse().unwrap()));
    let stages = cancelled_at("contexts of batch TD", |control| request.run(control));
    assert!((100..2_000).contains(&stages.last().unwrap().1), "{:?}", stages.last());
}

#[test]
fn progress_moves_within_one_task_and_a_cancel_stops_the_work() {
    let mut training = train::Request::default();
    (training.recipe.task_count, training.recipe.steps, training.recipe.held_out) = (1, 1_000_000_000, 1);
    cancelled_at("training steps", |control| training.run(control));
    let plane = plot::landscape::Request::new(vec!["random".into(), "zero".into()], "boyan:count=4", 10);
    assert!(cancelled_at("points", |control| plane.run(control)).len() < 1_000);
}
