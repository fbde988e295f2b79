//! Formats that are not read, each with the Python that converts it.

use std::path::Path;

use crate::error::Error;

const TORCH: &str = r#"a PyTorch pickle can run any code, so it is not read. Convert its state dict in Python:
import numpy, torch; c = torch.load($FROM, map_location="cpu", weights_only=True); c = [d for d in map(c.get, ["state_dict", "model_state_dict", "model"]) if isinstance(d, dict)] + [c]; numpy.savez($NPZ, **{k: v.detach().double().numpy() for k, v in c[0].items() if torch.is_tensor(v)})"#;

const MATLAB: &str = r#"a MATLAB file is not read. Convert it in Python, which keeps the names of its variables; a task needs `transitions` and `rewards`, and parameters `P` and `Q`:
import numpy, scipy.io, scipy.sparse; numpy.savez($NPZ, **{k: v.toarray() if scipy.sparse.issparse(v) else v for k, v in scipy.io.loadmat($FROM).items() if not k.startswith("__")})"#;

const DRN: &str = r#"Storm's DRN format is not read. Convert a DTMC or an MDP, with its first reward model, in Python:
import fractions, re, numpy
text = re.sub(r"//.*", "", open($FROM).read())
assert re.search(r"@type: (DTMC|MDP)\s", text), "only a DTMC or an MDP is a task"
states = [re.split(r"\n\s*action ", part) for part in re.split(r"\nstate ", text)[1:]]
T = numpy.zeros((max(map(len, states)) - 1, len(states), len(states)))
R = numpy.zeros((len(states), len(T)))
for s, (head, *actions) in enumerate(states):
    for a, action in enumerate(actions):
        R[s, a] = sum(map(fractions.Fraction, re.findall(r"\[([^],]+)", head + action)))
        for to, p in re.findall(r"(\d+) : (\S+)", action):
            T[a, s, int(to)] += fractions.Fraction(p)

numpy.savez($NPZ, transitions=T, rewards=R, layout="ass")"#;

const LABELS: &str = r#"it holds the labels of a PRISM or Storm model, and a task has none; give the .tra file as the task. For a reward of 1 in the states with one label, convert it in Python, and give the result as ⟦rewards⟧:
import re
label, text = "goal", open($FROM).read()
names = {label, *re.findall(r'(\d+)="' + label + '"', text)}
states = [s for s, own in re.findall(r"(?m)^(\d+):?[ \t]+(.*)", text) if names & set(own.split())]
assert states, "no state has that label"
with open($REW, "w") as out: out.writelines(s + " 1\n" for s in states)
"#;

const GYMNASIUM: &str = r#"it looks like the table `P` of a gymnasium environment. Convert it in Python. Where an episode can end in a state that goes on, this adds one absorbing state for the end:
import json, numpy
P = json.load(open($FROM))
items = lambda table: table.items() if isinstance(table, dict) else enumerate(table)
steps = [(int(s), int(a), *step) for s, row in items(P) for a, own in items(row) for step in own]
live = {s for s, a, p, to, r, done in steps if to != s or r}
steps = [(s, a, len(P) if done and to in live else to, p, r) for s, a, p, to, r, done in steps]
if any(step[2] == len(P) for step in steps):
    steps += [(len(P), a, len(P), 1, 0) for a in {step[1] for step in steps}]

numpy.savez($NPZ, steps=numpy.array(steps, dtype=float))"#;

/// The refusal of a file with this lower-case `extension`, if it is of a known format that is not read.
pub(super) fn refusal(path: &Path, extension: &str) -> Option<Error> {
    let text = match extension {
        "pt" | "pth" | "ckpt" | "bin" => TORCH,
        "mat" => MATLAB,
        "drn" => DRN,
        "lab" => LABELS,
        "pkl" | "pickle" => "a pickle can run any code, so it is not read; save the arrays with numpy.savez",
        "xlsx" | "xls" | "ods" => "a workbook is not read; save the sheet as CSV",
        _ => return None,
    };
    Some(filled(text, path))
}

pub(super) fn gymnasium(path: &Path) -> Error {
    filled(GYMNASIUM, path)
}

fn filled(text: &str, path: &Path) -> Error {
    // A JSON string is a Python string too.
    let quoted = |path: &Path| serde_json::Value::from(path.to_string_lossy()).to_string();
    let beside = |extension: &str| quoted(&path.with_extension(extension));
    let text = text.trim_end().replace("$NPZ", &beside("npz")).replace("$REW", &beside("rew"));
    Error::input(text.replace("$FROM", &quoted(path)))
}
