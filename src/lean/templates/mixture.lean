/-- The tasks, each with its weight. -/
def tasks : Mixture Rat {dimension} := {weighted}

/-- No weight is negative, each `T` and `μ` holds probabilities, and `0 ≤ γ ≤ 1`. -/
theorem tasks_valid : ∀ t ∈ tasks, 0 ≤ t.1 ∧ t.2.Stochastic := by decide +kernel
