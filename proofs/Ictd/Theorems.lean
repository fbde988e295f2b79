import Ictd.Lemmas.Decide
import Ictd.Lemmas.FixedPoint
import Ictd.Lemmas.Limit
import Ictd.Lemmas.Rate
import Ictd.Lemmas.Rescale
import Ictd.Lemmas.Zero

/-!
# The theorems

The statements use only the definitions in `Spec.lean`. They hold in any ordered field `α`, for any
number of states, any feature dimension `d` and any depth `L`. Every entry of `P` and `Q` is free.
`Examples.lean` applies each theorem to a concrete task.
-/

namespace Ictd

variable {α ι : Type} [OrderedField α] [Index ι] {d : Nat}

/-! ## The specification means what it says -/

/-- Running the transformer on dual numbers gives its derivative: the slope at `t = 0` of
`t ↦ TF_{θ + tH}`. No other number is that slope. -/
theorem gradient_is_derivative (θ H : Nat → Layer α d) (L : Nat) (ctx : Context α d ι)
    (φ : Fin d → α) (slope : α) :
    HasSlope (fun t => tf (fun l => (θ l).shift t (H l)) L ctx φ) slope
      ↔ slope = derivative θ H L ctx φ :=
  have dual := (tf_expands θ H L ctx φ).hasSlope
  ⟨(·.eq dual), (· ▸ dual)⟩

/-- `Task.value` is the one solution of the Bellman equation `v = r + γTv`. -/
theorem value_is_bellman_solution {task : Task α d} (ok : task.Discounted) (v : Fin task.m → α) :
    (∀ s, v s = task.r s + task.step v s) ↔ v = task.value :=
  ⟨ok.eq_value, (· ▸ ok.bellman)⟩

/-! ## The forward pass, for any features and any weighted context -/

/-- With `θ^TD(C_l)` in layer `l`, the transformer predicts `φ · w_L`, where `w_L` is the result of
`L` steps of batch TD(0) on the context, preconditioned by the `C_l`. -/
theorem forward_td (C : Nat → Matrix α (Fin d) (Fin d)) (L : Nat) (ctx : Context α d ι)
    (φ : Fin d → α) : tf (fun l => .td (C l)) L ctx φ = ∑ i, φ i * tdWeights C ctx L i :=
  tf_td C ctx φ L

/-- `(cP, Q/c)` predicts what `(P, Q)` does, for any weights and any nonzero `c` in each layer. -/
theorem scale_invariance (θ : Nat → Layer α d) {c : Nat → α} (nonzero : ∀ l, c l ≠ 0) (L : Nat)
    (ctx : Context α d ι) (φ : Fin d → α) :
    tf (fun l => (θ l).rescale (c l)) L ctx φ = tf θ L ctx φ := by
  rw [tf, forward_rescale ctx φ θ nonzero, tf]

/-- Rescaling changes `J`, but not whether `J` is 0, for any parameters, loss, context and tasks. -/
theorem scale_invariance_of_zeros (θ : Params α d) {c : α} (nonzero : c ≠ 0) (L : Nat) (loss : Loss)
    (how : Sampling) (tasks : Mixture α d) :
    neu (θ.rescale c) L loss how tasks = 0 ↔ neu θ L loss how tasks = 0 :=
  neu_rescale_eq_zero_iff nonzero θ L loss how tasks

/-- For any weights, the Gram recursion gives the literal output: `TF = u₀ · (φ; 0; 0)`, where
`u_L = −e_D`. So the context matters only through `G₀`, and `TF` is linear in the query. -/
theorem gram_forward (θ : Nat → Layer α d) (L : Nat) (ctx : Context α d ι) (φ : Fin d → α) :
    tf θ L ctx φ
      = ∑ i, pullBack θ ctx L (stack (fun _ => 0) (fun _ => 0) (-1)) (.feature i) * φ i :=
  tf_eq_pullBack θ ctx φ L

/-! ## The standard setting: plain `θ^TD`, the `model` context and orthogonal features -/

