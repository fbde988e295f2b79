import Ictd.Spec

/-!
# Cases for the Rust

Evaluates the specification on seeded random inputs and prints them as a JSON array, one case a
line. The output is `fixtures/lean-cases.json`.
-/

open Ictd

/-- Random choices, from a 64-bit linear congruential generator. -/
abbrev Gen := StateM UInt64

/-- A number below `n`. -/
def below (n : Nat) : Gen Nat :=
  modifyGet fun (seed : UInt64) =>
    let seed := seed * 6364136223846793005 + 1442695040888963407
    ((seed >>> 33).toNat % n, seed)

def oneOf {β : Type} [Inhabited β] (choices : List β) : Gen β :=
  return choices[← below choices.length]!

def tabulate {ι β : Type} [Index ι] [Inhabited β] (item : Gen β) : Gen (ι → β) := do
  let table ← (Index.all : List ι).mapM fun i => return (i, ← item)
  return fun i => (table.lookup i).get!

/-- A fraction between `-limit / denominator` and `limit / denominator`. -/
def fraction (limit denominator : Nat) : Gen Rat :=
  return mkRat ((← below (2 * limit + 1)) - limit) denominator

/-- A probability vector, which may hold zeros. -/
def distribution (m : Nat) : Gen (Fin m → Rat) := do
  let counts : Fin m → Nat ← tabulate (below 4)
  let extra ← below m
  let count (s : Fin m) := counts s + if s.val = extra then 1 else 0
  return fun s => mkRat (count s) (∑ s, count s)

def randomTask (d m : Nat) : Gen (Task Rat d) :=
  return {
    m
    γ := ← oneOf [0, 1 / 3, 1 / 2, 1 / 2, 2 / 3, 3 / 4, 9 / 10]
    T := ← tabulate (distribution m)
    r := ← tabulate (oneOf [-2, -1, -1 / 2, 1, 3 / 2, 2])
    φ := ← tabulate (tabulate (oneOf [-1, -1 / 2, 1 / 2, 1, 3 / 2]))
    μ := ← distribution m }

/-- The task with one-hot features in place of its own. -/
def withOneHot {d : Nat} (task : Task Rat d) : Task Rat d :=
  { task with φ := fun s i => if s.val = i.val then 1 else 0 }

instance {d : Nat} : Inhabited (Layer Rat d) := ⟨.zero⟩

/-- A layer with no zero entry. -/
def denseLayer (d : Nat) : Gen (Layer Rat d) :=
  let entries := tabulate (tabulate (oneOf [-1, -1 / 2, -1 / 4, 1 / 4, 1 / 2, 3 / 4]))
  return ⟨⟨← entries⟩, ⟨← entries⟩⟩

def tdLayer (d : Nat) : Gen (Layer Rat d) :=
  return .td ⟨← tabulate (tabulate (fraction 2 2))⟩

/-- The kinds of parameters. `standard` is plain `θ^TD`, with one-hot features. -/
inductive Kind | dense | td | standard
  deriving DecidableEq

/-- What is fixed about a case before its numbers are drawn. -/
structure Shape where
  kind : Kind
  how : Sampling
  d : Nat
  /-- The number of states of each task in the mixture. -/
  states : List Nat
  depth : Nat

/-- Each shape with its number of draws. The specification runs one forward pass for each free
entry, state and path, so the large shapes are drawn only once. -/
def shapes : List (Nat × Shape) := [
  (3, ⟨.dense, .model, 1, [1], 3⟩),
  (3, ⟨.dense, .model, 1, [2], 3⟩),
  (6, ⟨.dense, .model, 1, [2, 1], 2⟩),
  (3, ⟨.dense, .model, 1, [3], 1⟩),
  (1, ⟨.dense, .model, 1, [4, 2, 1], 1⟩),
  (1, ⟨.dense, .model, 1, [3], 2⟩),
  (1, ⟨.dense, .model, 2, [2], 2⟩),
  (1, ⟨.dense, .model, 2, [3], 1⟩),
  (1, ⟨.dense, .model, 3, [2], 1⟩),
  (5, ⟨.dense, .infinite, 1, [2, 1], 1⟩),
  (2, ⟨.dense, .infinite, 1, [2], 2⟩),
  (1, ⟨.dense, .infinite, 1, [3], 1⟩),
  (1, ⟨.dense, .infinite, 2, [2], 1⟩),
  (8, ⟨.dense, .trajectory 1, 1, [2], 1⟩),
  (3, ⟨.dense, .trajectory 1, 1, [2, 1], 2⟩),
  (1, ⟨.dense, .trajectory 1, 2, [2], 1⟩),
  (1, ⟨.dense, .trajectory 2, 1, [2, 1], 1⟩),
  (1, ⟨.dense, .trajectory 2, 1, [2], 2⟩),
  (1, ⟨.dense, .trajectory 3, 1, [2], 1⟩),
  (3, ⟨.td, .model, 1, [2], 3⟩),
  (1, ⟨.td, .model, 2, [2], 2⟩),
  (3, ⟨.standard, .model, 1, [1, 1], 4⟩),
  (1, ⟨.standard, .model, 2, [2], 2⟩)]

