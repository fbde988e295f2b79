//! CSV as programs and spreadsheets save it: the clean file's result, or a message with the cause.

use serde_json::json;

use crate::Folder;

const CLEAN: &str = "0.5,0.5,0\n0.25,0,0.75\n0,0.5,0.5\n";
const CHAIN: &str = "tasks t.csv --gamma 0.9 --rewards 1,0,2 --json";
const FEATURES: &str = "tasks @three-states.json --features t.csv --json";

/// [`CLEAN`] under a header, with a name before each row.
fn named(header: &str, names: [&str; 3]) -> String {
    let rows = CLEAN.lines().zip(names).map(|(row, name)| format!("{name},{row}\n"));
    format!("{header}\n{}", rows.collect::<String>())
}

fn continental(text: &str) -> String {
    text.replace(',', ";").replace('.', ",")
}

#[test]
fn a_matrix_is_read_whatever_surrounds_it() {
    let anywhere = [
        format!("\u{feff}{}\r\n\r\n", CLEAN.replace('\n', "\r\n")),
        CLEAN.replace('\n', "\r"),
        CLEAN.replace(',', "\t"),
        CLEAN.replace(',', ", ").replace("0.25", "1/4"),
        CLEAN.replace('\n', ",,\n"),
        format!("# from numpy.savetxt\n{}", CLEAN.replace(',', "  ").replace("0.75", "7.500e-01")),
        format!("Transitions, 2024,,\n,,\nx,y,z\n{CLEAN}\nSource: a survey\n").replace(", 2024", " in 2024"),
        named(",a,b,c", ["a", "b", "c"]),
        named(",0,1,2", ["0", "1", "2"]),
        named("from\\to,1,2,3", ["1", "2", "3"]),
        named(r#""","V1","V2","V3""#, [r#""1""#, r#""2""#, r#""3""#]),
        named("", ["low", "middle", "high"]),
        named("state,x,y,z", ["10", "20", "30"]),
        continental(CLEAN),
        format!(
            "\u{feff}sep=;\r\nA title, with a comma;;;\r\n{}",
            continental(&named("state,a,b,c", ["a", "b", "c"]))
        ),
        "\"0,5\",\"0,5\",0\n\"0,25\",0,\"0,75\"\n0,\"0,5\",\"0,5\"\n".into(),
    ];
    let if_square = [format!("0,1,2\n{CLEAN}"), named("", ["0", "1", "2"]), named("x,y,z", ["1", "2", "3"])];
    for (line, texts) in [(CHAIN, [&anywhere[..], &if_square].concat()), (FEATURES, anywhere.into())] {
        let clean = Folder::with("t.csv", CLEAN).succeeds(line).stdout;
        assert!(clean.contains(r#"[["1/2","1/2",0],["1/4",0,"3/4"],[0,"1/2","1/2"]]"#));
        for text in texts {
            let run = Folder::with("t.csv", &text).run(line);
            assert_eq!((&run.stdout, run.stderr.as_str()), (&clean, ""), "{text:?}");
        }
    }
}

#[test]
fn a_vector_is_a_row_or_a_column() {
    for text in [
        "1.5,0,-2",
        "reward\n1.5\n0\n-2\n",
        ",0\n0,1.5\n1,0\n2,-2\n",
        "state;reward\n1;1,5\n2;0\n3;−2\n",
        ",reward\n0,1.5\n1,0\n2,-2\n",
        "a,1.5\nb,0\nc,-2",
    ] {
        let task = Folder::with("r.csv", text).json("tasks @three-states.json --rewards r.csv --json");
        assert_eq!(task["task"]["rewards"], json!(["3/2", 0, -2]), "{text:?}");
    }
}

#[test]
fn what_is_ambiguous_or_wrong_is_named() {
    for (text, cause) in [
        (CLEAN.replace("0.25", "n/a"), "line 2, cell 1: `n/a` is not a number"),
        (CLEAN.replace(",0,", ",,"), "line 2, cell 2: it is empty"),
        (CLEAN.replace("0.75", "75%"), "`75%` is not a number"),
        (format!("a,b,c\r\n\r\n{}", CLEAN.replace(",0.75", "")), "line 4 has 2 cells, but line 3 has 3"),
        (CLEAN.replace('.', ",").replace("0,25,0", "0,2,5,0"), "decimal commas"),
        ("1;1,234\n2;0\n5;1\n".into(), "decimals or thousands"),
        ("1.234;0,5\n2;0\n5;1\n".into(), "use one mark"),
        ("0,05\n0,5\n1,5\n".into(), "after a decimal comma"),
        (named("state,x,y,z", ["2", "0", "1"]), "rising order"),
        (format!("a,b,c\n{}", &CLEAN[3..]), "line 2, cell 1: it is empty"),
        ("1.5\t1,234.5\n".into(), "mark for thousands"),
        ("a,b,c\n".into(), "no numbers"),
    ] {
        Folder::with("t.csv", text).refuses(FEATURES, &["t.csv", cause]);
    }
    Folder::with("t.csv", named(",b,a,c", ["a", "b", "c"])).refuses(CHAIN, &["different orders"]);
    Folder::with("t.csv", named(",b,c,d", ["a", "b", "c"])).refuses(CHAIN, &["different orders"]);
    for (text, line, doubt) in [
        (format!("c,b,a\n{CLEAN}"), CHAIN, "columns' order: `c`, `b`"),
        (format!("a,b,c,note\n{}", CLEAN.replace('\n', ",checked\n")), CHAIN, "what follows cell 3"),
        (format!("a,b,c,d\n{}", CLEAN.replace('\n', ",\n")), FEATURES, "what follows cell 3"),
    ] {
        let run = Folder::with("t.csv", text).succeeds(line);
        assert!(run.stderr.contains(doubt), "{}", run.stderr);
    }
}

#[test]
fn a_column_of_truth_values_is_data_and_odd_names_are_refused() {
    let task = Folder::with("t.csv", "is_left,x\nTrue,0.5\nFALSE,2\nTrue,1\n").json(FEATURES);
    assert_eq!(task["task"]["features"], json!([[1, "1/2"], [0, 2], [1, 1]]));
    for text in ["(1.0),0.5\n(2.0),2\n(0.5),1\n", "side,x\nleft,0.5\nright,2\nleft,1\n"] {
        Folder::with("t.csv", text).refuses(FEATURES, &["could be labels or data", "put `state` above it"]);
    }
}

#[test]
fn a_first_column_that_counts_is_refused_until_it_is_settled() {
    let rows = "0,5\n1,6\n2,7\n";
    let folder = Folder::with("t.csv", rows);
    folder.refuses(FEATURES, &["first column counts 0, 1, 2", "--no-labels"]);
    assert_eq!(folder.json(&format!("{FEATURES} --no-labels"))["task"]["features"][2], json!([2, 7]));
    assert_eq!(
        Folder::with("t.csv", format!("state,x\n{rows}")).json(FEATURES)["task"]["features"][2],
        json!([7])
    );
}

#[test]
fn two_sheets_must_name_the_states_in_one_order() {
    let (line, chain) = ("tasks t.csv --gamma 0.9 --rewards r.csv --json", named("", ["low", "mid", "high"]));
    let with = |rewards: &str| Folder::with("t.csv", &chain).and("r.csv", rewards);
    assert_eq!(with("low,1\nmid,0\nhigh,2\n").json(line)["task"]["rewards"], json!([1, 0, 2]));
    with("high,2\nlow,1\nmid,0\n").refuses(line, &["the transitions and the rewards", "different orders"]);
}

#[test]
fn a_row_whose_only_number_is_bad_is_named() {
    for text in ["state,reward\na,n/a\nb,0\nc,1\n", "state,reward\nb,0\nc,1\na,n/a\n"] {
        Folder::with("r.csv", text)
            .refuses("tasks @three-states.json --rewards r.csv", &["the line `a n/a`"]);
    }
}

#[test]
fn names_on_the_right_must_be_in_the_order_of_the_columns() {
    let text = "c,b,a,state\n0,0.5,0.5,a\n0.75,0,0.25,b\n0.5,0.5,0,c\n";
    Folder::with("t.csv", text).refuses(CHAIN, &["different orders"]);
}

#[test]
fn names_on_the_right_of_features_must_be_in_the_order_of_the_states() {
    let folder = Folder::with("t.csv", named("", ["a", "b", "c"])).and("f.csv", "x,state\n5,b\n7,a\n6,c\n");
    folder.refuses(&format!("{CHAIN} --features f.csv"), &["the transitions and the features"]);
}

#[test]
fn a_row_of_totals_is_refused_by_the_shape() {
    let text = named("state,a,b,c", ["a", "b", "c"]) + "total,0.75,1,1.25\n";
    Folder::with("t.csv", text).refuses(CHAIN, &["it is 4×3"]);
}
