import Ictd.Lemmas.Blocks
import Ictd.Spec.States

/-! # The matrices that all permutations fix are those whose blocks are `xI + x′·11ᵀ` -/

namespace Ictd
open Lean.Grind Relabelling

variable {α : Type} [OrderedField α] {d : Nat}

/-- Where exchanging `a` and `b` takes `i`. -/
abbrev exchanged (a b i : Fin d) : Fin d := (exchange a b i).1

theorem exchanged_twice (a b i : Fin d) : exchanged a b (exchanged a b i) = i :=
  congrArg Prod.fst (exchange_involutive a b i)

theorem exchange_both (a b : Fin d) (A : Matrix α (Row d) (Row d)) (i k) :
    (exchange a b).both A i k = A ((exchange a b).row i) ((exchange a b).row k) := by
  cases i <;> cases k <;> simp [both, sign, exchange]

theorem exchange_row {rows : Fin d → Row d} (group : rows ∈ Row.groups d) (a b i) :
    (exchange a b).row (rows i) = rows (exchanged a b i) := by
  simp only [Row.groups, List.mem_cons, List.not_mem_nil, or_false] at group
  rcases group with rfl | rfl <;> rfl

theorem constant_of_exchanged {f : Fin d → α} (fixed : ∀ a b i, f (exchanged a b i) = f i) :
    ∃ x, ∀ i, f i = x := by
  obtain _ | d := d
  · exact ⟨0, (·.elim0)⟩
  exact ⟨f 0, fun i => by simpa [exchanged, exchange] using (fixed i 0 i).symm⟩

theorem twoValued_of_exchanged {f : Fin d → Fin d → α}
    (fixed : ∀ a b i k, f (exchanged a b i) (exchanged a b k) = f i k) :
    ∃ x x', ∀ i k, f i k = (if i = k then x else 0) + x' := by
  obtain ⟨on, diagonal⟩ := constant_of_exchanged (f := fun i => f i i) fun a b i => fixed a b i i
  suffices ∃ off, ∀ i k, i ≠ k → f i k = off by
    obtain ⟨off, others⟩ := this
    refine ⟨on - off, off, fun i k => ?_⟩
    split
    · subst k; rw [diagonal]; grobner
    · rw [others i k ‹_›]; grobner
  by_cases pair : ∃ a b : Fin d, a ≠ b
  · obtain ⟨a, b, apart⟩ := pair
    refine ⟨f a b, fun i k differ => ?_⟩
    -- One exchange takes `i` to `a`, and a second one takes the image of `k` to `b`.
    rw [← fixed i a i k, ← fixed (exchanged i a k) b]
    clear fixed diagonal
    congr 1 <;> grind [exchange]
  · exact ⟨0, fun i k differ => absurd ⟨i, k, differ⟩ pair⟩

theorem Matrix.statesShape_of_fixed {A : Matrix α (Row d) (Row d)}
    (fixed : ∀ a b, (exchange a b).both A = A) : A.StatesShape := by
  have entry (a b i k) : A ((exchange a b).row i) ((exchange a b).row k) = A i k := by
    rw [← exchange_both, fixed]
  refine ⟨fun _ rows _ columns => twoValued_of_exchanged fun a b i k => ?_,
    fun _ columns => constant_of_exchanged fun a b k => ?_,
    fun _ rows => constant_of_exchanged fun a b i => ?_⟩
  · rw [← exchange_row rows, ← exchange_row columns, entry]
  · rw [← exchange_row columns]; exact entry a b .reward _
  · rw [← exchange_row rows]; exact entry a b _ .reward

theorem Matrix.StatesShape.fixed {A : Matrix α (Row d) (Row d)} (shape : A.StatesShape) (a b : Fin d) :
    (exchange a b).both A = A := by
  have split (i : Row d) : i = .reward ∨ ∃ rows ∈ Row.groups d, ∃ n, i = rows n := by
    cases i <;> simp [Row.groups]
  ext i k
  rw [exchange_both]
  obtain rfl | ⟨_, rows, i, rfl⟩ := split i <;> obtain rfl | ⟨_, columns, k, rfl⟩ := split k
  · rfl
  · obtain ⟨x, constant⟩ := shape.lastRow _ columns
    rw [exchange_row columns]; exact (constant _).trans (constant _).symm
  · obtain ⟨x, constant⟩ := shape.lastColumn _ rows
    rw [exchange_row rows]; exact (constant _).trans (constant _).symm
  · obtain ⟨x, x', block⟩ := shape.blocks _ rows _ columns
    have same : exchanged a b i = exchanged a b k ↔ i = k :=
      ⟨fun h => by simpa only [exchanged_twice] using congrArg (exchanged a b) h, congrArg _⟩
    simp only [exchange_row rows, exchange_row columns, block, same]

theorem updateLayer_statesShape {θ : Params α d} {tasks : Mixture α d}
    (shape : ∀ l, (θ.layer l).StatesShape) (closed : tasks.Exchangeable) (L loss how l) :
    (updateLayer θ L loss how tasks l).StatesShape := by
  have fixed a b := updateLayer_fixed (exchange_involutive a b) (θ := θ)
    (fun l => by rw [layer, (shape l).P.fixed, (shape l).Q.fixed]) (closed a b) L loss how l
  exact ⟨Matrix.statesShape_of_fixed (congrArg Layer.P <| fixed · ·),
    Matrix.statesShape_of_fixed (congrArg Layer.Q <| fixed · ·)⟩

theorem Mixture.permuted_exchange (tasks : Mixture α d) (a b : Fin d) :
    (tasks.permuted.relabel (exchange a b)).Perm tasks.permuted := by
  let after (π : Fin d → Fin d) (i : Fin d) := π (exchanged a b i)
  have undo (π) : after (after π) = π := funext fun i => congrArg π (exchanged_twice ..)
  have mem (π) : π ∈ permutations d ↔ ∀ i k, π i = π k → i = k := by
    rw [permutations, List.mem_filter, decide_eq_true_iff]
    exact and_iff_right (mem_tuples Index.mem_all π)
  have closed (π) (h : π ∈ permutations d) : after π ∈ permutations d :=
    (mem _).2 fun i k same => by
      simpa only [exchanged_twice] using congrArg (exchanged a b) ((mem π).1 h _ _ same)
  have nodup : (permutations d).Nodup := List.Pairwise.filter _ (nodup_tuples Index.nodup_all d)
  have perm : ((permutations d).map after).Perm (permutations d) := by
    have distinct : ((permutations d).map after).Nodup :=
      List.pairwise_map.2 (nodup.imp fun ne same => ne (by simpa only [undo] using congrArg after same))
    refine (List.perm_ext_iff_of_nodup distinct nodup).2
      fun π => ⟨fun h => ?_, fun h => List.mem_map.2 ⟨_, closed π h, undo π⟩⟩
    obtain ⟨π, listed, rfl⟩ := List.mem_map.1 h
    exact closed π listed
  have compose (π : Fin d → Fin d) (φ : Fin d → α) :
      (exchange a b).apply (Relabelling.apply (fun i => (π i, false)) φ)
        = Relabelling.apply (fun i => (after π i, false)) φ := by
    funext i
    simp [Relabelling.apply, after, exchanged, exchange]
  refine .trans (.of_eq ?_) (perm.flatMap_right fun π => tasks.relabel fun i => (π i, false))
  unfold permuted relabel
  simp only [List.map_flatMap, List.flatMap_map, List.map_map, Function.comp_def, Task.relabel, compose]

end Ictd
