import Ictd.Lemmas.Cancellation
import Ictd.Lemmas.Tangent

/-!
# The gradient at `θ^TD` is bounded at every depth

The direction moves each layer by entries of total size at most 1. The tangents of the feature rows
then grow at most linearly, so the leaks are summable and `Cancellation.lean` applies. The features
enter only through `ΦΦᵀ = I` and `|Φ_ij| ≤ 1`.
-/

namespace Ictd
open Lean.Grind

variable {α : Type} [OrderedField α] {d : Nat} {a b : α} {x z : Row d → α}

/-- The absolute values of the entries sum to at most 1. -/
def Matrix.Small (A : Matrix α (Row d) (Row d)) : Prop := ∑ i, ∑ k, abs (A i k) ≤ 1

theorem Matrix.Small.act_le {A : Matrix α (Row d) (Row d)} (small : A.Small)
    (hx : ∀ i, abs (x i) ≤ a) : ∑ i, abs (A.act x i) ≤ a := by
  refine le_trans (sum_le_sum fun i _ => abs_sum_le fun k _ => abs_mul_le (Std.le_refl _) (hx k)) ?_
  simpa [← sum_mul] using mul_le_mul_of_nonneg_right small (nonneg_of_abs_le (hx .reward))

theorem Matrix.Small.form_le {A : Matrix α (Row d) (Row d)} (small : A.Small)
    (hx : ∀ i, abs (x i) ≤ a) (hz : ∀ i, abs (z i) ≤ b) : abs (A.form x z) ≤ a * b := by
  rw [show A.form x z = ∑ i, x i * A.act z i by
    simp only [form, act, sum_mul, mul_sum]; exact sum_swap fun _ _ => Semiring.mul_assoc ..]
  refine le_trans (abs_sum_le fun i _ => abs_mul_le (hx i) (Std.le_refl _)) ?_
  rw [← mul_sum]
  exact mul_le_mul_of_nonneg_left (small.act_le hz) (nonneg_of_abs_le (hx .reward))

/-- The ℓ¹ norm of a column without its reward. -/
def spread (z : Row d → α) : α := ∑ k, (abs (z (.next k)) + abs (z (.feature k)))

theorem spread_add_reward (z : Row d → α) : spread z + abs (z .reward) = ∑ i, abs (z i) := by
  rw [spread, sum_row, sum_add]; grobner

namespace Task
variable {task : Task α d} {H : Nat → Layer α d}

/-- What the bound needs of a column `z` in layer `l`. Context and query columns both have it. -/
structure Tame (task : Task α d) (l : Nat) (z : Row d → α) : Prop where
  feature : ∀ k, abs (z (.feature k)) ≤ 1
  next : ∀ k, abs (z (.next k)) ≤ 1
  reward : abs (z .reward) ≤ task.B * task.κ
  scores : ∑ j, abs (score (task.contextColumn l j) z) ≤ 2

variable (ok : task.Discounted) (orth : task.Orthogonal)
  (small : ∀ l, (H l).P.Small ∧ (H l).Q.Small)

include ok in
theorem abs_steps_reward_le (l : Nat) (s) : abs (task.steps l task.r s) ≤ task.B * task.γ ^ l :=
  ok.abs_steps_le (fun s => le_trans (abs_reward_le s) R_le_B) l s

include ok orth

theorem abs_contextColumn_le (l : Nat) (s) : ∀ i, abs (task.contextColumn l s i) ≤ task.B
  | .feature k => le_trans (orth.abs_feature_le s k) one_le_B
  | .next k => le_trans (ok.abs_step_le_self (orth.abs_feature_le · k) s) one_le_B
  | .reward => le_trans (abs_steps_reward_le ok l s) <| by
    simpa using mul_le_mul_of_nonneg_left
      (pow_le_one ok.γ_nonneg (Std.le_of_lt ok.γ_lt_one) l) task.B_nonneg

theorem tame_context (l : Nat) (s) : task.Tame l (task.contextColumn l s) where
  feature := orth.abs_feature_le s
  next k := ok.abs_step_le_self (orth.abs_feature_le · k) s
  reward := le_trans (abs_contextColumn_le ok orth l s _) (le_mul_of_one_le B_nonneg ok.one_le_κ)
  scores := by
    refine le_trans (sum_le_sum (g := fun j => task.γ * task.T s j + 1 * if j = s then 1 else 0)
      fun j _ => ?_) ?_
    · rw [orth.score_context]
      exact abs_sub_le (Std.le_of_eq (abs_of_nonneg (mul_nonneg ok.γ_nonneg (ok.T_nonneg s j))))
        (by split <;> simp)
    · rw [sum_add, sum_mul_ite, ← mul_sum, ok.T_sum]
      have := ok.γ_lt_one; grind

