import Ictd.Lemmas.States

/-! # The shape that the expected update keeps when the states are relabelled -/

namespace Ictd

variable {α : Type} [OrderedField α] {d : Nat}

/-- On tasks closed under permutations of the features, at any depth: if each `d × d` block of `P` and
`Q` is `xI + x′·11ᵀ`, and their last rows and columns are constant beside each block, then so it is
in `Δ`. -/
theorem states_invariant_set {θ : Params α d} {tasks : Mixture α d}
    (shape : ∀ l, (θ.layer l).StatesShape) (closed : tasks.Exchangeable) (L : Nat) (loss : Loss)
    (how : Sampling) (l : Nat) : (updateLayer θ L loss how tasks l).StatesShape :=
  updateLayer_statesShape shape closed ..

/-- Mixing any tasks with all the permutations of their features gives such a mixture. -/
theorem exchangeable_of_permuted (tasks : Mixture α d) : tasks.permuted.Exchangeable :=
  tasks.permuted_exchange

end Ictd
