//! Tasks as people really bring them. `fixtures/inputs/ordinary/expected.json` has the right answers.

use std::fs;

use ictd::Rational;
use ictd::commands::{Arrays, TasksSpec};
use serde_json::{Value, json};

use crate::{CHAIN, Folder, fixture, rational};

#[test]
fn each_ordinary_file_gives_its_right_answer() {
    let cases = fs::read(fixture("inputs/ordinary/expected.json")).unwrap();
    for (name, case) in serde_json::from_slice::<Value>(&cases).unwrap().as_object().unwrap() {
        let words = case["args"].as_array().unwrap().iter().map(|word| word.as_str().unwrap());
        let mut command = Folder::new().command("");
        let output =
            command.current_dir(fixture("inputs/ordinary")).args(words).arg("--json").output().unwrap();
        let said = String::from_utf8(output.stderr).unwrap().to_lowercase();
        let says = |pattern: &Value| {
            let pattern = pattern.as_str().unwrap().replace("(?i)", "").replace("\\b", "").replace('\\', "");
            pattern.to_lowercase().split('|').any(|word| said.contains(word))
        };
        let is_refused = output.status.code() == Some(2);
        if is_refused && case.get("or_refused_saying").is_some_and(says) {
            continue;
        }
        assert_eq!(output.status.code(), Some(if case["refused"] == true { 2 } else { 0 }), "{name}: {said}");
        if let Some(pattern) = case.get("says") {
            assert!(says(pattern), "{name}: {said}");
            continue;
        }
        let found: Value = serde_json::from_slice(&output.stdout).unwrap();
        let values = case["values"].as_array().into_iter().flatten().enumerate();
        let keys = ["depth", "neu", "msve"].into_iter().filter_map(|key| Some((&found[key], case.get(key)?)));
        for (found, right) in values.map(|(state, value)| (&found["values"][state], value)).chain(keys) {
            let (found, right) =
                (rational(found.get("lo").unwrap_or(found)).to_f64(), rational(right).to_f64());
            assert!((found - right).abs() <= 1e-8 * (1.0 + right.abs()), "{name}: {found} is not {right}");
        }
    }
}

/// Three states, and two actions: the first stays, and the second moves on in a ring.
fn ring(order: [usize; 3], entry: impl Fn(usize, usize, usize) -> Value) -> Value {
    let length = |axis: usize| if order[axis] == 0 { 2 } else { 3 };
    let at = |indices: [usize; 3]| {
        let [action, state, next] =
            [0, 1, 2].map(|role| indices[order.iter().position(|own| *own == role).unwrap()]);
        entry(action, state, next)
    };
    let row = |a, b| (0..length(2)).map(|c| at([a, b, c])).collect::<Value>();
    (0..length(0)).map(|a| (0..length(1)).map(|b| row(a, b)).collect::<Value>()).collect()
}

fn steps(action: usize, state: usize, next: usize) -> Value {
    u8::from(next == (state + action) % 3).into()
}