theorem tame_query (l : Nat) (s) : task.Tame l (task.queryColumn l s) where
  feature := orth.abs_feature_le s
  next _ := by simpa [queryColumn, stack] using OrderedRing.zero_le_one
  reward := by
    have total : abs (task.estimate l s) + task.B * task.γ ^ l * task.κ ≤ task.B * task.κ := by
      induction l with
      | zero => simp
      | succ l ih =>
        have := abs_add_le (Std.le_refl (abs (task.estimate l s))) (abs_steps_reward_le ok l s)
        have := congrArg (task.B * task.γ ^ l * ·) ok.κ_eq
        simp only [estimate_succ, Semiring.pow_succ]
        generalize task.γ ^ l = power at *
        grind
    have := mul_nonneg (mul_nonneg task.B_nonneg (pow_nonneg ok.γ_nonneg l)) ok.κ_nonneg
    simp only [queryColumn, stack, abs_neg]; grind
  scores := by
    rw [sum_single s fun j ne => by simp [orth.score_query, ne]]
    simp only [orth.score_query, if_true, abs_neg, abs_one]; grind

include small

/-- The tangent of the feature rows grows by at most `2B` in a layer. -/
theorem Tame.spread_next {l : Nat} (tame : task.Tame l z) (x') (z' : Row d → α) :
    spread (task.nextTangent H l x' z z') ≤ spread z' + 2 * task.B := by
  let g j := (H l).P.act (task.contextColumn l j)
  let weight j := abs (score (task.contextColumn l j) z)
  have row (i : Row d) : abs (z' i + ∑ j, g j i * score (task.contextColumn l j) z)
      ≤ abs (z' i) + ∑ j, abs (g j i) * weight j :=
    abs_add_le (Std.le_refl _) (abs_sum_le fun _ _ => abs_mul_le (Std.le_refl _) (Std.le_refl _))
  have rows : spread (task.nextTangent H l x' z z') ≤ spread z' + ∑ j, spread (g j) * weight j := by
    simp only [spread, nextTangent, stack, Semiring.add_zero, sum_mul]
    rw [sum_comm, ← sum_add]
    refine sum_le_sum fun k _ =>
      le_trans (OrderedAdd.add_le_add (row (.next k)) (row (.feature k))) ?_
    simp only [Semiring.right_distrib, sum_add]; grind
  have each (j) : spread (g j) ≤ task.B := by
    have : ∑ i, abs (g j i) ≤ task.B := (small l).1.act_le (abs_contextColumn_le ok orth l j)
    rw [← spread_add_reward] at this
    have := abs_nonneg (g j .reward); grind
  have total : ∑ j, spread (g j) * weight j ≤ task.B * 2 := by
    refine le_trans (sum_le_sum fun j _ => mul_le_mul_of_nonneg_right (each j) (abs_nonneg _)) ?_
    rw [← mul_sum]; exact mul_le_mul_of_nonneg_left tame.scores B_nonneg
  clear row each small; grind

theorem spread_tangents_le (l : Nat) (s) :
    spread (task.contextTangent H l s) ≤ 2 * task.B * l
      ∧ spread (task.queryTangent H l s) ≤ 2 * task.B * l := by
  induction l with
  | zero => simp [spread, contextTangent, queryTangent, Semiring.natCast_zero]
  | succ l ih =>
    rw [Semiring.natCast_succ, Semiring.left_distrib, Semiring.mul_one]
    exact ⟨le_trans ((tame_context ok orth l s).spread_next ok orth small ..)
      (OrderedAdd.add_le_left ih.1 _),
      le_trans ((tame_query ok orth l s).spread_next ok orth small ..)
        (OrderedAdd.add_le_left ih.2 _)⟩

theorem Tame.abs_leak_le {l : Nat} (tame : task.Tame l z) {z' : Row d → α}
    (hz' : spread z' ≤ 2 * task.B * l) :
    abs (task.leak H l (task.contextTangent H l) z z')
      ≤ task.m * task.B ^ 3 * (task.γ ^ l * (task.κ + 6 * (l : α))) := by
  have keys (j) : abs (score (task.contextTangent H l j) z) ≤ 2 * task.B * l * 2 := by
    refine le_trans ?_
      (mul_le_mul_of_nonneg_right (spread_tangents_le ok orth small l j).1 (by grind))
    rw [spread, sum_mul]
    refine abs_sum_le fun k _ =>
      le_trans (abs_mul_le (Std.le_refl _) (abs_sub_le (tame.next k) (tame.feature k))) ?_
    have := abs_nonneg (task.contextTangent H l j (.next k)); clear small; grind
  have weights (j) :
      abs ((H l).Q.form (task.contextColumn l j) z) ≤ task.B * (task.B * task.κ) := by
    have one := le_trans one_le_B (le_mul_of_one_le task.B_nonneg ok.one_le_κ)
    refine (small l).2.form_le (abs_contextColumn_le ok orth l j) fun
      | .feature k => le_trans (tame.feature k) one
      | .next k => le_trans (tame.next k) one
      | .reward => tame.reward
  have queries (j) : abs (score (task.contextColumn l j) z') ≤ 2 * task.B * l := by
    refine le_trans (abs_sum_le fun k _ => ?_) hz'
    simpa using abs_mul_le ((tame_context ok orth l j).feature k)
      (abs_sub_le (Std.le_refl (abs (z' (.next k)))) (Std.le_refl (abs (z' (.feature k)))))
  refine le_trans (abs_sum_le fun j _ => abs_mul_le (abs_steps_reward_le ok l j)
    (abs_add_le (abs_add_le (keys j) (weights j)) (queries j))) ?_
  have slack := le_mul_of_one_le (a := task.m * task.B ^ 2 * task.γ ^ l * l)
    (mul_nonneg (mul_nonneg (mul_nonneg OrderedRing.natCast_nonneg (pow_nonneg B_nonneg 2))
      (pow_nonneg ok.γ_nonneg l)) OrderedRing.natCast_nonneg) task.one_le_B
  rw [sum_const, length_fin]
  clear keys weights queries small hz' tame
  generalize task.γ ^ l = power, (l : α) = n, (task.m : α) = m at *
  grind

theorem driven : task.Driven
    (fun l s => task.contextTangent H l s .reward) (fun l s => task.queryTangent H l s .reward)
    (fun l s => (H l).P.act (task.contextColumn l s) .reward)
    (fun l s => task.leak H l (task.contextTangent H l) (task.contextColumn l s)
      (task.contextTangent H l s))
    (fun l s => task.leak H l (task.contextTangent H l) (task.queryColumn l s)
      (task.queryTangent H l s))
    (fun l => task.m * task.B ^ 3 * (task.γ ^ l * (task.κ + 6 * (l : α)))) where
  dy_zero := rfl
  h_zero := rfl
  dy_succ l s := by
    simp only [contextTangent, nextTangent, orth.attend_context, stack, step_add]; grobner
  h_succ l := by
    funext s; simp only [queryTangent, nextTangent, orth.attend_query, stack]; grobner
  g_le l s := le_trans (abs_le_sum_abs _ (Index.mem_all Row.reward))
    ((small l).1.act_le (abs_contextColumn_le ok orth l s))
  E_le l s := (tame_context ok orth l s).abs_leak_le ok orth small
    (spread_tangents_le ok orth small l s).1
  Eq_le l s := (tame_query ok orth l s).abs_leak_le ok orth small
    (spread_tangents_le ok orth small l s).2

theorem abs_derivative_le (L : Nat) (s) :
    abs (derivative θTD.layer H L task.model (task.φ s))
      ≤ 38 * task.m * task.B ^ 3 * task.κ ^ 3 := by
  have one_le_m : 1 ≤ (task.m : α) := by
    simpa [Semiring.natCast_one] using OrderedRing.natCast_le_natCast_of_le (R := α) 1 task.m s.pos
  have scale : 0 ≤ (task.m : α) * task.B ^ 3 :=
    mul_nonneg OrderedRing.natCast_nonneg (pow_nonneg B_nonneg 3)
  rw [orth.derivative_eq, abs_neg]
  refine le_trans ((driven ok orth small).abs_h_le ok L
    (by rw [← mul_sum]; exact mul_le_mul_of_nonneg_left (ok.series_le L) scale) s) ?_
  have base := mul_nonneg task.B_nonneg (pow_nonneg ok.κ_nonneg 2)
  have grow {a b c : α} (h : 0 ≤ a ∧ a ≤ b) (hc : 1 ≤ c) : 0 ≤ a ∧ a ≤ b * c :=
    ⟨h.1, le_trans h.2 (le_mul_of_one_le (le_trans h.1 h.2) hc)⟩
  have slack :=
    grow (grow (grow (grow ⟨base, Std.le_refl _⟩ task.one_le_B) task.one_le_B) ok.one_le_κ)
    one_le_m
  clear grow small scale
  generalize (task.m : α) = m at *
  grind

end Task
end Ictd
