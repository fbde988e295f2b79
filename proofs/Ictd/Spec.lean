/-!
# The specification

Every definition that a statement in `Theorems.lean` depends on. The file is executable:
`Cases.lean` runs it over the rationals to make the cases that the Rust is tested against.
-/

namespace Ictd
open Lean.Grind Std

attribute [scoped instance] Semiring.natCast

/-! ## Numbers, sums and matrices -/

/-- A linearly ordered field, such as the rationals or the reals. -/
class OrderedField (α : Type) extends Field α, LE α, LT α where
  [linear : IsLinearOrder α]
  [strict : LawfulOrderLT α]
  [ordered : OrderedRing α]
  [decLE : DecidableLE α]

attribute [instance_reducible, instance] OrderedField.decLE
attribute [instance] OrderedField.linear OrderedField.strict OrderedField.ordered

instance : OrderedField Rat where

/-- The natural numbers have no upper bound in `α`. -/
structure Archimedean (α : Type) [OrderedField α] : Prop where
  unbounded : ∀ x : α, ∃ n : Nat, x ≤ n

/-- A finite index type, with a list that holds each of its members once. -/
class Index (ι : Type) where
  [decEq : DecidableEq ι]
  all : List ι
  mem_all : ∀ i, i ∈ all
  nodup_all : all.Nodup

attribute [instance_reducible, instance low] Index.decEq

variable {α ι ρ ν : Type} {d : Nat}

instance {n : Nat} : Index (Fin n) where
  all := List.finRange n
  mem_all := List.mem_finRange
  nodup_all := List.nodup_finRange n

instance [Index ι] : Index (Option ι) where
  all := Index.all.map some ++ [none]
  mem_all i := by cases i <;> simp [Index.mem_all]
  nodup_all := by simpa [List.Nodup, List.pairwise_append, List.pairwise_map] using Index.nodup_all

instance [Index ι] [Index ρ] : Index (ι × ρ) where
  all := Index.all.flatMap fun i => Index.all.map fun j => (i, j)
  mem_all := by simp [Index.mem_all]
  nodup_all := List.pairwise_flatMap.2
    ⟨fun _ _ => List.pairwise_map.2 (Index.nodup_all.imp (by simp)),
      Index.nodup_all.imp (by simp +contextual)⟩

/-- The sum of `f` over a list. Written `∑ i ∈ list, f i`, or `∑ i, f i` for a whole index type. -/
def sum [Add α] [OfNat α 0] (list : List ι) (f : ι → α) : α := list.foldr (f · + ·) 0

@[inherit_doc sum] scoped notation "∑ " i:max " ∈ " list ", " f:67 => sum list fun i => f
@[inherit_doc sum] scoped notation "∑ " i:max ", " f:67 => sum Index.all fun i => f

/-- The larger of two numbers. -/
def larger [OrderedField α] (a b : α) : α := if a ≤ b then b else a

/-- The absolute value. -/
def abs [OrderedField α] (a : α) : α := larger a (-a)

/-- A matrix with rows `ι` and columns `ρ`. -/
structure Matrix (α ι ρ : Type) where
  entry : ι → ρ → α

instance : CoeFun (Matrix α ι ρ) fun _ => ι → ρ → α := ⟨Matrix.entry⟩

section
variable [Index ι] [Index ρ] [Index ν]

/-- The matrix with entries `f i j`. The table only saves computing them twice. -/
@[noinline] def Matrix.of (f : ι → ρ → α) : Matrix α ι ρ :=
  let table := Index.all.map fun i => (i, Index.all.map fun j => (j, f i j))
  ⟨fun i j => ((table.lookup i).bind (·.lookup j)).getD (f i j)⟩

/-- The matrix sum. -/
@[noinline] def Matrix.add [Add α] (A B : Matrix α ι ρ) : Matrix α ι ρ :=
  .of fun i j => A i j + B i j

/-- The matrix product. -/
@[noinline] def Matrix.mul [Add α] [Mul α] [OfNat α 0] (A : Matrix α ι ρ) (B : Matrix α ρ ν) :
    Matrix α ι ν :=
  .of fun i k => ∑ j, A i j * B j k

instance [Add α] : Add (Matrix α ι ρ) := ⟨Matrix.add⟩
instance [Add α] [Mul α] [OfNat α 0] : HMul (Matrix α ι ρ) (Matrix α ρ ν) (Matrix α ι ν) :=
  ⟨Matrix.mul⟩
instance [Mul α] : SMul α (Matrix α ι ρ) := ⟨fun c A => ⟨fun i j => c * A i j⟩⟩

