import Ictd.Lemmas.Linearity
import Ictd.Spec.Horizon

/-!
# Parts of the specification that store what they compute

The specification is written for a reader, and run literally it computes the same numbers many times over.
Each definition here computes them once, and is proved to give the same.
-/

namespace Ictd
open Lean.Grind

variable {α β ι : Type} [OrderedField α] [Index ι] {d : Nat}

theorem sum_flatMap {κ : Type} (list : List κ) (part : κ → List β) (f : β → α) :
    sum (list.flatMap part) f = ∑ k ∈ list, sum (part k) f := by
  induction list <;> simp_all [sum_append]

/-! ## The errors -/

/-- `solve`. -/
def solveStored : {m : Nat} → (Γ : Fin m → Fin m → α) → (r : Fin m → α) → Vector α m
  | 0, _, r => .ofFn r
  | m + 1, Γ, r =>
    let stay := (1 - Γ 0 0)⁻¹
    let Γ' := Vector.ofFn fun i : Fin m => Vector.ofFn fun j : Fin m =>
      Γ i.succ j.succ + Γ i.succ 0 * stay * Γ 0 j.succ
    let r' := Vector.ofFn fun i : Fin m => r i.succ + Γ i.succ 0 * stay * r 0
    let v := solveStored (fun i j : Fin m => Γ'[i][j]) fun i => r'[i]
    .ofFn (Fin.cases (stay * (r 0 + ∑ (j : Fin m), Γ 0 j.succ * v[j])) fun i => v[i])

theorem solveStored_eq {m : Nat} (Γ : Fin m → Fin m → α) (r) : solveStored Γ r = .ofFn (solve Γ r) := by
  induction m with
  | zero => rfl
  | succ m ih => simp only [solveStored, solve, ih, Fin.getElem_fin, Vector.getElem_ofFn]

namespace Task
variable (task : Task α d)

/-- `Task.value`. -/
def valueStored : Vector α task.m := solveStored (fun s s' => task.γ * task.T s s') task.r

theorem valueStored_eq : task.valueStored = .ofFn task.value := solveStored_eq ..

/-- `Task.error`. -/
def errorStored (V : Fin task.m → α) : Loss → Vector α task.m
  | .td => .ofFn (task.error V · .td)
  | .mc => let v := task.valueStored; .ofFn fun s => v[s] - V s

theorem errorStored_eq (V loss) : task.errorStored V loss = .ofFn (task.error V · loss) := by
  cases loss <;> simp [errorStored, error, valueStored_eq]

/-- `(γT)^N δ`, and the sum of the lower powers. -/
def stepsStored (δ : Fin task.m → α) : Nat → Vector α task.m × Vector α task.m
  | 0 => (.ofFn δ, .ofFn fun _ => 0)
  | N + 1 =>
    let before := stepsStored δ N
    (.ofFn (task.step fun s => before.1[s]), .ofFn fun s => before.2[s] + before.1[s])

theorem stepsStored_eq (δ) (N : Nat) :
    task.stepsStored δ N = (.ofFn (task.steps N δ), .ofFn fun s => ∑ k ∈ List.range N, task.steps k δ s) := by
  induction N with
  | zero => rfl
  | succ N ih => simp [stepsStored, ih, List.range_succ, sum_append, steps_succ]

/-- `Task.errorOver`. -/
def errorOverStored (V : Fin task.m → α) : Horizon α → Vector α task.m
  | .steps N => (task.stepsStored (task.error V · .td) N).2
  | .lambda X => solveStored (fun s s' => X * task.γ * task.T s s') (task.error V · .td)

theorem errorOverStored_eq (V horizon) :
    task.errorOverStored V horizon = .ofFn (task.errorOver V · horizon) := by
  cases horizon <;> simp only [errorOverStored, errorOver, stepsStored_eq, solveStored_eq]

/-! ## An expectation as a list -/

/-- The paths of `N` transitions from `s`, each with its probability. -/
def paths : (N : Nat) → (s : Fin task.m) → List (α × (Nat → Fin task.m))
  | 0, s => [(1, fun _ => s)]
  | N + 1, s => Index.all.flatMap fun s' =>
    (paths N s').map fun rest => (task.T s s' * rest.1, fun | 0 => s | k + 1 => rest.2 k)

theorem sum_paths (N s) (f : (Nat → Fin task.m) → α) :
    ∑ o ∈ task.paths N s, o.1 * f o.2 = task.overPaths N s f := by
  induction N generalizing s f with
  | zero => simp [paths, overPaths]
  | succ N ih =>
    simp only [paths, overPaths, sum_flatMap, sum_map, ← ih, mul_sum, Semiring.mul_assoc]
    rfl

end Task

/-- `f` of each of a task's contexts, with its probability. -/
def Sampling.outcomes (task : Task α d) (f : {ι : Type} → [Index ι] → Context α d ι → β) :
    Sampling → List (α × β)
  | .model => [(1, f task.model)]
  | .infinite => [(1, f task.pairs)]
  | .trajectory N =>
    Index.all.flatMap fun s => (task.paths N s).map fun o => (task.μ s * o.1, f (task.sampled N o.2))
  | .path N state => if nonempty : 0 < task.m then [(1, f (task.given N state nonempty))] else []

theorem Sampling.sum_outcomes (how : Sampling) (task : Task α d)
    (f : {ι : Type} → [Index ι] → Context α d ι → β) (g : β → α) :
    ∑ o ∈ how.outcomes task f, o.1 * g o.2 = how.expect task fun ctx => g (f ctx) := by
  cases how with
  | model | infinite => simp [outcomes, expect]
  | trajectory =>
    simp only [outcomes, expect, sum_flatMap, sum_map, ← Task.sum_paths, mul_sum, Semiring.mul_assoc]
  | path => by_cases nonempty : 0 < task.m <;> simp [outcomes, expect, nonempty]

/-- `f` of each task and each of its contexts, with its probability. -/
def Mixture.outcomes (tasks : Mixture α d) (how : Sampling)
    (f : Task α d → {ι : Type} → [Index ι] → Context α d ι → β) : List (α × β) :=
  let total := ∑ t ∈ tasks, t.1
  tasks.flatMap fun t => (how.outcomes t.2 (f t.2)).map fun o => (t.1 * o.1 / total, o.2)

theorem Mixture.sum_outcomes (tasks : Mixture α d) (how : Sampling)
    (f : Task α d → {ι : Type} → [Index ι] → Context α d ι → β) (g : β → α) :
    ∑ o ∈ tasks.outcomes how f, o.1 * g o.2 = tasks.expect how fun task _ _ ctx => g (f task ctx) := by
  simp only [outcomes, expect, mean, sum_flatMap, sum_map, ← Sampling.sum_outcomes, Field.div_eq_mul_inv]
  generalize (∑ t ∈ tasks, t.1)⁻¹ = share
  simp only [mul_sum, sum_mul]
  exact sum_congr fun _ => sum_congr fun _ => by grobner

/-! ## The Gram recursion -/

/-- One layer, with its `G` and its `A`. -/
structure Passed (α : Type) (d : Nat) where
  w : Layer α d
  G : Matrix α (Row d) (Row d)
  A : Matrix α (Row d) (Row d)

variable (θ : Nat → Layer α d) (ctx : Context α d ι)

/-- `G_L`, and the layers before it, from the last. -/
def history : (L : Nat) → Matrix α (Row d) (Row d) × List (Passed α d)
  | 0 => (gram θ ctx 0, [])
  | l + 1 =>
    let before := history l
    let A := (θ l).transfer before.1
    (A * before.1 * Aᵀ, ⟨θ l, before.1, A⟩ :: before.2)

/-- `carryQuery` after these layers. -/
def carryStored (φ : Fin d → α) : List (Passed α d) → Matrix α (Row d) (Fin 1)
  | [] => .column (stack φ (fun _ => 0) 0)
  | last :: past => last.A * carryStored φ past

/-- `reversePass`, as the list of the layers' numbers and gradients. -/
def reverseStored (φ : Fin d → α) :
    List (Passed α d) → Matrix α (Row d) (Fin 1) → Matrix α (Row d) (Row d) → List (Nat × Layer α d)
  | [], _, _ => []
  | ⟨w, G, A⟩ :: past, u, S =>
    let B := S * A * G + u * (carryStored φ past)ᵀ
    let N := w.Pᵀ * B * w.Qᵀ
    (past.length, ⟨B * w.Qᵀ * G, (w.P * G)ᵀ * B⟩) :: reverseStored φ past (Aᵀ * u) (Aᵀ * S * A + N + Nᵀ)

theorem history_gram (L : Nat) : (history θ ctx L).1 = gram θ ctx L := by
  induction L with
  | zero => rfl
  | succ L ih => simp only [history, ih]; rfl

theorem history_length (L : Nat) : (history θ ctx L).2.length = L := by
  induction L <;> simp_all [history]

theorem carryStored_eq (φ) (L : Nat) : carryStored φ (history θ ctx L).2 = carryQuery θ ctx φ L := by
  induction L <;> simp_all only [history, carryStored, carryQuery, history_gram]

theorem sum_reverseStored (φ) (f : Nat → Layer α d → α) (L : Nat) (u S) :
    ∑ g ∈ reverseStored φ (history θ ctx L).2 u S, f g.1 g.2
      = ∑ l ∈ List.range L, f l (reversePass θ ctx φ L u S l) := by
  induction L generalizing u S with
  | zero => rfl
  | succ L ih =>
    simp only [history, reverseStored, sum_cons, ih, history_length, history_gram, carryStored_eq,
      List.range_succ, sum_append, sum_nil, Semiring.add_zero, reversePass, if_true]
    rw [Semiring.add_comm]
    congr 1
    exact sum_congr_mem fun l within => by rw [if_neg (Nat.ne_of_lt (List.mem_range.1 within))]

end Ictd
