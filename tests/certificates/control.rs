//! Refusals, progress and cancelling, judged by the events that a listener hears and never by a clock.

use std::sync::{Arc, Mutex, OnceLock};

use ictd::ErrorKind;
use ictd::commands::equilibrium::{Request, Symmetry};
use ictd::control::{Control, Event};

/// Runs a request, and cancels it at the first step of the stage `cancel_at`. It gives how the run failed, if it
/// did, and the stage of each step that was reported as finished.
fn listen(request: &Request, cancel_at: &'static str) -> (Option<ErrorKind>, Vec<String>) {
    let (heard, handle) = (Arc::new(Mutex::new(Vec::new())), Arc::new(OnceLock::<Control>::new()));
    let (steps, switch) = (heard.clone(), handle.clone());
    let control = handle.get_or_init(|| {
        Control::listening(move |event| {
            let Event::Progress { stage, done: done @ 1.., total } = event else { return };
            assert!(done <= total, "{stage}: {done} of {total}");
            steps.lock().unwrap().push(stage.to_owned());
            if stage == cancel_at {
                switch.get().unwrap().cancel();
            }
        })
    });
    (request.run(control).err().map(|error| error.kind()), heard.lock().unwrap().clone())
}

#[test]
fn too_much_is_refused_before_any_task_is_solved() {
    for (tasks, depth, most_read) in [
        ("boyan:states=1000,d=1,count=100", 3, 0),
        ("boyan:count=100001", 3, 0),
        ("boyan", 201, 0),
        ("boyan:states=100", 20, 12),
    ] {
        let (failure, steps) = listen(&Request::new(tasks, [depth]), "");
        assert_eq!(failure, Some(ErrorKind::Limit), "{tasks}");
        assert!(
            steps.len() <= most_read && steps.iter().all(|stage| stage == "tasks read"),
            "{tasks}: {steps:?}"
        );
    }
}

#[test]
fn each_stage_of_one_start_moves_and_can_be_cancelled() {
    let mut request = Request::new("dense:states=2,count=6", [2]);
    request.symmetry = Symmetry::States;
    let (failure, all_steps) = listen(&request, "");
    assert_eq!(failure, None);
    for stage in ["tasks read", "tasks solved", "steps of the flow", "columns of a Jacobian"] {
        assert!(all_steps.iter().filter(|own| *own == stage).count() > 5, "{stage}");
        let (failure, steps) = listen(&request, stage);
        assert_eq!((failure, steps.last().unwrap().as_str()), (Some(ErrorKind::Cancelled), stage));
    }
}

#[test]
fn a_large_task_can_be_cancelled_while_it_is_solved() {
    let (failure, steps) = listen(&Request::new("boyan:states=200,d=1,count=1", [3]), "states solved");
    assert_eq!(
        (failure, steps),
        (Some(ErrorKind::Cancelled), vec!["tasks read".into(), "states solved".into()])
    );
}
