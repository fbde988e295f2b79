import Lean.Meta.Basic
import Lean.Meta.InferType
import Lean.Util.Recognizers
import Ictd.Export.Rules

/-!
# Proved rewriting steps

Nothing here is trusted: it only assembles proofs from `Rules.lean`, for the kernel to check. Sums are
entered without opening their binders, so the expressions have loose de Bruijn indices.
-/

namespace Ictd.Sums
open Lean

/-- The field of a goal, and the hypotheses that the rules can use, each with its proof. -/
structure Setting where
  field : Expr
  ordered : Expr
  /-- Weights `w`, with `∑ j, w j = 1`. -/
  weights : List (Expr × Expr) := []
  /-- Functions `f`, with `f 0 = n`. -/
  atZero : List (Expr × Nat × Expr) := []
  /-- Functions `f`, with `∀ a, f (-a) = -f a`. -/
  odd : List (Expr × Expr) := []

/-- A proof of `before = after`. -/
structure Step where
  before : Expr
  after : Expr
  proof : Expr

/-- The state holds the normal forms that have been found so far. -/
abbrev Rewriter := ReaderT Setting <| StateRefT (Std.HashMap Expr Step) MetaM

/-- A function from an expression to a step that starts at it. -/
abbrev Rewrite := Expr → Rewriter Step

/-- A definition or a theorem of `Rules.lean`, applied to the field and then to `args`. -/
def rule (name : Name) (args : Array Expr) : Rewriter Expr := do
  return mkAppN (mkApp2 (mkConst name) (← read).field (← read).ordered) args

/-- The step from `before` to `after` that a theorem of `Rules.lean` proves. -/
def byRule (before after : Expr) (name : Name) (args : Array Expr) : Rewriter Step :=
  return ⟨before, after, ← rule name args⟩

def unchanged : Rewrite := fun e => byRule e e ``same #[e]

def Step.andThen (first : Step) (next : Rewrite) : Rewriter Step := do
  let second ← next first.after
  if first.before == first.after then return second
  if second.before == second.after then return first
  byRule first.before second.after ``chain #[first.before, first.after, second.after, first.proof, second.proof]

/-- Applies the rewrites in turn. -/
def inTurn (rewrites : List Rewrite) : Rewrite := fun e => do
  rewrites.foldlM Step.andThen (← unchanged e)

/-! ## Building and reading expressions -/

/-- The proof of a condition that the kernel computes. -/
def computed : Expr := mkApp2 (mkConst ``Eq.refl [1]) (mkConst ``Bool) (mkConst ``Bool.true)

def mkFraction (q : Rat) : Expr :=
  mkApp3 (mkConst ``fraction) (mkRawNatLit q.num.toNat) (mkRawNatLit (-q.num).toNat) (mkRawNatLit q.den)

def mkConstant (q : Rat) : Rewriter Expr := rule ``const #[mkFraction q]

def mkTerm (q : Rat) (monomial : Expr) : Rewriter Expr := do rule ``times #[← mkConstant q, monomial]

def mkListOf (type : Expr) (items : List Expr) : Expr :=
  items.foldr (mkApp3 (mkConst ``List.cons [0]) type) (mkApp (mkConst ``List.nil [0]) type)

def mkList (items : List Expr) : Rewriter Expr := return mkListOf (← read).field items

def mkCons (head tail : Expr) : Rewriter Expr :=
  return mkApp3 (mkConst ``List.cons [0]) (← read).field head tail

def mkProd (factors : List Expr) : Rewriter Expr := do rule ``prod #[← mkList factors]

def mkTotal (terms : List Expr) : Rewriter Expr := do rule ``total #[← mkList terms]

/-- `fun i : Fin size => body`. -/
def bind (size body : Expr) : Expr := .lam `i (mkApp (mkConst ``Fin) size) body .default

def mkOver (size body : Expr) : Rewriter Expr := rule ``over #[size, bind size body]

/-- The items of a `prod` or a `total`. -/
def items (e : Expr) : List Expr := (e.appArg!.listLit?.map (·.2)).getD []

/-- The fraction of a `const`. -/
def constant? (e : Expr) : Option Rat := do
  guard (e.isAppOf ``const)
  let part (i : Nat) := (e.appArg!.getArg! i).rawNatLit?
  return fraction (← part 0) (← part 1) (← part 2)

/-- The fraction of a term. Its monomial is its last argument. -/
def coefficient (term : Expr) : Rat := (constant? term.appFn!.appArg!).getD 1

/-- The sizes of a monomial's sums from the outermost, and the product under them. -/
def split : Expr → List Expr × Expr
  | .app (.app _ size) (.lam _ _ body _) => let (sizes, product) := split body; (size :: sizes, product)
  | product => ([], product)

/-! ## Rewriting under sums, and reordering them -/

/-- Rewrites what stands under the first `depth` sums. -/
def under (rewrite : Rewrite) : (depth : Nat) → Rewrite
  | depth + 1, e@(.app (.app _ size) f) => do
    let step ← under rewrite depth f.bindingBody!
    if step.before == step.after then return ← unchanged e
    byRule e (← mkOver size step.after) ``in_over #[size, f, bind size step.after, bind size step.proof]
  | _, e => rewrite e

/-- Rewrites the product of a monomial. -/
def inProduct (rewrite : Rewrite) : Rewrite := fun e => under rewrite (split e).1.length e

/-- Makes the sum at this position the outermost. -/
def raise : (position : Nat) → Rewrite
  | 0 => unchanged
  | position + 1 => inTurn [under (raise position) 1, swap]
where swap : Rewrite
  | e@(.app (.app _ n) (.lam _ _ (.app (.app _ m) (.lam _ _ body _)) _)) => do
    let swapped := (body.liftLooseBVars 2 2).instantiate #[.bvar 1, .bvar 0]
    byRule e (← mkOver m (← mkOver n swapped)) ``over_swap #[n, m, bind n (bind m body)]
  | e => unchanged e

/-- Puts the sums with these positions first, in this order. -/
def arrange (order : List Nat) : Rewrite := go order []
where go : List Nat → List Nat → Rewrite
  | [], _ => unchanged
  | first :: rest, placed =>
    inTurn [raise (first - placed.countP (· < first)), under (go rest (first :: placed)) 1]

/-- Sorts the factors of a product. -/
def sortFactors (precedes : Expr → Expr → Bool) : Rewrite := fun e => sort (items e)
where
  sort : List Expr → Rewriter Step
    | [] => do unchanged (← mkProd [])
    | a :: rest => do
      let tail ← sort rest
      let sorted := items tail.after
      let step ← byRule (← mkProd (a :: rest)) (← mkProd (a :: sorted)) ``prod_tail
        #[a, tail.before.appArg!, tail.after.appArg!, tail.proof]
      step.andThen fun _ => insert a sorted
  insert (a : Expr) : List Expr → Rewriter Step
    | [] => do unchanged (← mkProd [a])
    | b :: rest => do
      let before ← mkProd (a :: b :: rest)
      unless precedes b a do return ← unchanged before
      let tail ← insert a rest
      byRule before (← mkProd (b :: items tail.after)) ``prod_skip
        #[a, b, ← mkList rest, tail.after.appArg!, tail.proof]

end Ictd.Sums
