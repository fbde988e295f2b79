import Ictd.Export.Steps

/-!
# The order of a monomial's sums

Two monomials that differ only in the order of their sums and factors must get the same normal form. So
the order is chosen by a digest that ignores those differences. A collision could make the tactic fail,
but could not make it prove anything false.
-/

namespace Ictd.Sums
open Lean

def mix (a b : UInt64) : UInt64 :=
  let x := (a * 0x9e3779b97f4a7c15 + b + 1) * 0xbf58476d1ce4e5b9
  let x := (x ^^^ (x >>> 29)) * 0x94d049bb133111eb
  x ^^^ (x >>> 32)

/-- The fraction that is taken out of the argument of `f`, if its leading term has the fraction `lead`. -/
def Setting.scale (setting : Setting) (f : Expr) (lead : Rat) : Rat :=
  if f.isAppOf ``inverse || f.isAppOf ``abs then lead
  else if (setting.odd.lookup f).isSome && lead < 0 then -1 else 1

/-- The order of the sums that gives the least digest, with that digest. `digest placed` labels the
sums at the positions `placed` by their places, and all others alike.

The next sum comes from the smallest class of those that the digest cannot tell apart. Each is tried,
unless a greedy completion shows that it mirrors an earlier one. -/
def leastOrder (digest : List Nat → UInt64) (count : Nat) : UInt64 × List Nat := search count []
where
  candidates (placed : List Nat) : List Nat :=
    let marked : List (UInt64 × Nat) :=
      (List.range count).filter (· ∉ placed) |>.map fun p => (digest (placed ++ [p]), p)
    let classes : List (UInt64 × List Nat) :=
      marked.map fun (mark, _) => (mark, (marked.filter (·.1 == mark)).map (·.2))
    let sorted := classes.mergeSort fun a b => a.2.length < b.2.length || a.2.length == b.2.length && a.1 ≤ b.1
    (sorted.head?.map (·.2)).getD []
  greedy : Nat → List Nat → UInt64
    | 0, placed => digest placed
    | left + 1, placed => greedy left (placed ++ (candidates placed).take 1)
  search : Nat → List Nat → UInt64 × List Nat
    | 0, placed => (digest placed, placed)
    | left + 1, placed =>
      let choices : List Nat := match candidates placed with
        | [only] => [only]
        | tied =>
          let completed : List (UInt64 × Nat) := tied.map fun p => (greedy left (placed ++ [p]), p)
          (completed.eraseDupsBy fun a b => a.1 == b.1).map Prod.snd
      let results : List (UInt64 × List Nat) := choices.map fun p => search left (placed ++ [p])
      (results.mergeSort (·.1 ≤ ·.1)).headD (0, placed)

/-- The digest of an indexed symbol, where `labels` stand for the innermost bound indices. -/
def symbolDigest (labels : List UInt64) (e : Expr) : UInt64 :=
  if !e.hasLooseBVars then e.hash else match e with
    | .bvar i => labels.getD i (i - labels.length).toUInt64
    | .app f a => mix (symbolDigest labels f) (symbolDigest labels a)
    | _ => 0

/-- The digest of a monomial but for its fractions, and the order of its sums. `nesting` bounds how
deeply calls are nested. -/
def canonical (setting : Setting) : (nesting : Nat) → (outer : List UInt64) → Expr → UInt64 × List Nat
  | 0, _, _ => (0, [])
  | nesting + 1, outer, monomial =>
    let (sizes, product) := split monomial
    let factors := (items product).filter (constant? · |>.isNone)
    let factorDigest (labels : List UInt64) (factor : Expr) : UInt64 :=
      match_expr factor with
      | delta _ _ _ i j => mix 1 (symbolDigest labels i) + mix 1 (symbolDigest labels j)
      | call _ _ f argument =>
        let terms : List (UInt64 × Rat) := (items argument).map fun term =>
          ((canonical setting nesting labels term.appArg!).1, coefficient term)
        let scale := setting.scale f ((terms.mergeSort (·.1 ≤ ·.1)).headD (0, 1)).2
        mix f.hash (terms.map fun (digest, q) => mix digest (mkFraction (q / scale)).hash).sum
      | _ => symbolDigest labels factor
    leastOrder (count := sizes.length) fun placed =>
      let own := sizes.mapIdx fun position size =>
        mix size.hash ((placed.idxOf? position).elim 0 (outer.length + · + 1)).toUInt64
      own.sum + (factors.map fun factor => mix 2 (factorDigest (own.reverse ++ outer) factor)).sum

end Ictd.Sums
