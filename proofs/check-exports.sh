#!/usr/bin/env bash
# Exports one Lake project of each kind, builds it under the rules of the audit, and checks that a changed sign
# fails the build. It reuses what audit.sh has built, so run that first to save a minute or two.
# Usage: check-exports.sh ICTD, where ICTD is the path of the program.
set -euo pipefail
source "$(dirname "${BASH_SOURCE[0]}")/rules.sh"

[ $# -eq 1 ] && [ -x "$1" ] || fail "give the path of the ictd program"
ictd=$(cd "$(dirname "$1")" && pwd)/$(basename "$1")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# Usage: export_and_audit THEOREM ARGUMENT... It leaves the shell in the new project.
export_and_audit() {
  local theorem=$1 folder=$work/$2
  shift
  echo "exports: ictd $*"
  "$ictd" "$@" --lean "$folder" > /dev/null
  cd "$folder"
  # Lake builds again any module whose source differs from the one that these were built from.
  if [ -d "$proofs/.lake/build" ]; then
    mkdir .lake
    cp -R "$proofs/.lake/build" .lake/
  fi
  audit Statement "Statement.$theorem"
  cp Statement.lean "$work/original"
}

# Usage: must_fail WHAT EDIT MESSAGE. After the sed command EDIT, the build must fail with MESSAGE.
must_fail() {
  sed "$2" "$work/original" > Statement.lean
  ! cmp -s Statement.lean "$work/original" || fail "the edit of $1 changed nothing"
  ! lake build > "$work/log" 2>&1 || fail "the build passed with a changed sign in $1"
  grep -qF "$3" "$work/log" || fail "with a changed sign in $1, the build failed for another reason: $(cat "$work/log")"
  echo "exports: a changed sign in $1 fails the build"
}

export_and_audit forward_pass prove td-lambda
must_fail P 's/\.reward, \.reward => 1/.reward, .reward => -1/' 'the two sides differ'
must_fail Q 's/=> -p\.C/=> p.C/' 'the two sides differ'
must_fail 'the algorithm' 's/:= s\.w i +/:= s.w i -/' 'the two sides differ'

cat > "$work/task.json" <<'JSON'
{"gamma": "9/10", "transitions": [["1/2", "1/2"], ["1/4", "3/4"]], "rewards": [7, -3], "features": [[1, 0], [1, 2]]}
JSON
reward='s/r := vector \[7/r := vector [-7/'
corner='s/\[0, 0, 0, 0, 1\]\]/[0, 0, 0, 0, -1]]/'

export_and_audit vanishes limit --params td:step=1/2 --tasks "$work/task.json" --context trajectory:inf
must_fail P "$corner" 'Tactic `decide`'
must_fail 'the task' "$reward" 'Tactic `decide`'

export_and_audit tasks_valid neu --params td:step=1/2 --tasks "$work/task.json" --depth 1,4 --arith exact
must_fail P "$corner" 'did not evaluate to `true`'
must_fail 'the task' "$reward" 'did not evaluate to `true`'
must_fail 'the value' 's/^\(#guard neu θ1 4 .* = \)/\1-/' 'did not evaluate to `true`'
