//! A task keeps each state's distribution over reward and next state, from every format and into every file.

use ictd::{Rational, Step, Task, read_tasks};
use serde_json::json;

use crate::{Folder, fixture};

/// One state, which pays 3 or −1.
const COIN: &str = r#"{"gamma": 0.5, "steps": [[0, 0, "1/4", 3], [0, 0, "3/4", -1]]}"#;
/// In the state 0, the action 0 tosses that coin and the action 1 leaves.
const CHOICE: &str = r#"{"gamma": 0.5, "policy": "uniform", "query": "uniform", "steps":
    [[0, 0, 0, "1/4", 3], [0, 0, 0, "3/4", -1], [0, 1, 1, 1, 2], [1, 0, 0, 1, 0]]}"#;

/// The steps from `state`, each as its next state, its probability and its reward.
fn steps(task: &Task, state: usize) -> String {
    let step = |Step { probability, next, reward }: Step| format!("{next} {probability} {reward}");
    Vec::from_iter(task.steps(state).into_iter().map(step)).join("; ")
}

/// The task that `tasks … --out` writes.
fn written(folder: &Folder, arguments: &str) -> Task {
    folder.succeeds(&format!("tasks {arguments} --out out.json"));
    read_tasks(folder.path("out.json")).unwrap().0.remove(0)
}

#[test]
fn noise_survives_being_written() {
    let folder = Folder::with("coin.json", COIN).and("choice.json", CHOICE);
    for (path, first) in [
        (folder.path("coin.json"), "0 3/4 -1; 0 1/4 3"),
        (folder.path("choice.json"), "0 3/8 -1; 0 1/8 3; 1 1/2 2"),
        (fixture("inputs/ordinary/coin.json"), "0 1/2 1; 1 1/2 -1"),
        (fixture("inputs/ordinary/choices.json"), "0 1/4 0; 1 3/4 2"),
    ] {
        let given = read_tasks(&path).unwrap().0.remove(0);
        assert_eq!(steps(&given, 0), first);
        assert_eq!(written(&folder, path.to_str().unwrap()), given);
        let kept = written(&folder, &format!("{} --keep-actions", path.display()));
        assert_eq!((&kept, kept.on_pairs()), (&given, given.on_pairs()));
        assert_eq!(Task::from_json(&given.to_json()).unwrap().on_pairs(), given.on_pairs());
    }
}

#[test]
fn the_table_shows_what_each_step_pays() {
    let folder = Folder::with("coin.json", COIN);
    let shown = folder.succeeds("tasks coin.json").stdout;
    assert!(shown.contains("mean reward") && shown.contains("0 (3/4, pays -1), 0 (1/4, pays 3)"), "{shown}");
    assert_eq!(folder.json("tasks coin.json --json")["rewards"], json!(["0"]));
}

#[test]
fn several_arrays_of_rewards_add_up() {
    let folder = Folder::with("coin.json", COIN);
    let task = written(&folder, "@inputs/ordinary/coin.json --rewards 1,2;3,4 --rewards 10,20");
    assert_eq!([steps(&task, 0), steps(&task, 1)], ["0 1/2 11; 1 1/2 12", "0 1/2 23; 1 1/2 24"]);
    assert_eq!(steps(&written(&folder, "coin.json --rewards 5"), 0), "0 1 5");
}

#[test]
fn prism_pays_each_action_between_two_states_its_own_reward() {
    let folder = Folder::with("even.tra", "2 3\n0 1 1/2 a\n0 1 1/2 b\n1 1 1\n")
        .and("uneven.tra", "2 3\n0 1 1/4 a\n0 1 3/4 b\n1 1 1\n")
        .and("one.trew", "2 1\n0 1 4\n")
        .and("both.trew", "2 2\n0 1 4\n0 1 8\n")
        .and("rows.trew", "2 2\n0 4:1 8:1\n1\n")
        .and("three.trew", "2 3\n0 1 4\n0 1 8\n0 1 1\n");
    let line = |chain: &str, rewards: &str| format!("{chain}.tra --gamma 1 --rewards {rewards}.trew");
    assert_eq!(steps(&written(&folder, &line("even", "one")), 0), "1 1/2 0; 1 1/2 4");
    for rewards in ["both", "rows"] {
        assert_eq!(steps(&written(&folder, &line("uneven", rewards)), 0), "1 1/4 4; 1 3/4 8");
    }
    for arguments in
        [line("uneven", "one"), line("even", "three"), line("even", "one") + " --rewards one.trew"]
    {
        folder.refuses(&format!("tasks {arguments}"), &["from state 0 to state 1", "which line pays what"]);
    }
}

#[test]
fn the_steps_of_a_rescaled_row_keep_their_proportions() {
    let task = written(&Folder::with("t.json", COIN.replace("/4", "")), "t.json --normalize");
    assert_eq!((steps(&task, 0).as_str(), &task.rewards()[0]), ("0 3/4 -1; 0 1/4 3", &Rational::from(0)));
}

#[test]
fn a_bad_table_of_steps_is_refused_with_its_row() {
    for (old, new, cause) in [
        (r#"[0, 0, "3/4""#, r#"[0, 0.5, "3/4""#, "steps: row 1: 1/2 is no state or action"),
        (r#"[0, 0, "3/4""#, r#"[-1, 0, "3/4""#, "steps: row 1: -1 is no state or action"),
        (r#"[0, 0, "3/4""#, r#"[0, 1, "3/4""#, "a terminal state needs a transition to itself"),
        (r#"[0, 0, "3/4""#, r#"[0, 4000000000, "3/4""#, "past the limit of 1000"),
        ("\"3/4\"", "-1", "steps: row 1: a probability cannot be negative"),
        ("[0, 0, ", "[0, ", "give rows of [state, next state, probability, reward]"),
        ("\"gamma\"", r#""rewards": [1], "gamma""#, "give one form"),
    ] {
        Folder::with("t.json", COIN.replace(old, new)).refuses("tasks t.json", &[cause]);
    }
    Folder::with("t.json", CHOICE).refuses("tasks t.json --layout sas", &["leave out --layout"]);
}
