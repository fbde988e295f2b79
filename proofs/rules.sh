# The rules of the audit. audit.sh applies them to these proofs, and check-exports.sh to exported ones.

proofs=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)

fail() {
  echo "audit: $*" >&2
  exit 1
}

for tool in lake leanchecker; do
  command -v "$tool" > /dev/null || fail "$tool is not on PATH; see proofs/README.md"
done

# Usage: audit 'ROOT...' [THEOREM...]. It builds and audits the Lake project in the current folder. The modules
# ROOT must import all the others, and leanchecker replays the first of them and the modules under its name.
audit() {
  local roots files=() modules=() file module
  read -ra roots <<< "$1"
  shift
  while IFS= read -r file; do
    files+=("$file")
    module=${file%.lean}
    modules+=("${module//\//.}")
  done < <(find . -name .lake -prune -o -name '*.lean' ! -path ./Audit.lean -print | cut -c3- | sort)

  # An `example` leaves no declaration to inspect, so the source is searched too. The last four words
  # would let the code that is evaluated differ from the definitions in the theorems.
  if grep -HnwE 'sorry|sorryAx|admit|axiom|native_decide|native|unsafe|partial|implemented_by|extern' \
    "${files[@]}" >&2; then
    fail "the lines above use a forbidden word"
  fi

  lake build --quiet || fail "the build failed"
  lake env lean --run "$proofs/Audit.lean" "${roots[@]}" -- "${modules[@]}" -- "$@"

  lake env leanchecker "${roots[0]}" || fail "leanchecker rejected the proofs"
  echo "audit: leanchecker accepts ${roots[0]}"
}