/-- One-hot features are orthogonal, so the theorems of this section cover them. -/
theorem orthogonal_of_one_hot {task : Task α d} (square : task.m = d)
    (oneHot : ∀ s i, task.φ s i = if s.val = i.val then 1 else 0) : task.Orthogonal := by
  refine ⟨square, fun s s' => ?_⟩
  rw [sum_single (s.cast square)] <;> simp +contextual [oneHot, Fin.ext_iff, eq_comm]

/-- `L` layers do `L` steps of value iteration: `TF = Σ_{k<L} (γT)^k r`. The TD error is then
`(γT)^L r`, and the MC error is `(γT)^L v`. -/
theorem value_iteration {task : Task α d} (ok : task.Discounted) (orth : task.Orthogonal) (L : Nat)
    (s : Fin task.m) :
    let TF s := tf θTD.layer L task.model (task.φ s)
    TF s = ∑ k ∈ List.range L, task.steps k task.r s
      ∧ task.error TF s .td = task.steps L task.r s
      ∧ task.error TF s .mc = task.steps L task.value s := by
  simp only [orth.tf_eq]
  exact ⟨rfl, Task.td_error_estimate L s, ok.mc_error_estimate L s⟩

variable {tasks : Mixture α d}

/-- If `(γT)^L r = 0` in every task, then `J(θ^TD)` is exactly 0 for both losses. That happens when
`γ = 0` and `L ≥ 1`, and in an episodic task past its horizon. -/
theorem neu_exact_zero (standard : tasks.Standard) {L : Nat}
    (done : ∀ t ∈ tasks, ∀ s, t.2.steps L t.2.r s = 0) (loss : Loss) :
    neu θTD L loss .model tasks = 0 :=
  neu_eq_zero fun t ht H =>
    Task.update_eq_zero (standard.discounted t ht) (standard.orthogonal t ht) (done t ht) H loss

/-- `J^TD(θ^TD) ≤ K·γ^L`, where `K = 76·(2m + 1)²·m·B³·κ³·R`. For a mixture, the bound is the
weighted mean of its tasks' bounds. -/
theorem neu_td_vanishes (standard : tasks.Standard) (L : Nat) :
    neu θTD L .td .model tasks ≤ tasks.mean fun task => task.K * task.γ ^ L :=
  neu_le_bound standard L .td

/-- `J^MC(θ^TD) ≤ κK·γ^L`. For a mixture, the bound is the weighted mean of its tasks' bounds. -/
theorem neu_mc_vanishes (standard : tasks.Standard) (L : Nat) :
    neu θTD L .mc .model tasks ≤ tasks.mean fun task => task.κ * task.K * task.γ ^ L :=
  neu_le_bound standard L .mc

/-- No parameters, looped or per-layer, beat `θ^TD` by more than `K·γ^L` (`κK·γ^L` for MC). -/
theorem global_minimizer (standard : tasks.Standard) (L : Nat) (loss : Loss) (rival : Params α d) :
    neu θTD L loss .model tasks ≤ neu rival L loss .model tasks + tasks.mean (·.bound L loss) := by
  have := neu_le_bound standard L loss
  have : 0 ≤ neu rival L loss .model tasks := neu_nonneg
  grind

/-- `θ^TD` is a global minimiser in the limit of depth: for each `ε > 0`, from some depth on, no
parameters beat it by more than `ε`. The field must be Archimedean, as the rationals are. -/
theorem global_minimizer_limit (arch : Archimedean α) (standard : tasks.Standard) (loss : Loss)
    {ε : α} (pos : 0 < ε) :
    ∃ start, ∀ L, start ≤ L → ∀ rival : Params α d,
      neu θTD L loss .model tasks ≤ neu rival L loss .model tasks + ε :=
  (arch.bound_le standard.discounted pos loss).imp fun _ small L deep rival =>
    le_trans (global_minimizer standard L loss rival) <| Lean.Grind.OrderedAdd.add_le_right _ <|
      Mixture.mean_le standard.weight_pos (Std.le_of_lt pos) (small L deep)

/-! ## The TD fixed point, for any features -/

/-- Take any weights and any fixed context. If the transformer's predictions are a TD fixed point,
`Φᵀ diag(μ) δ = 0`, then its expected TD update is 0 in every direction `H`. -/
theorem td_fixed_point {task : Task α d} {θ : Nat → Layer α d} {L : Nat} {ctx : Context α d ι}
    (fixed : task.AtFixedPoint fun s => tf θ L ctx (task.φ s)) (H : Nat → Layer α d) :
    task.update θ H L .td ctx = 0 :=
  fixed.update_eq_zero H

