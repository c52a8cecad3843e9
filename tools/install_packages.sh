#!/usr/bin/env bash
# Installs the missing packages of the given groups in packages.tsv. On a system without apt, it only names them.
# usage: install_packages.sh GROUP...
# In the table, "a|b" is the first of the two that the release has, "a?" may be absent from it, and "-" is no package.
set -euo pipefail
table=$(dirname "${BASH_SOURCE[0]}")/packages.tsv
groups=" $* "

column() {
  awk -F'\t' -v groups="$groups" -v n="$1" 'index(groups, " " $1 " ") && $n != "-" { print $n }' "$table" | tr , '\n' | sort -u
}
is_like() { grep -qsE "^ID(_LIKE)?=.*\b($1)\b" /etc/os-release; }
is_installed() { dpkg-query -W -f '${db:Status-Status}\n' "$1" 2>/dev/null | grep -x installed >/dev/null; }
is_offered() { apt-cache show "$1" 2>/dev/null | grep '^Version' >/dev/null; }
as_root() { if ((EUID == 0)); then "$@"; else sudo "$@"; fi; }

install() {
  local entry package wanted=() missing=()
  while read -r entry; do
    is_installed "${entry%%[|?]*}" || wanted+=("$entry")
  done < <(column 2)
  if [[ "${wanted[*]} " == *[^?]' '* ]]; then as_root apt-get update -qq; fi
  for entry in "${wanted[@]}"; do
    package=${entry%%[|?]*}
    if ! is_offered "$package"; then
      [[ $entry != *'?' ]] || continue
      package=${entry#*|}
    fi
    is_installed "$package" || missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0
  echo "Installing ${missing[*]}"
  as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends "${missing[@]}"
}

exec >&2
if is_like 'debian|ubuntu'; then
  install
elif is_like fedora; then
  echo "These names are untried. If the build lacks something, run: sudo dnf install $(column 3 | xargs)"
elif is_like arch; then
  echo "These names are untried. If the build lacks something, run: sudo pacman -S --needed $(column 4 | xargs)"
else
  echo "Install your system's equivalents of these Debian packages: $(column 2 | sed 's/.*|//; s/?//' | xargs)"
fi