/-- The transpose, written `Aᵀ`. -/
def Matrix.transpose (A : Matrix α ι ρ) : Matrix α ρ ι := ⟨fun j i => A i j⟩

@[inherit_doc] scoped postfix:max "ᵀ" => Matrix.transpose

/-- The identity matrix. -/
def Matrix.identity [OfNat α 0] [OfNat α 1] : Matrix α ι ι := ⟨fun i j => if i = j then 1 else 0⟩

end

/-! ## The transformer -/

/-- The `2d + 1` rows of a prompt, whose columns are `(φ; γφ′; r)`. -/
inductive Row (d : Nat) | feature (i : Fin d) | next (i : Fin d) | reward
  deriving DecidableEq

instance : Index (Row d) where
  all := Index.all.map .feature ++ (Index.all.map .next ++ [.reward])
  mem_all i := by cases i <;> simp [Index.mem_all]
  nodup_all := by
    simpa [List.Nodup, List.pairwise_append, List.pairwise_map, or_imp, _root_.forall_and] using
      Index.nodup_all (ι := Fin d)

/-- The column `(a; b; y)`. -/
def stack (a b : Fin d → α) (y : α) : Row d → α
  | .feature i => a i
  | .next i => b i
  | .reward => y

/-- Weighted columns, one for each member of `ι`. -/
structure Context (α : Type) (d : Nat) (ι : Type) where
  column : ι → Row d → α
  weight : ι → α

/-- The weights of one attention layer. -/
structure Layer (α : Type) (d : Nat) where
  P : Matrix α (Row d) (Row d)
  Q : Matrix α (Row d) (Row d)

section
variable [Add α] [Mul α] [Neg α] [OfNat α 0] [Index ι]

/-- `Z₀`: the context, then the query column `(φ; 0; 0)`, whose index is `none`. -/
def Context.prompt (ctx : Context α d ι) (φ : Fin d → α) : Matrix α (Row d) (Option ι) :=
  .of fun i => fun | some j => ctx.column j i | none => stack φ (fun _ => 0) 0 i

/-- `M`: the diagonal matrix of the weights, with 0 for the query. -/
def Context.mask (ctx : Context α d ι) : Matrix α (Option ι) (Option ι) :=
  ⟨fun j k => if j = k then j.elim 0 ctx.weight else 0⟩

/-- One layer of linear attention. -/
def Layer.apply (w : Layer α d) (M : Matrix α (Option ι) (Option ι))
    (Z : Matrix α (Row d) (Option ι)) : Matrix α (Row d) (Option ι) :=
  Z + w.P * Z * M * (Zᵀ * w.Q * Z)

/-- `Z_l`: the prompt after `l` layers, where layer `k` has the weights `θ k`. -/
def forward (θ : Nat → Layer α d) (ctx : Context α d ι) (φ : Fin d → α) :
    Nat → Matrix α (Row d) (Option ι)
  | 0 => ctx.prompt φ
  | l + 1 => (θ l).apply ctx.mask (forward θ ctx φ l)

/-- `TF`: minus the bottom-right entry after `L` layers, for the query features `φ`. -/
def tf (θ : Nat → Layer α d) (L : Nat) (ctx : Context α d ι) (φ : Fin d → α) : α :=
  -forward θ ctx φ L .reward none

end

/-! ## The gradient -/

/-- The dual number `re + eps·ε`, where `ε² = 0`. -/
structure Dual (α : Type) where
  re : α
  eps : α

instance [OfNat α 0] : OfNat (Dual α) 0 := ⟨⟨0, 0⟩⟩
instance [Neg α] : Neg (Dual α) := ⟨fun x => ⟨-x.re, -x.eps⟩⟩
instance [Add α] : Add (Dual α) := ⟨fun x y => ⟨x.re + y.re, x.eps + y.eps⟩⟩
instance [Add α] [Mul α] : Mul (Dual α) :=
  ⟨fun x y => ⟨x.re * y.re, x.eps * y.re + x.re * y.eps⟩⟩

variable [OrderedField α] [Index ι]

/-- The layer `w + t·h`. -/
def Layer.shift (w : Layer α d) (t : α) (h : Layer α d) : Layer α d :=
  ⟨w.P + t • h.P, w.Q + t • h.Q⟩

/-- The layer `w + ε·h`. -/
def Layer.dual (w h : Layer α d) : Layer (Dual α) d :=
  ⟨⟨fun i j => ⟨w.P i j, h.P i j⟩⟩, ⟨fun i j => ⟨w.Q i j, h.Q i j⟩⟩⟩

