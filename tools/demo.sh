#!/usr/bin/env bash
# Tells one optimisation's story on the samples, from the totals to the assembly, and then the commit message.
# usage: demo.sh BUILD_FOLDER
set -euo pipefail
cd "$1"
export PATH=$PWD:$PATH FOSSILSTAT_DB=demo.db
rm -f demo.db demo.db-shm demo.db-wal

step() {
  printf '\n$ %s\n' "$*"
  "$@"
}

step fossilstat run off samples --disable constant-exec
step fossilstat run on samples
step fossilstat report off on --stats Instrs PreSGPRs --rel-changes PreSGPRs --limit 3 --hide-table
step fossilstat diff off on --best PreSGPRs --stats Instrs PreSGPRs --ignore-registers
step fossilstat report off on --format commit