def randomParams (shape : Shape) (looped : Bool) : Gen (Params Rat shape.d) := do
  let layer := match shape.kind with
    | .dense => denseLayer shape.d
    | .td => tdLayer shape.d
    | .standard => pure (.td .identity)
  if looped then return .looped (← layer)
  let layers ← (List.range shape.depth).mapM fun _ => layer
  return .perLayer (layers[·]!)

def randomMixture (shape : Shape) : Gen (Mixture Rat shape.d) :=
  shape.states.mapM fun m => do
    let task ← randomTask shape.d m
    return (← oneOf [1 / 2, 1, 2, 3], if shape.kind = .standard then withOneHot task else task)

namespace Json

def string (text : String) : String := s!"\"{text}\""

def number (x : Rat) : String := string (toString x)

def array (items : List String) : String := s!"[{",".intercalate items}]"

def object (fields : List (String × String)) : String :=
  "{" ++ ",".intercalate (fields.map fun (key, value) => s!"{string key}:{value}") ++ "}"

def vector {ι : Type} [Index ι] (v : ι → Rat) : String := array (Index.all.map (number ∘ v))

def matrix {ι ρ : Type} [Index ι] [Index ρ] (A : ι → ρ → Rat) : String :=
  array (Index.all.map (vector ∘ A))

/-- `P` and `Q`: one matrix each if `θ` is looped, and otherwise one for each layer. -/
def params {d : Nat} (θ : Params Rat d) (depth : Nat) : String :=
  let part (pick : Layer Rat d → Matrix Rat (Row d) (Row d)) := match θ with
    | .looped w => matrix (pick w)
    | .perLayer w => array ((List.range depth).map fun l => matrix (pick (w l)))
  object [("P", part (·.P)), ("Q", part (·.Q))]

def task {d : Nat} : Rat × Task Rat d → String
  | (weight, task) => object [
    ("gamma", number task.γ), ("transitions", matrix task.T), ("rewards", vector task.r),
    ("features", matrix task.φ), ("query", vector task.μ), ("weight", number weight)]

end Json

/-- The entries of an update, put back in the shape of `θ`: each scales its own direction. -/
def reshape {d : Nat} (θ : Params Rat d) (depth : Nat) (entries : List Rat) : Params Rat d :=
  let terms := entries.zip (θ.directions depth)
  let layer (l : Nat) : Layer Rat d :=
    ⟨⟨fun i j => ∑ t ∈ terms, t.1 * (t.2 l).P i j⟩, ⟨fun i j => ∑ t ∈ terms, t.1 * (t.2 l).Q i j⟩⟩
  match θ with
  | .looped _ => .looped (layer 0)
  | .perLayer _ => .perLayer layer

/-- One line of the file: the inputs, and what the specification gives for them. -/
def evaluate (index : Nat) (shape : Shape) (θ : Params Rat shape.d) (tasks : Mixture Rat shape.d)
    (loss : Loss) : String :=
  let entries := update θ shape.depth loss shape.how tasks
  let kind := match shape.kind with | .dense => "dense" | .td => "td(C)" | .standard => "standard"
  let tying := match θ with | .looped _ => "looped" | .perLayer _ => "per-layer"
  let loss := match loss with | .td => "td" | .mc => "mc"
  let context := match shape.how with
    | .model => "model"
    | .infinite => "trajectory:inf"
    | .trajectory n => s!"trajectory:{n}"
  Json.object [
    ("name", Json.string s!"{index}: {kind} {tying}, {loss}, {context}"),
    ("params", Json.params θ shape.depth),
    ("tasks", Json.array (tasks.map Json.task)),
    ("depth", toString shape.depth),
    ("loss", Json.string loss),
    ("context", Json.string context),
    ("expected", Json.object [
      ("neu", Json.number (norm entries)),
      ("msve", Json.number (msve θ shape.depth shape.how tasks)),
      ("update", Json.params (reshape θ shape.depth entries) shape.depth)])]

/-- Each draw gives four cases: looped and per-layer, under each loss. They run in parallel. -/
def allCases : Gen (List String) := do
  let mut jobs := #[]
  for (draws, shape) in shapes do
    for _ in [0:draws] do
      for looped in [true, false] do
        for loss in [Loss.td, .mc] do
          let θ ← randomParams shape looped
          let tasks ← randomMixture shape
          let index := jobs.size
          jobs := jobs.push (Task.spawn fun _ => evaluate index shape θ tasks loss)
  return jobs.toList.map (·.get)

def main : IO Unit :=
  IO.println s!"[\n{",\n".intercalate (allCases.run' 1).run}\n]"
