import Lean

/-!
# The audit of the compiled proofs

`rules.sh` runs this as `Audit.lean ROOT... -- MODULE... -- THEOREM...`. It checks that the roots import each
module, that the modules rest on the three standard axioms alone, and that each theorem exists.
-/

open Lean

def allowedAxioms : List Name := [``propext, ``Classical.choice, ``Quot.sound]

/-- Walks everything that `start` depends on, and names each use of an axiom that is not allowed. -/
def axiomFaults (env : Environment) (start : List Name) : Array String := Id.run do
  let mut seen : NameSet := {}
  let mut pending := start.map fun name => (name, name)
  let mut faults := #[]
  repeat
    let (name, user) :: rest := pending | break
    pending := rest
    match env.find? name with
    | none => faults := faults.push s!"{user} uses {name}, which is not declared"
    | some (.axiomInfo _) =>
      unless allowedAxioms.contains name do faults := faults.push s!"{user} uses the axiom {name}"
    | some info =>
      unless seen.contains name do
        seen := seen.insert name
        pending := info.getUsedConstantsAsSet.toList.map (·, name) ++ pending
  return faults

def main (args : List String) : IO UInt32 := do
  let [roots, modules, theorems] := args.splitOn "--"
    | throw (IO.userError "usage: Audit.lean ROOT... -- MODULE... -- THEOREM...")
  let modules := modules.map String.toName
  initSearchPath (← findSysroot)
  let env ← importModules (roots.toArray.map fun root => { module := root.toName }) {}
  let mut faults := #[]
  let mut declarations := []
  for module in modules do
    match env.getModuleIdx? module with
    | some index =>
      declarations := env.header.moduleData[index.toNat]!.constNames.toList ++ declarations
    | none => faults := faults.push s!"nothing imports {module}"
  faults := faults ++ axiomFaults env declarations
  for name in theorems do
    match env.find? name.toName with
    | some (.thmInfo _) => pure ()
    | some _ => faults := faults.push s!"{name} is not a theorem"
    | none => faults := faults.push s!"there is no theorem named {name}"
  for fault in faults do IO.eprintln s!"audit: {fault}"
  unless faults.isEmpty do return 1
  IO.println s!"audit: {declarations.length} declarations in {modules.length} modules use no axiom \
    beyond {allowedAxioms}; {theorems.length} named theorems exist"
  return 0
