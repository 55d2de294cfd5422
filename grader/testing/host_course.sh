# shellcheck shell=bash
# What the test scripts share: a scratch copy of the host worker's course, as the working folder.
# Their first argument is that worker's installation.
set -euo pipefail
testing=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cp -r "$testing/course" "$scratch/my course"
install -D "$testing/mock-sanitizer" "$scratch/tools/bin/working"
export XDG_CACHE_HOME=$1/../test-cache KERNEL_CLINIC_SANITIZER=$scratch/tools/bin/working
unset CUDA_VISIBLE_DEVICES KERNEL_CLINIC_COURSE KERNEL_CLINIC_PRESET
cd "$scratch/my course" || exit

# Runs a command, which must end with this status and print this text.
expect() {
  local wanted=$1 text=$2 status=0 output
  shift 2
  output=$("$@" 2>&1) || status=$?
  echo "$output"
  [[ $status == "$wanted" && $output == *"$text"* ]] && return
  echo "FAILED: $* ended with $status; expected $wanted and: $text"
  exit 1
}
