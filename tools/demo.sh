#!/usr/bin/env bash
# Tells one optimisation's story on the samples, from the totals to the assembly, and then the commit message.
# usage: demo.sh BUILD_FOLDER
set -euo pipefail
cd "$1"
export PATH=$PWD:$PATH FOSSILSTAT_DB=demo.db
rm -f demo.db demo.db-shm demo.db-wal

say() {
  echo
  printf '# %s\n' "$@"
}

step() {
  printf '$ %s\n' "$*"
  "$@"
}

say "The optimisation constant-exec saves no copy of the exec mask where every lane is known to be active." \
  "Compile the sample pipelines without it, and then with it."
step fossilstat run off samples --disable constant-exec
step fossilstat run on samples
say "What it did to instructions and to scalar registers, and the shaders that it helped most."
step fossilstat report off on --stats Instrs PreSGPRs --rel-changes PreSGPRs --limit 3 --hide-table
say "The first of those, in assembly: the mask is no longer saved, and is restored with -1."
step fossilstat diff off on --best PreSGPRs --stats Instrs PreSGPRs --ignore-registers
say "The block for the commit message. It counts every shader whose code changed."
step fossilstat report off on --format commit
