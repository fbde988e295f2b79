#!/usr/bin/env bash
# Builds and audits the proofs, and checks that the Lean-made cases in fixtures/ are current.
# Usage: audit.sh [THEOREM...], where each THEOREM is a full name such as Ictd.forward_td.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")"
source ./rules.sh

audit 'Ictd Main' "$@"

for name in lean-cases.json lean-wider-cases.json; do
  fresh=.lake/$name
  lake exe cases "$name" > "$fresh" || fail "the cases of $name could not be made"
  cmp -s "$fresh" "../fixtures/$name" ||
    fail "fixtures/$name differs from the specification's cases; in proofs/, run: cp $fresh ../fixtures/"
  echo "audit: fixtures/$name matches the specification"
done
