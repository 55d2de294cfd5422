# shellcheck shell=bash
# What the scripts in .ci share: a record of the checks that have passed. A check is known by a hash
# of all that it reads, so any checkout can use the record. A failure is never recorded.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
cache=${KERNEL_CLINIC_BUILD_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/kernel-clinic-build}

# Hashes standard input, less the checkout's path.
digest() {
  local text
  text=$(cat)
  sha256sum <<<"${text//"$root"/.}" | cut -d ' ' -f 1
}

# The files that the Makefile rule on standard input depends on, each ended by NUL.
prerequisites() { sed -e '1s/^[^:]*://' -e 's/\\$//' | xargs printf '%s\0'; }

hash_prerequisites() { prerequisites | xargs -0 sha256sum; }

has_passed() { [[ -e $cache/passed/$1 ]] && touch "$cache/passed/$1"; }

record_pass() { mkdir -p "$cache/passed" && touch "$cache/passed/$1"; }

# Keeps only this many of a folder's entries, the newest.
trim() {
  local folder=$1 count=$2
  [[ -d $folder ]] || return 0
  find "$folder" -mindepth 1 -maxdepth 1 -printf '%T@ %p\0' | sort -zrn |
    tail -zn "+$((count + 1))" | cut -zd ' ' -f 2- | xargs -0 rm -rf
}
