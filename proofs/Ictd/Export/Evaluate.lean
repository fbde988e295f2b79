import Ictd.Export.Notation
import Ictd.Export.Stored
import Ictd.Lemmas.Decide
import Ictd.Lemmas.Entrywise

/-!
# J and the MSVE, fast enough to evaluate

Run literally, `neu` takes a forward pass for each entry of `θ` and each pair of states. Here it takes one pass
forward and one back. The `csimp` theorems let the compiler run that in its place, and the kernel checks them.
-/

namespace Ictd
open Lean.Grind

variable {α ι : Type} [OrderedField α] [Index ι] {d : Nat}

/-- The sum of these multiples of layers. -/
def Layer.combination (terms : List (α × Layer α d)) : Layer α d :=
  terms.foldr (fun t rest => ⟨t.1 • t.2.P + rest.P, t.1 • t.2.Q + rest.Q⟩) .zero

theorem Layer.combination_inner (terms : List (α × Layer α d)) (e) :
    (combination terms).inner e = ∑ t ∈ terms, t.1 * t.2.inner e := by
  induction terms with
  | nil => simp [combination, inner, zero, Matrix.inner]
  | cons t rest ih =>
    have scaled (A B : Matrix α (Row d) (Row d)) : (t.1 • A).inner B = t.1 * A.inner B := by
      simp only [Matrix.inner, Matrix.smul_apply, mul_sum, Semiring.mul_assoc]
    rw [sum_cons, ← ih]
    simp only [combination, List.foldr_cons, inner, Matrix.add_inner, scaled]
    clear ih scaled; grobner

/-- 1 if layer `k` has the weights of layer `l`, and else 0. -/
def Params.shares (l k : Nat) : Params α d → α
  | .looped _ => 1
  | .perLayer _ => if k = l then 1 else 0

theorem Params.inner_direction (θ : Params α d) (g e : Layer α d) (l k : Nat) :
    g.inner (θ.direction l e k) = θ.shares l k * g.inner e := by
  cases θ with
  | looped => simp [direction, shares]
  | perLayer => by_cases same : k = l <;> simp [direction, shares, same, Layer.inner, Layer.zero, Matrix.inner]

/-- `TF` at each state, after these layers. -/
def Task.outputs (task : Task α d) (past : List (Passed α d)) : Vector α task.m :=
  .ofFn fun s => -carryStored (task.φ s) past .reward 0

theorem Task.outputs_eq (task : Task α d) (θ) (L : Nat) (ctx : Context α d ι) :
    task.outputs (history θ ctx L).2 = .ofFn fun s => tf θ L ctx (task.φ s) := by
  simp only [outputs, carryStored_eq, carryQuery_eq, tf]

/-- A loss, as the errors that it gives to the predictions on a task. -/
abbrev Errors (α : Type) (d : Nat) := (task : Task α d) → (Fin task.m → α) → Vector α task.m

/-- The update of each layer, for one task and one context. -/
def Task.gradients (task : Task α d) (errors : Errors α d) (θ : Nat → Layer α d) (L : Nat)
    (ctx : Context α d ι) : List (Nat × Layer α d) :=
  let past := (history θ ctx L).2
  let V := task.outputs past
  let error := errors task fun s => V[s]
  let query := Vector.ofFn fun i => ∑ s, task.μ s * error[s] * task.φ s i
  reverseStored (fun i => query[i]) past (.column (stack (fun _ => 0) (fun _ => 0) (-1))) ⟨fun _ _ => 0⟩

theorem Task.sum_gradients (task : Task α d) (errors) (θ H) (L : Nat) (ctx : Context α d ι) :
    ∑ g ∈ task.gradients errors θ L ctx, g.2.inner (H g.1)
      = ∑ s, task.μ s * (errors task fun s => tf θ L ctx (task.φ s))[s] * derivative θ H L ctx (task.φ s) := by
  refine (sum_reverseStored θ ctx _ (fun l g => g.inner (H l)) ..).trans
    ((derivative_eq_inner θ H ctx _ L).symm.trans ?_)
  obtain ⟨u, linear⟩ := derivative_linear θ H L ctx
  simp only [outputs_eq, Fin.getElem_fin, Vector.getElem_ofFn, Fin.eta, linear, mul_sum]
  exact sum_swap fun _ _ => by grobner