/-- The same context, as dual numbers that do not vary. -/
def Context.dual (ctx : Context α d ι) : Context (Dual α) d ι :=
  ⟨fun j i => ⟨ctx.column j i, 0⟩, fun j => ⟨ctx.weight j, 0⟩⟩

/-- The derivative of `TF` at `θ` in the direction `H`: the same `tf`, run on dual numbers. -/
def derivative (θ H : Nat → Layer α d) (L : Nat) (ctx : Context α d ι) (φ : Fin d → α) : α :=
  (tf (fun l => (θ l).dual (H l)) L ctx.dual fun i => ⟨φ i, 0⟩).eps

/-- `f` has the derivative `slope` at 0: its tangent line there is off by `O(t²)`. -/
def HasSlope (f : α → α) (slope : α) : Prop :=
  ∃ c, ∀ t, abs t ≤ 1 → abs (f t - f 0 - t * slope) ≤ c * (t * t)

/-! ## Parameters -/

/-- One layer used at every depth, or a layer for each depth. -/
inductive Params (α : Type) (d : Nat)
  | looped (w : Layer α d)
  | perLayer (w : Nat → Layer α d)

/-- The weights at each depth. -/
def Params.layer : Params α d → Nat → Layer α d
  | .looped w, _ => w
  | .perLayer w, l => w l

/-- `(cP, Q/c)`. -/
def Layer.rescale (c : α) (w : Layer α d) : Layer α d := ⟨c • w.P, c⁻¹ • w.Q⟩

/-- `(cP, Q/c)` in every layer. -/
def Params.rescale (c : α) : Params α d → Params α d
  | .looped w => .looped (w.rescale c)
  | .perLayer w => .perLayer fun l => (w l).rescale c

/-- The layer with `P = Q = 0`. -/
def Layer.zero : Layer α d := ⟨⟨fun _ _ => 0⟩, ⟨fun _ _ => 0⟩⟩

/-- The layers with a single 1: first each entry of `P` in row order, then each entry of `Q`. -/
def Layer.units : List (Layer α d) :=
  let units : List (Matrix α (Row d) (Row d)) :=
    Index.all.map fun (e : Row d × Row d) => ⟨fun i j => if i = e.1 ∧ j = e.2 then 1 else 0⟩
  units.map ({ Layer.zero with P := · }) ++ units.map ({ Layer.zero with Q := · })

/-- One direction for each free entry. A looped entry moves in every layer at once. -/
def Params.directions (L : Nat) : Params α d → List (Nat → Layer α d)
  | .looped _ => Layer.units.map fun e _ => e
  | .perLayer _ =>
    (List.range L).flatMap fun l => Layer.units.map fun e k => if k = l then e else .zero

/-- `θ^TD(C)`: `P` has a 1 at the bottom right, and the first `d` rows of `Q` are `[−Cᵀ, Cᵀ, 0]`. -/
def Layer.td (C : Matrix α (Fin d) (Fin d)) : Layer α d where
  P := ⟨fun | .reward, .reward => 1 | _, _ => 0⟩
  Q := ⟨fun | .feature i, .feature k => -C k i | .feature i, .next k => C k i | _, _ => 0⟩

/-- Plain `θ^TD`: looped, with `C = I`. -/
def θTD : Params α d := .looped (.td .identity)

/-! ## Tasks -/

/-- A Markov reward process with `m` states, `d` features and the query distribution `μ`. -/
structure Task (α : Type) (d : Nat) where
  m : Nat
  γ : α
  T : Fin m → Fin m → α
  r : Fin m → α
  φ : Fin m → Fin d → α
  μ : Fin m → α

/-- The solution of `v = r + Γv`, found by eliminating one state at a time. -/
def solve : {m : Nat} → (Γ : Fin m → Fin m → α) → (r : Fin m → α) → Fin m → α
  | 0, _, r => r
  | _ + 1, Γ, r =>
    let stay := (1 - Γ 0 0)⁻¹
    let v := solve (fun i j => Γ i.succ j.succ + Γ i.succ 0 * stay * Γ 0 j.succ)
      (fun i => r i.succ + Γ i.succ 0 * stay * r 0)
    Fin.cases (stay * (r 0 + ∑ j, Γ 0 j.succ * v j)) v

namespace Task
variable (task : Task α d)

/-- `γT f`. -/
def step (f : Fin task.m → α) (s : Fin task.m) : α := task.γ * ∑ s', task.T s s' * f s'

