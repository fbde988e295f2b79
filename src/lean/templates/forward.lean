import Ictd.Export.Forward

{about}
namespace Statement
open Ictd
set_option linter.unusedVariables false
set_option maxRecDepth 100000
set_option maxHeartbeats 0

variable {{α : Type}} [OrderedField α] {{d N : Nat}}

/-! ## The symbols

There are `d` features and `N` columns in the context. An array is a function of its indices, so `A @ v` is
`∑ m, A i m * v m`. As always in Lean, `a / 0 = 0`. -/

/-- The context, the query, and whatever else all the layers share. -/
structure Inputs (α : Type) (d N : Nat) where
{inputs}
/-- The numbers and matrices that may differ from layer to layer. -/
structure Parameters (α : Type) (d N : Nat) where
{parameters}
/-- The state of the algorithm. -/
structure State (α : Type) (d N : Nat) where
{states}
{definitions}/-! ## The algorithm -/

/-- The state before the first step. -/
def start (x : Inputs α d N) : State α d N where
{start}
/-- One step. -/
def step (x : Inputs α d N) (p : Parameters α d N) (s : State α d N) : State α d N where
{step}
/-- The state after `L` steps, where step `l` has the parameters `p l`. -/
def run (x : Inputs α d N) (p : Nat → Parameters α d N) : (L : Nat) → State α d N
  | 0 => start x
  | l + 1 => step x (p l) (run x p l)

/-! ## The Transformer -/

/-- The rows of the prompt, block by block. -/
inductive PromptRow (d : Nat)
{blocks}  deriving DecidableEq

instance : Index (PromptRow d) where
  all := {rows}
  mem_all row := by cases row <;> simp [Index.mem_all]
  nodup_all := by distinct_rows

/-- Column `j` of the context, before the first layer. -/
def firstContext (x : Inputs α d N) (j : Fin N) : PromptRow d → α
{first_context}
/-- The query, before the first layer. -/
def firstQuery (x : Inputs α d N) : PromptRow d → α
{first_query}
/-- The heads of a layer. Blocks of `P` and `Q` are given as `| row, column => entry`. -/
def heads (x : Inputs α d N) (p : Parameters α d N) : List (Head α (PromptRow d) (Fin N)) := [
{heads}]

/-! ## The theorem -/

/-- What column `j` of the context holds at the state `s`. -/
def context (x : Inputs α d N) (s : State α d N) (j : Fin N) : PromptRow d → α
{context}
/-- What the query holds at the state `s`. -/
def query (x : Inputs α d N) (s : State α d N) : PromptRow d → α
{query}
/-- Take any ordered field, any `d` and `N`, any inputs, and any parameters for each layer.{assumed}
After any number `L` of layers, the prompt holds what `context` and `query` say, at the state that `L` steps
of the algorithm reach. -/
theorem forward_pass (x : Inputs α d N) (p : Nat → Parameters α d N) (L : Nat){hypotheses} :
    transformer (fun l => heads x (p l)) (promptOf (firstContext x) (firstQuery x)) L
      = promptOf (context x (run x p L)) (query x (run x p L)) := by
  -- The rest is proof.
  have rows : (Index.all : List (PromptRow d)) = {rows} := rfl
{lists}  refine transformer_runs (fun s => promptOf (context x s) (query x s)) (run x p) ?_ (fun l => ?_) L
  all_goals by_entries {list_names} {unfolded}

{axioms}
end Statement
