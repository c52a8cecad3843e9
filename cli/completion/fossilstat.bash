# shellcheck shell=bash
# The program knows its own commands, options and runs. A line "*" from it asks for file names as well.
_fossilstat() {
  local candidate
  COMPREPLY=()
  while IFS= read -r candidate; do
    if [[ $candidate == '*' ]]; then
      compopt -o default 2>/dev/null
    else
      COMPREPLY+=("$(printf %q "$candidate")")
    fi
  done < <("$1" --complete "${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null)
}
complete -F _fossilstat fossilstat