/-- Under `trajectory:inf`, `θ^TD(C)` with `C = (Φᵀ diag(μ) (I − γT) Φ)⁻¹` has `J^TD = 0` exactly,
at every depth. `μ` need not be stationary. -/
theorem td_fixed_point_preconditioned {C : Matrix α (Fin d) (Fin d)}
    (inverse : ∀ t ∈ tasks, t.2.Preconditioned C) (L : Nat) :
    neu (.looped (.td C)) L .td .infinite tasks = 0 :=
  neu_eq_zero fun t ht H => (inverse t ht).update_eq_zero H L

/-! ## False readings, each refuted on a concrete task -/

/-- `θ = 0` has `J = 0` at every depth, whatever the loss, the context and the tasks. -/
theorem neu_zero_at_origin (L : Nat) (loss : Loss) (how : Sampling) :
    neu (.looped .zero) L loss how tasks = 0 :=
  neu_eq_zero fun _ _ _ => expect_update_origin ..

/-- One state, with `r = 1` and `γ = ½`. -/
def oneState : Mixture Rat 1 :=
  [(1, { m := 1, γ := 1 / 2, T _ _ := 1, r _ := 1, φ _ _ := 1, μ _ := 1 })]

/-- That task is in the standard setting. -/
theorem oneState_standard : oneState.Standard := by decide +kernel

/-- At a fixed depth `θ^TD` need not minimise `J`: with one layer it has `J = 5/2`, and `θ = 0` has
`J = 0`. -/
theorem not_finite_depth_minimizer :
    neu θTD 1 .td .model oneState = 5 / 2 ∧ neu (.looped .zero) 1 .td .model oneState = 0 :=
  ⟨by decide +kernel, neu_zero_at_origin ..⟩

/-- `J(θ^TD)` need not fall with each layer: it goes from `5/2` up to `97/32`. -/
theorem not_neu_decreases_with_depth :
    neu θTD 1 .td .model oneState = 5 / 2 ∧ neu θTD 2 .td .model oneState = 97 / 32 :=
  ⟨not_finite_depth_minimizer.1, by decide +kernel⟩

/-- `J = 0` does not make the predictions right: `θ = 0` has `J = 0` for both losses, and its mean
squared value error is 4. -/
theorem not_zero_neu_is_accurate :
    neu (.looped .zero) 1 .td .model oneState = 0 ∧ neu (.looped .zero) 1 .mc .model oneState = 0
      ∧ msve (.looped .zero) 1 .model oneState = 4 :=
  ⟨neu_zero_at_origin .., neu_zero_at_origin .., by decide +kernel⟩

/-- Two states that swap, with `r = (1, 0)`, `γ = ½` and the single feature `(1, 2)`, which cannot
represent `v = (4/3, 2/3)`. The uniform `μ` is stationary. -/
def swap : Task Rat 1 where
  m := 2
  γ := 1 / 2
  T s s' := if s = s' then 0 else 1
  r s := if s = 0 then 1 else 0
  φ s _ := if s = 0 then 1 else 2
  μ _ := 1 / 2

/-- The inverse of `Φᵀ diag(μ) (I − γT) Φ` for `swap`. -/
def swapInverse : Matrix Rat (Fin 1) (Fin 1) := ⟨fun _ _ => 2 / 3⟩

/-- `td_fixed_point_preconditioned` is false for the MC loss. -/
theorem not_mc_fixed_point :
    swap.Discounted ∧ swap.Preconditioned swapInverse
      ∧ neu (.looped (.td swapInverse)) 1 .mc .infinite [(1, swap)] ≠ 0 := by
  refine ⟨by decide +kernel, by decide +kernel, fun zero => ?_⟩
  -- One entry of the update is enough: entry 8 is the bottom right of `P`.
  exact absurd (neu_eq_zero_iff.1 zero _ (List.getElem_mem (n := 8) (by decide)))
    (by decide +kernel)

end Ictd
