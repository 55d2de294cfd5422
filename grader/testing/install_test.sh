#!/usr/bin/env bash
# Installs the build, moves the copy, and checks that it stands on its own.
set -euo pipefail
cmake=$1 build=$2
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
"$cmake" --install "$build" --prefix "$scratch/first" >/dev/null
mv "$scratch/first" "$scratch/moved here"
cd "$scratch"

echo "Every library but the C and C++ runtimes comes from the copy itself"
for program in "moved here"/bin/grader "moved here"/libexec/kernel-clinic/*/judge; do
  libraries=$(env -u LD_LIBRARY_PATH ldd "$program")
  if grep '=>' <<<"$libraries" | grep -vE 'moved here|lib(c|m|dl|rt|pthread|stdc\+\+|gcc_s)\.so'; then
    exit 1
  fi
done

echo "It finds its own course, worker and simulator"
XDG_CACHE_HOME=$scratch CUDA_VISIBLE_DEVICES='' "moved here/bin/grader" check 1 >verdict || true
cat verdict
tr -s ' \n' ' ' <verdict | grep -q 'Grade on a machine with'
grep -q 'right in the cases that the simulator ran' verdict
