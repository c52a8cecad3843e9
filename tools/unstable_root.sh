#!/usr/bin/env bash
# Makes a Debian unstable root, or runs a command in one. Run it as root.
# usage: unstable_root.sh make ROOT
#        unstable_root.sh enter ROOT [FOLDER...] -- COMMAND...
# The working folder and each FOLDER keep their paths inside, and are read-only there.
set -euo pipefail

# Mounts are made in a namespace of their own. No other process sees them, so deleting the root deletes nothing else.
if [[ $1 != --unshared ]]; then
  exec unshare --mount --propagation private "$BASH" "${BASH_SOURCE[0]}" --unshared "$@"
fi
action=$2 root=$(realpath -m "$3")
shift 3

make_root() {
  local mirror proxy
  # shellcheck disable=SC2016  # apt expands it
  mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | head -n 1)
  eval "$(apt-config shell proxy Acquire::http::Proxy)"
  [[ -z ${proxy:-} ]] || export http_proxy=$proxy
  if [[ -e $root && ! -e $root/.unfinished ]]; then
    echo "$root exists, and is not a root that this script began" >&2
    return 1
  fi
  rm -rf --one-file-system "$root"
  mkdir -p "$root"
  touch "$root/.unfinished"
  # Where apt knows no Debian mirror, as on Ubuntu, debootstrap has its own.
  debootstrap --variant=minbase sid "$root" ${mirror:+"$mirror"} >&2
  # The root's apt reaches the mirror as the host's does.
  apt-config dump Acquire::{http,https,Check-Date,Check-Valid-Until} >"$root/etc/apt/apt.conf.d/host"
  echo force-unsafe-io >"$root/etc/dpkg/dpkg.cfg.d/disposable"
  mv "$root/.unfinished" "$root/.finished"
}

enter_root() {
  local folder
  cp /etc/hosts /etc/resolv.conf "$root/etc/"
  mount --bind "$root" "$root" # programs expect / to be a mount
  for folder in /proc /sys /dev; do mount --rbind "$folder" "$root$folder"; done
  set -- "$PWD" "$@"
  while [[ $1 != -- ]]; do
    mkdir -p "$root$1"
    mount --bind -o ro "$1" "$root$1"
    shift
  done
  shift
  exec chroot "$root" env -C "$PWD" -u TMPDIR HOME=/root PATH=/usr/sbin:/usr/bin LC_ALL=C.UTF-8 "$@"
}

case $action in
make) [[ -e $root/.finished ]] || make_root ;;
enter) enter_root "$@" ;;
*) exit 2 ;;
esac
