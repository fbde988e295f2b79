import Lean.Elab.Tactic.Basic
import Ictd.Export.Order

/-!
# The tactic `sums`

It proves an identity of finite sums and products for all sizes at once, by bringing the difference of
the two sides to a normal form. It leaves a proof that the kernel checks, so it need not be trusted.
-/

namespace Ictd.Sums
open Lean Meta

/-- The bound on each recursion that is not structural. -/
def fuel : Nat := 100000

/-- Writes `e` with `plus`, `times`, `over`, `const`, `delta` and `call` at its head, if it is not yet. -/
def translate? (e : Expr) : Rewriter (Option Step) := do
  let field := (← read).field
  let add (a b : Expr) := rule ``plus #[a, b]
  let step (after : Expr) (name : Name) (args : Array Expr) := some <$> byRule e after name args
  let unfolded (after : Expr) := step after ``same #[e]
  match_expr e with
  | HAdd.hAdd _ _ _ _ a b => unfolded (← add a b)
  | HMul.hMul _ _ _ _ a b => unfolded (← rule ``times #[a, b])
  | HSub.hSub _ _ _ _ a b => step (← add a (← mkTerm (-1) b)) ``of_sub #[a, b]
  | Neg.neg _ _ a => step (← mkTerm (-1) a) ``of_neg #[a]
  | HDiv.hDiv _ _ _ _ a b =>
    step (← rule ``times #[a, ← rule ``call #[← rule ``inverse #[], b]]) ``of_div #[a, b]
  | OfNat.ofNat _ n _ => n.rawNatLit?.bindM fun value => do step (← mkConstant value) ``of_numeral #[n]
  | Nat.cast _ _ n => step (← mkOver n (← mkConstant 1)) ``of_length #[n]
  | HPow.hPow _ _ _ _ a n => n.nat?.bindM fun power => do
    step (power.repeat (mkApp (← rule ``times #[a])) (← mkConstant 1)) ``of_pow #[a, n]
  | larger _ _ a b =>
    let distance ← rule ``call #[← rule ``abs #[], ← add a (← mkTerm (-1) b)]
    step (← mkTerm (1 / 2) (← add a (← add b distance))) ``of_larger #[a, b]
  | sum _ index _ _ _ f => unfolded (← mkOver index.appArg! (mkApp (f.liftLooseBVars 0 1) (.bvar 0)).headBeta)
  | ite _ condition _ _ _ =>
    condition.eq?.bindM fun (index, i, j) => do unfolded (← rule ``delta #[index.appArg!, i, j])
  | _ =>
    let .app f a := e | return none
    if f.hasLooseBVars || e.isAppOf ``call || e.isAppOf ``times || e.isAppOf ``plus then return none
    if (← inferType f).bindingDomain! == field then unfolded (← rule ``call #[f, a]) else return none

/-- Multiplies out, to a `total` of products and sums that have no `+` in them. -/
def expand : Nat → Rewrite
  | 0, _ => throwError "the expression is nested too deeply"
  | fuel + 1, e => do
    if let some step ← translate? e then return ← step.andThen (expand fuel)
    let both (a b : Expr) (name : Name) (join : List Expr → List Expr → List Expr) : Rewriter Step := do
      let (l, m) := (← expand fuel a, ← expand fuel b)
      byRule e (← mkTotal (join (items l.after) (items m.after))) name
        #[a, b, l.after.appArg!, m.after.appArg!, l.proof, m.proof]
    match_expr e with
    | total _ _ _ => unchanged e
    | plus _ _ a b => both a b ``expand_add (· ++ ·)
    | times _ _ a b => both a b ``expand_mul fun l m => l.flatMap fun x => m.map (mkApp2 e.appFn!.appFn! x)
    | over field _ size f =>
      let body ← expand fuel f.bindingBody!
      let terms := (items body.after).map (bind size)
      let type := Expr.forallE `i (mkApp (mkConst ``Fin) size) field .default
      byRule e (← mkTotal (terms.map (mkApp e.appFn!))) ``expand_over
        #[size, f, mkListOf type terms, bind size body.proof]
    | _ => byRule e (← mkTotal [e]) ``expand_leaf #[e]

/-- Brings the sums of a product to its front, which makes it a monomial. -/
def flatten : Rewrite := fun e => do
  (← byRule e (← rule ``pending #[← mkList [e], ← mkList []]) ``flatten_start #[e]).andThen (go fuel)
where go : Nat → Rewrite
  | 0, _ => throwError "the product is too long"
  | fuel + 1, e => do
    let done := e.appArg!
    let .app (.app (.app _ _) a) rest := e.appFn!.appArg!
      | byRule e (← rule ``prod #[done]) ``flatten_finish #[done]
    let next (todo : List Expr) (done : Expr) (name : Name) (args : Array Expr) : Rewriter Step := do
      (← byRule e (← rule ``pending #[← todo.foldrM mkCons rest, done]) name args).andThen (go fuel)
    match_expr a with
    | times _ _ x y => next [x, y] done ``flatten_times #[x, y, rest, done]
    | prod _ _ list => next (items a) done ``flatten_prod #[list, rest, done]
    | over _ _ size f =>
      let body ← rule ``pending #[← mkCons f.bindingBody! (rest.liftLooseBVars 0 1), done.liftLooseBVars 0 1]
      (← byRule e (← mkOver size body) ``flatten_over #[size, f, rest, done]).andThen (under (go fuel) 1)
    | _ => next [] (← mkCons a done) ``flatten_factor #[a, rest, done]

/-- Removes each sum that one factor cancels. `cancels factors index` finds that factor, and `remove`
rewrites an innermost sum whose product starts with it. -/
def removeSums (cancels : List Expr → Nat → Option Expr) (remove : Rewrite) : Rewrite := fun e =>
  inTurn (List.replicate (split e).1.length once) e
where once : Rewrite := fun e => do
  let (sizes, product) := split e
  let positions := List.range sizes.length
  let some position := positions.find? fun p => (cancels (items product) (sizes.length - 1 - p)).isSome
    | unchanged e
  let toFront : Rewrite := fun product =>
    let first := cancels (items product) 0
    sortFactors (fun a b => first == some a && first != some b) product
  inTurn [arrange (positions.erase position), inProduct toFront, under remove (sizes.length - 1)] e

/-- Sums over an index of the identity matrix. -/
def removeDeltas : Rewrite :=
  removeSums (fun factors index => factors.find? fun factor =>
    factor.isAppOf ``delta && (factor.appArg! == .bvar index) != (factor.appFn!.appArg! == .bvar index))
    fun e => do
      let (size, factors) := (e.appFn!.appArg!, items e.appArg!.bindingBody!)
      let (i, j) := (factors.head!.appFn!.appArg!, factors.head!.appArg!)
      let (name, other) := if i == .bvar 0 then (``over_delta_left, j) else (``over_delta_right, i)
      let other := other.lowerLooseBVars 1 1
      byRule e (← mkProd (factors.tail.map (·.instantiate1 other))) name
        #[size, other, bind size (← mkList factors.tail)]

/-- Sums the weights to 1, where nothing else has their index. -/
def removeWeights : Rewrite := fun e => do
  let known := (← read).weights
  let cancels (factors : List Expr) (index : Nat) := match factors.filter (·.hasLooseBVar index) with
    | [factor@(.app w (.bvar _))] => (known.lookup w).map fun _ => factor
    | _ => none
  let remove : Rewrite := fun e => do
    let factors := items e.appArg!.bindingBody!
    let (w, rest) := (factors.head!.appFn!, factors.tail.map (·.lowerLooseBVars 1 1))
    byRule e (← mkProd rest) ``over_weights #[e.appFn!.appArg!, w, ← mkList rest, (known.lookup w).get!]
  removeSums cancels remove e

/-- Takes the fraction `q` out of these terms. -/
def divide (q : Rat) : List Expr → Rewriter Step
  | [] => do byRule (← mkTotal []) (← mkTerm q (← mkTotal [])) ``divide_nil #[mkFraction q]
  | term :: rest => do
    let (tail, c, m) := (← divide q rest, coefficient term, term.appArg!)
    let divided := tail.after.appArg!.appArg!
    let after ← mkTerm q (← rule ``total #[← mkCons (← mkTerm (c / q) m) divided])
    byRule (← mkTotal (term :: rest)) after ``divide_cons
      #[mkFraction q, mkFraction c, mkFraction (c / q), m, tail.before.appArg!, divided, computed, tail.proof]

/-- Writes a call, whose argument is in normal form, as a product: it uses the value at 0, and takes
out the fraction that the function lets through. -/
def simplifyCall : Rewrite := fun e => do
  let (setting, f, argument) := (← read, e.appFn!.appArg!, e.appArg!)
  let kept := do byRule e (← mkProd [e]) ``factor_kept #[e]
  let some lead := (items argument).head? | do
    let some (value, proof) := setting.atZero.lookup f | kept
    byRule e (← mkProd [← mkConstant value]) ``factor_at_zero #[f, mkRawNatLit value, proof]
  let q := setting.scale f (coefficient lead)
  let scaling (r : Rat) (scales one : Name) : Rewriter (Rat × Expr × Option Expr) :=
    return (r, ← rule scales #[mkFraction q, mkFraction r, computed], some (← rule one #[]))
  let (r, scales, atOne) ←
    if f.isAppOf ``inverse then scaling q⁻¹ ``inverse_scales ``inverse_one
    else if f.isAppOf ``abs then scaling (if q < 0 then -q else q) ``magnitude_scales ``magnitude_one
    else if let some odd := setting.odd.lookup f then pure (q, ← rule ``odd_scales #[f, odd], none)
    else return ← kept
  if let some atOne := atOne then
    if items argument == [← mkTerm q (← mkProd [])] then
      return ← byRule e (← mkProd [← mkConstant r]) ``factor_constant
        #[f, mkFraction q, mkFraction r, scales, atOne]
  if q == 1 then return ← kept
  let divided ← divide q (items argument)
  let rest := divided.after.appArg!
  byRule e (← mkProd [← mkConstant r, mkApp e.appFn! rest]) ``factor_scaled
    #[f, mkFraction q, mkFraction r, argument, rest, scales, divided.proof]

/-- Brings each factor of a product to its normal form. `normalise` does so for the arguments of calls. -/
def simplifyFactors (normalise : Rewrite) : Rewrite := fun e => go (items e)
where
  one (e : Expr) : Rewriter Step := do
    match_expr e with
    | call _ _ f argument =>
      let inner ← normalise argument
      let step ← byRule e (mkApp e.appFn! inner.after) ``in_call #[f, argument, inner.after, inner.proof]
      step.andThen simplifyCall
    | delta _ _ size i j =>
      if i == j then byRule e (← mkProd []) ``factor_diagonal #[size, i]
      else if j.quickLt i then byRule e (← mkProd [← rule ``delta #[size, j, i]]) ``factor_mirrored #[size, i, j]
      else byRule e (← mkProd [e]) ``factor_kept #[e]
    | _ => byRule e (← mkProd [e]) ``factor_kept #[e]
  go : List Expr → Rewriter Step
    | [] => do unchanged (← mkProd [])
    | a :: rest => do
      let (head, tail) := (← one a, ← go rest)
      byRule (← mkProd (a :: rest)) (← mkProd (items head.after ++ items tail.after)) ``in_prod
        #[a, head.after.appArg!, tail.before.appArg!, tail.after.appArg!, head.proof, tail.proof]

/-- Makes a term of a monomial whose fractions are its first factors. -/
def takeCoefficient : Rewrite
  | e@(.app (.app _ size) f@(.lam _ _ body _)) => do
    let inner ← takeCoefficient body
    let (q, rest) := (coefficient inner.after, inner.after.appArg!)
    byRule e (← mkTerm q (← mkOver size rest)) ``coefficient_over
      #[mkFraction q, size, f, bind size rest, bind size inner.proof]
  | product => go (items product)
where go (factors : List Expr) : Rewriter Step := do
  let e ← mkProd factors
  let one := do byRule e (← mkTerm 1 e) ``coefficient_one #[e]
  let a :: rest := factors | one
  let some q := constant? a | one
  let tail ← go rest
  let (r, m) := (coefficient tail.after, tail.after.appArg!)
  byRule e (← mkTerm (q * r) m) ``coefficient_prod
    #[mkFraction q, mkFraction r, mkFraction (q * r), tail.before.appArg!, m, computed, tail.proof]

/-- Brings a product of sums to a term in normal form. The arguments of calls are normalised twice:
first so that the order of the sums can be chosen, and then under that order. -/
def normaliseTerm (normalise : Rewrite) : Rewrite :=
  let factors := inProduct (simplifyFactors normalise)
  let order : Rewrite := fun e => do arrange (canonical (← read) fuel [] e).2 e
  let precedes (a b : Expr) := !b.isAppOf ``const && (a.isAppOf ``const || a.quickLt b)
  inTurn [flatten, removeDeltas, factors, removeWeights, order, factors, inProduct (sortFactors precedes),
    takeCoefficient]

/-- Adds a term to a sorted list of terms, and merges it with a like one. -/
def addTerm (term : Expr) (list : Expr) : Rewriter Step := do
  let before ← rule ``total #[← mkCons term list]
  let (q, m) := (coefficient term, term.appArg!)
  if q == 0 then return ← byRule before (← rule ``total #[list]) ``total_drop #[m, list]
  let .app (.app (.app _ _) first) rest := list | unchanged before
  if first.appArg! == m then
    let r := coefficient first
    let merged ← byRule before (← rule ``total #[← mkCons (← mkTerm (q + r) m) rest]) ``total_merge
      #[mkFraction q, mkFraction r, mkFraction (q + r), m, rest, computed]
    if q + r != 0 then return merged
    merged.andThen fun e => do byRule e (← rule ``total #[rest]) ``total_drop #[m, rest]
  else if m.quickLt first.appArg! then unchanged before
  else
    let tail ← addTerm term rest
    byRule before (← rule ``total #[← mkCons first tail.after.appArg!]) ``total_skip
      #[term, first, rest, tail.after.appArg!, tail.proof]

/-- Rewrites each item of a `total` to a term, and collects the like ones. -/
def collect (toTerm : Rewrite) (list : Expr) : Rewriter Step := do
  let before ← rule ``total #[list]
  let .app (.app (.app _ _) a) rest := list | unchanged before
  let (head, tail) := (← toTerm a, ← collect toTerm rest)
  let step ← byRule before (← rule ``total #[← mkCons head.after tail.after.appArg!]) ``in_total
    #[a, head.after, rest, tail.after.appArg!, head.proof, tail.proof]
  step.andThen fun _ => addTerm head.after tail.after.appArg!

/-- Brings an expression to its normal form. -/
def normalise : (nesting : Nat) → Rewrite
  | 0, _ => throwError "the calls are nested too deeply"
  | nesting + 1, e => do
    if let some known := (← get)[e]? then return known
    let step ← (← expand fuel e).andThen fun e => collect (normaliseTerm (normalise nesting)) e.appArg!
    modify (·.insert e step)
    return step

/-- Records a hypothesis that has one of the forms of a `Setting`. -/
def Setting.assume (setting : Setting) (proof claim : Expr) : Setting :=
  match claim, claim.getForallBody.eq? with
  | .forallE .., some (_, .app f _, _) => { setting with odd := (f, proof) :: setting.odd }
  | _, some (_, left@(.app f a), right) =>
    if left.isAppOf ``sum then { setting with weights := (a.eta, proof) :: setting.weights }
    else right.nat?.elim setting fun value => { setting with atZero := (f, value, proof) :: setting.atZero }
  | _, _ => setting

/-- Writes equal numerals of a type `Fin n` alike. Their instances hold proofs, which may differ. -/
def plainNumerals : Expr → Expr := Expr.replace fun e => do
  let_expr OfNat.ofNat type value _ := e | none
  let size ← (← type.app1? ``Fin).nat?
  return mkApp2 (mkConst ``numeral) (mkRawNatLit (size - 1)) value

/-- Proves `a = b` in an ordered field from the laws of rings and of finite sums over `Fin n`. It uses
any hypotheses `∑ j, w j = 1`, `f 0 = n` and `∀ a, f (-a) = -f a`. -/
elab "sums" : tactic => Elab.Tactic.liftMetaFinishingTactic fun goal => do
  let some (field, a, b) := (plainNumerals (← instantiateMVars (← goal.getType))).cleanupAnnotations.eq?
    | throwError "the goal is not an equation"
  let mut setting : Setting := { field, ordered := ← synthInstance (mkApp (mkConst ``OrderedField) field) }
  for hypothesis in ← getLCtx do
    unless hypothesis.isImplementationDetail do
      setting := setting.assume hypothesis.toExpr (← instantiateMVars hypothesis.type).cleanupAnnotations
  let prove : Rewriter Expr := do
    let builtIn ← [(``inverse, ``inverse_zero), (``abs, ``magnitude_zero)].mapM fun (f, proof) =>
      return (← rule f #[], 0, ← rule proof #[])
    let difference ← rule ``plus #[a, ← mkTerm (-1) b]
    let step ← withReader (fun s => { s with atZero := builtIn ++ s.atZero }) (normalise fuel difference)
    unless (items step.after).isEmpty do throwError "the two sides differ, by{indentExpr step.after}"
    rule ``of_difference #[a, b, step.proof]
  goal.assign (← (prove.run setting).run' {})

end Ictd.Sums