/-- `J(θ)` for any loss, over the `free` entries. -/
def neuByGram (errors : Errors α d) (free : List (Layer α d)) (θ : Params α d) (L : Nat) (how : Sampling)
    (tasks : Mixture α d) : α :=
  let found := tasks.outcomes how fun task _ _ ctx => task.gradients errors θ.layer L ctx
  norm <| (θ.distinct L).flatMap fun l =>
    let Δ := Layer.combination <| found.map fun o => (o.1, .combination (o.2.map fun g => (θ.shares l g.1, g.2)))
    free.map Δ.inner

theorem neuByGram_eq (errors : Errors α d) (free θ L how tasks) :
    neuByGram errors free θ L how tasks = norm ((θ.along free L).map fun H =>
      tasks.expect how fun task _ _ ctx => ∑ s, task.μ s * (errors task fun s => tf θ.layer L ctx (task.φ s))[s]
        * derivative θ.layer H L ctx (task.φ s)) := by
  simp only [neuByGram, Params.along, List.map_flatMap, List.map_map]
  refine congrArg (fun f => norm (List.flatMap f _)) (funext fun l => List.map_congr_left fun e _ => ?_)
  simp only [Layer.combination_inner, sum_map, ← Params.inner_direction, Function.comp, ← Task.sum_gradients]
  exact tasks.sum_outcomes how _ fun found : List (Nat × Layer α d) => ∑ g ∈ found, g.2.inner (θ.direction l e g.1)

/-- `neu`. -/
def neuStored (θ : Params α d) (L : Nat) (loss : Loss) (how : Sampling) (tasks : Mixture α d) : α :=
  neuByGram (·.errorStored · loss) Layer.units θ L how tasks

@[csimp] theorem neu_eq_stored : @neu = @neuStored := by
  funext α _ d θ L loss how tasks
  simp only [neuStored, neuByGram_eq, Task.errorStored_eq, Fin.getElem_fin, Vector.getElem_ofFn]
  rfl

/-- `sparseNeu`. -/
def sparseNeuStored (θ : Params α d) (L : Nat) (loss : Loss) (how : Sampling) (tasks : Mixture α d) : α :=
  neuByGram (·.errorStored · loss) Layer.sparseUnits θ L how tasks

@[csimp] theorem sparseNeu_eq_stored : @sparseNeu = @sparseNeuStored := by
  funext α _ d θ L loss how tasks
  simp only [sparseNeuStored, neuByGram_eq, Task.errorStored_eq, Fin.getElem_fin, Vector.getElem_ofFn,
    sparseNeu, updateWith, tfWith_id (f := (Nonlinearity.none (α := α)).value) fun _ => rfl,
    tfWith_id Nonlinearity.none_dual]
  rfl

/-- `neuOver`. -/
def neuOverStored (θ : Params α d) (L : Nat) (horizon : Horizon α) (how : Sampling) (tasks : Mixture α d) : α :=
  neuByGram (·.errorOverStored · horizon) Layer.units θ L how tasks

@[csimp] theorem neuOver_eq_stored : @neuOver = @neuOverStored := by
  funext α _ d θ L horizon how tasks
  simp only [neuOverStored, neuByGram_eq, Task.errorOverStored_eq, Fin.getElem_fin, Vector.getElem_ofFn]
  rfl

/-- `msve`. -/
def msveStored (θ : Params α d) (L : Nat) (how : Sampling) (tasks : Mixture α d) : α :=
  tasks.mean fun task =>
    let v := task.valueStored
    how.expect task fun ctx =>
      let V := task.outputs (history θ.layer ctx L).2
      ∑ s, task.μ s * (v[s] - V[s]) ^ 2

@[csimp] theorem msve_eq_stored : @msve = @msveStored := by
  funext α _ d θ L how tasks
  simp only [msve, msveStored, Task.valueStored_eq, Task.outputs_eq, Fin.getElem_fin, Vector.getElem_ofFn]

end Ictd