#[test]
fn the_shape_settles_the_order_of_the_axes() {
    let each = |action: usize, state: usize, next: usize| {
        json!(if steps(action, state, next) == 1 { json!(state + 3 * action) } else { json!("-inf") })
    };
    for (order, words) in
        [([0, 1, 2], ""), ([1, 0, 2], "state×action×state"), ([1, 2, 0], "state×state×action")]
    {
        for rewards in [json!([[0, 3], [1, 4], [2, 5]]), json!([[0, 1, 2], [3, 4, 5]]), ring(order, each)] {
            let task = json!({ "gamma": 0.5, "transitions": ring(order, steps), "rewards": rewards });
            let folder = Folder::with("m.json", task.to_string());
            let run = folder.succeeds("tasks m.json --policy 1,1,0 --json");
            assert!(
                run.stdout.contains(r#""values":["6","6","4"]"#) && run.stderr.contains(words),
                "{task}: {}",
                run.stdout
            );
            folder.refuses(
                &format!("tasks m.json --layout {}", if words.is_empty() { "ssa" } else { "ass" }),
                &["leave out --layout"],
            );
        }
    }
}

#[test]
fn no_policy_takes_an_action_without_transitions_or_with_an_infinite_loss() {
    let transitions =
        ring(
            [0, 1, 2],
            |action, state, next| {
                if (action, state) == (1, 2) { 0.into() } else { steps(action, state, next) }
            },
        );
    let task = format!(
        r#"{{"gamma": 0.5, "query": "uniform", "transitions": {transitions}, "rewards": [[-Infinity, 3], [1, 4], [2, 5]]}}"#
    );
    let folder = Folder::with("m.json", &task);
    let policies: Vec<_> =
        folder.all("tasks m.json --json").iter().map(|task| task["policy"].clone()).collect();
    assert_eq!(policies, [json!([1, 0, 0]), json!([1, 1, 0])]);
    assert!(folder.succeeds("tasks m.json").stderr.contains("the 2 state-action pairs"));
    assert_eq!(folder.json("tasks m.json --policy uniform --json")["rewards"], json!(["3", "5/2", "2"]));
    for arith in ["exact", "f64"] {
        let neu = format!("neu --params td --tasks m.json --depth 1 --arith {arith}");
        folder.refuses(&format!("{neu} --policy 0,0,0"), &["state 0 has no such action", "[1]"]);
        folder.refuses(&format!("{neu} --policy 0,1;0,1;1/2,1/2"), &["state 2 has no such action"]);
        folder.refuses(&format!("{neu} --rewards 1,-inf,1"), &["every action of state 1"]);
    }
    folder.refuses("tasks m.json --policy greedy", &["unknown policy `greedy`", "uniform"]);
}

#[test]
fn a_row_may_miss_by_the_rounding_of_its_own_type_and_no_more() {
    // In bfloat16 0x3eab is 0.334, and in float16 0x3555 is 0.33325.
    for (dtype, third, is_taken) in
        [("|V2", 0x3eab_u16, true), ("|V2", 0x3eae, false), ("<f2", 0x3555, true), ("<f2", 0x3552, false)]
    {
        let mut arrays = Arrays::default();
        arrays.insert_bytes("transitions", &[3, 3], dtype, third.to_le_bytes().repeat(9)).unwrap();
        let mut spec = TasksSpec::from(arrays);
        (spec.options.gamma, spec.options.rewards) = (Some(Rational::new(1, 2)), vec!["1,1,1".into()]);
        assert_eq!(spec.read(&Default::default()).is_ok(), is_taken, "{third:x}");
        spec.options.normalize = true;
        assert_eq!(spec.read(&Default::default()).unwrap()[0].transitions()[0], Rational::new(1, 3));
    }
}

#[test]
fn only_rounding_may_leave_a_probability_below_zero() {
    let with = |entry: &str| Folder::with("t.json", CHAIN.replace("0.25, 0.75", &format!("1, {entry}")));
    for arith in ["exact", "f64"] {
        let neu = format!("neu --params td --tasks t.json --depth 2 --arith {arith}");
        let run = with("-5.6e-17").succeeds(&neu);
        assert!(run.stdout == with("0").succeeds(&neu).stdout && run.stderr.contains("just below 0"));
        with("-1e-9").refuses(&format!("{neu} --normalize"), &["negative"]);
    }
}

#[test]
fn normalising_says_how_far_it_went() {
    let counts = Folder::with("t.json", CHAIN.replace("0.25, 0.75", "1, 3"));
    let run = counts.succeeds("tasks t.json --normalize --json");
    assert!(run.stdout.contains("18/7") && run.stderr.contains("up to about 3"), "{}", run.stderr);
    let transposed = Folder::with("t.json", CHAIN.replace("0.5], [0.25", "0.25], [0.5"));
    transposed.refuses("tasks t.json --normalize", &["looks transposed"]);
    Folder::with("t.json", CHAIN.replace("0.25, 0.75", "0, 0"))
        .refuses("tasks t.json --normalize", &["terminal state"]);
}

#[test]
fn every_sparse_format_and_a_bare_matrix_give_the_same_chain() {
    let folder = Folder::with("bare.json", "[ [0.5, 0.5, 0], [0.25, 0, 0.75], [0, 0.5, 0.5]]");
    let shown = |file: &str| folder.json(&format!("tasks {file} --gamma 0.9 --rewards 1,0,2 --json"));
    for file in ["bare.json", "@inputs/csc.npz", "@inputs/coo.npz", "@inputs/dia.npz"] {
        assert_eq!(shown(file), shown("@inputs/ordinary/sparse.npz"), "{file}");
    }
    assert_eq!(
        shown("bare.json --features @inputs/csc.npz")["task"]["features"][1],
        json!(["1/4", 0, "3/4"])
    );
}

#[test]
fn an_mdp_is_the_same_from_prism_in_both_forms_and_from_storm() {
    let steps = "0 0 1 1/2 a\n0 0 2 1/2 a\n0 1 2 1 b\n1 0 2 1\n";
    let folder = Folder::with("prism.tra", format!("# Transitions (MDP)\n3 3 4\n{steps}"))
        .and("storm.tra", format!("mdp\n{steps}"))
        .and("rows.tra", "3 3 4\n0 1/2:1 1/2:2 a\n0 1:2 b\n1 1:2\n")
        .and("r.trew", "3 3 2\n0 0 1 4\n1 0 2 1\n")
        .and("steps.rew", "0 0 1 4\n1 0 2 1\n")
        .and("states.rew", "0 2\n1 1\n");
    for file in ["prism.tra", "storm.tra", "rows.tra"] {
        for (rewards, second) in [("r.trew", "0"), ("steps.rew", "0"), ("states.rew", "2")] {
            let line = format!("tasks {file} --gamma 1 --rewards {rewards} --json");
            let values: Vec<_> = folder.all(&line).iter().map(|task| task["values"][0].clone()).collect();
            assert_eq!(values, ["5/2", second], "{line}");
            assert!(folder.succeeds(&line).stderr.contains("nothing leaves state 2"));
        }
    }
    let folder = folder.and("far.rew", "3 1\n").and("chain.rew", "0 1 1\n");
    folder.refuses("tasks storm.tra --gamma 1 --rewards far.rew", &["that the transitions lack"]);
    folder.refuses("tasks storm.tra --gamma 1 --rewards chain.rew", &["for a chain"]);
}

#[test]
fn a_format_that_is_not_read_is_named_with_its_conversion() {
    let folder = Folder::with("m.drn", "@type: DTMC")
        .and("m.lab", "0=\"init\"")
        .and("P.json", "[[[[1.0, 0, 0, true]]]]");
    folder.refuses("tasks m.drn", &["DRN", "numpy.savez(\"m.npz\""]);
    folder.refuses("tasks m.lab", &["labels", "open(\"m.rew\""]);
    folder.refuses("tasks P.json", &["gymnasium", "numpy.savez(\"P.npz\""]);
    folder.and("c.pt", "PK").refuses("construct c.pt", &["\"state_dict\"", "\"model\""]);
}

#[test]
fn a_query_cannot_carry_the_settings_of_a_family() {
    Folder::new().refuses("tasks boyan --query uniform,count=3", &["--query", "not `uniform,count=3`"]);
}

#[test]
fn a_written_task_can_keep_its_actions() {
    let task = json!({ "gamma": 0.5, "transitions": ring([0, 1, 2], steps), "rewards": [1, 2, 3], "policy": "uniform" });
    let mut with_pairs = task.clone();
    with_pairs["pair_features"] = json!([[[1], [2]], [[3], [4]], [[5], [6]]]);
    for (task, dimension) in [(task, 6), (with_pairs, 1)] {
        let folder = Folder::with("m.json", task.to_string());
        folder.succeeds("tasks m.json --out kept.json --keep-actions");
        folder.succeeds("tasks m.json --out chain.json");
        let [given, kept, chain] = ["m.json", "kept.json", "chain.json"]
            .map(|name| ictd::read_tasks(folder.path(name)).unwrap().0.remove(0));
        assert_eq!((&kept, &chain, kept.actions(), chain.actions()), (&given, &given, 2, 1));
        assert_eq!((kept.on_pairs(), kept.on_pairs().unwrap().dimension()), (given.on_pairs(), dimension));
    }
}

#[cfg(unix)]
#[test]
fn a_pipe_is_read_once() {
    use std::io::Write;
    use std::process::Stdio;
    let folder = Folder::new();
    let mut command =
        folder.command("neu --params td --tasks /dev/stdin --depth 1..3 --arith f64 --plot j.svg");
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::null()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(CHAIN.as_bytes()).unwrap();
    assert!(child.wait().unwrap().success() && folder.read("j.svg").contains("bound on J"));
}