/-- `(γT)^k f`. -/
def steps (k : Nat) (f : Fin task.m → α) : Fin task.m → α := k.repeat task.step f

/-- The value function `v = (I − γT)⁻¹ r`. -/
def value : Fin task.m → α := solve (fun s s' => task.γ * task.T s s') task.r

/-- The column of one transition from `s` to `s'`. -/
def transition (s s' : Fin task.m) : Row d → α :=
  stack (task.φ s) (fun i => task.γ * task.φ s' i) (task.r s)

/-- The `model` context: a column for each state, with the expected next features. -/
def model : Context α d (Fin task.m) :=
  ⟨fun s => stack (task.φ s) (fun i => task.step (task.φ · i) s) (task.r s), fun _ => 1⟩

/-- The `trajectory:inf` context: a column for each pair of states, weighted by its probability. -/
def pairs : Context α d (Fin task.m × Fin task.m) :=
  ⟨fun p => task.transition p.1 p.2, fun p => task.μ p.1 * task.T p.1 p.2⟩

/-- The `trajectory:N` context of one path. -/
def sampled (N : Nat) (path : Nat → Fin task.m) : Context α d (Fin N) :=
  ⟨fun j => task.transition (path j) (path (j + 1)), fun _ => (N : α)⁻¹⟩

/-- The expectation of `f` over the paths of `N` transitions that start at `s`. -/
def overPaths : (N : Nat) → (s : Fin task.m) → (f : (Nat → Fin task.m) → α) → α
  | 0, s, f => f fun _ => s
  | N + 1, s, f =>
    ∑ s', task.T s s' * overPaths N s' fun rest => f fun | 0 => s | k + 1 => rest k

end Task

/-- Tasks with their weights. -/
abbrev Mixture (α : Type) (d : Nat) := List (α × Task α d)

/-- The weighted mean of `f` over the tasks. -/
def Mixture.mean (tasks : Mixture α d) (f : Task α d → α) : α :=
  (∑ t ∈ tasks, t.1 * f t.2) / ∑ t ∈ tasks, t.1

/-! ## Expected updates -/

/-- How a task's context is made: `model`, `trajectory:inf` or `trajectory:N`. -/
inductive Sampling | model | infinite | trajectory (N : Nat)

/-- The expectation of `f` over a task's context. -/
def Sampling.expect (task : Task α d) (f : {ι : Type} → [Index ι] → Context α d ι → α) :
    Sampling → α
  | .model => f task.model
  | .infinite => f task.pairs
  | .trajectory N => ∑ s, task.μ s * task.overPaths N s fun path => f (task.sampled N path)

/-- The pretraining loss: temporal difference or Monte Carlo. -/
inductive Loss | td | mc

/-- The error of the predictions `V` at the state `s`, averaged over the next state. -/
def Task.error (task : Task α d) (V : Fin task.m → α) (s : Fin task.m) : Loss → α
  | .td => task.r s + task.step V s - V s
  | .mc => task.value s - V s

/-- `E[error(S) · ∇TF(S)]` along `H`, for one task and one context. -/
def Task.update (task : Task α d) (θ H : Nat → Layer α d) (L : Nat) (loss : Loss)
    (ctx : Context α d ι) : α :=
  ∑ s, task.μ s * task.error (fun s => tf θ L ctx (task.φ s)) s loss
    * derivative θ H L ctx (task.φ s)

/-- `Δ(θ)`: the expected update, as the list of its entries. -/
def update (θ : Params α d) (L : Nat) (loss : Loss) (how : Sampling) (tasks : Mixture α d) :
    List α :=
  (θ.directions L).map fun H =>
    tasks.mean fun task => how.expect task (task.update θ.layer H L loss)

/-- The ℓ¹ norm. -/
def norm (entries : List α) : α := ∑ x ∈ entries, abs x

/-- `J(θ)`: the norm of the expected update, taken after averaging. -/
def neu (θ : Params α d) (L : Nat) (loss : Loss) (how : Sampling) (tasks : Mixture α d) : α :=
  norm (update θ L loss how tasks)

/-- The mean squared value error. -/
def msve (θ : Params α d) (L : Nat) (how : Sampling) (tasks : Mixture α d) : α :=
  tasks.mean fun task => how.expect task fun ctx =>
    ∑ s, task.μ s * (task.value s - tf θ.layer L ctx (task.φ s)) ^ 2

/-! ## The algorithms that the transformer is compared with -/

/-- The weights after `l` steps of batch TD(0) from 0, where step `k` is preconditioned by `C k`. -/
def tdWeights (C : Nat → Matrix α (Fin d) (Fin d)) (ctx : Context α d ι) : Nat → Fin d → α
  | 0, _ => 0
  | l + 1, k =>
    let w := tdWeights C ctx l
    let δ j := ctx.column j .reward
      + ∑ i, (ctx.column j (.next i) - ctx.column j (.feature i)) * w i
    w k + ∑ i, C l k i * ∑ j, ctx.weight j * δ j * ctx.column j (.feature i)

/-- `A = I + P G Q`. -/
def Layer.transfer (w : Layer α d) (G : Matrix α (Row d) (Row d)) : Matrix α (Row d) (Row d) :=
  .identity + w.P * G * w.Q

/-- The Gram recursion: `G₀ = Σ weight · x xᵀ` and `G_{l+1} = A_l G_l A_lᵀ`. -/
def gram (θ : Nat → Layer α d) (ctx : Context α d ι) : Nat → Matrix α (Row d) (Row d)
  | 0 => .of fun i k => ∑ j, ctx.weight j * ctx.column j i * ctx.column j k
  | l + 1 => let G := gram θ ctx l; let A := (θ l).transfer G; A * G * Aᵀ

/-- `u₀`, given `u_L = u` and `u_l = A_lᵀ u_{l+1}`. -/
def pullBack (θ : Nat → Layer α d) (ctx : Context α d ι) : (L : Nat) → (u : Row d → α) → Row d → α
  | 0, u => u
  | l + 1, u => pullBack θ ctx l fun k => ∑ i, (θ l).transfer (gram θ ctx l) i k * u i

/-! ## Assumptions and the bound -/

/-- `T` and `μ` hold probabilities, and `0 ≤ γ < 1`. -/
structure Task.Discounted (task : Task α d) : Prop where
  γ_nonneg : 0 ≤ task.γ
  γ_lt_one : task.γ < 1
  T_nonneg : ∀ s s', 0 ≤ task.T s s'
  T_sum : ∀ s, ∑ s', task.T s s' = 1
  μ_nonneg : ∀ s, 0 ≤ task.μ s
  μ_sum : ∑ s, task.μ s = 1

/-- `Φ` is square and `ΦΦᵀ = I`. One-hot features are the case `Φ = I`. -/
structure Task.Orthogonal (task : Task α d) : Prop where
  square : task.m = d
  orthonormal : ∀ s s', ∑ i, task.φ s i * task.φ s' i = if s = s' then 1 else 0

/-- The standard setting: discounted tasks with orthogonal features, mixed with positive weights. -/
structure Mixture.Standard (tasks : Mixture α d) : Prop where
  weight_pos : ∀ t ∈ tasks, 0 < t.1
  discounted : ∀ t ∈ tasks, t.2.Discounted
  orthogonal : ∀ t ∈ tasks, t.2.Orthogonal

/-- `Φᵀ diag(μ) δ = 0`, where `δ` is the TD error of the predictions `V`. -/
structure Task.AtFixedPoint (task : Task α d) (V : Fin task.m → α) : Prop where
  projected : ∀ i, ∑ s, task.φ s i * (task.μ s * task.error V s .td) = 0

/-- The rows of `T` sum to 1, and `C` is the inverse of `Φᵀ diag(μ) (I − γT) Φ`. -/
structure Task.Preconditioned (task : Task α d) (C : Matrix α (Fin d) (Fin d)) : Prop where
  T_sum : ∀ s, ∑ s', task.T s s' = 1
  inverse : ∀ i k,
    ∑ j, (∑ s, task.φ s i * task.μ s * (task.φ s j - task.step (task.φ · j) s)) * C j k
      = if i = k then 1 else 0

namespace Task
variable (task : Task α d)

/-- `R = max |r|`. -/
def R : α := Index.all.foldr (fun s => larger (abs (task.r s))) 0

/-- `B = max(1, R)`. -/
def B : α := larger 1 task.R

/-- `κ = 1 / (1 − γ)`. -/
def κ : α := (1 - task.γ)⁻¹

/-- The constant of the rate. -/
def K : α := 76 * (2 * (task.m : α) + 1) ^ 2 * task.m * task.B ^ 3 * task.κ ^ 3 * task.R

/-- `K·γ^L` for the TD loss and `κK·γ^L` for the MC loss. -/
def bound (L : Nat) : Loss → α
  | .td => task.K * task.γ ^ L
  | .mc => task.κ * task.K * task.γ ^ L

end Task
end Ictd
