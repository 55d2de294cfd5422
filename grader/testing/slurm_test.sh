#!/usr/bin/env bash
# Grades a class on a one-node Slurm with two make-believe GPUs. The daemons run in namespaces of
# their own, where they can meet no other Slurm and end with this script.
host=$1
PATH=$PATH:/usr/sbin
if [[ ${2:-} != inside ]]; then
  isolated=(unshare --net --uts --pid --fork --kill-child --mount-proc)
  if ! hash slurmctld slurmd sbatch munged ip ||
    ! "${isolated[@]}" bwrap --unshare-all --ro-bind / / true; then
    echo "Skipped: this needs root, a working bwrap, and slurmctld, slurmd, slurm-client, munge and iproute2."
    exit 77
  fi
  # The scratch folder is made and removed out here: the daemons write to it until they are gone.
  # shellcheck source=grader/testing/host_course.sh
  source "$(dirname "$0")/host_course.sh"
  export scratch
  export -f expect
  "${isolated[@]}" "$testing/slurm_test.sh" "$host" inside
  exit
fi
set -euo pipefail

start_slurm() {
  local state=$scratch/slurm
  hostname localhost
  ip link set lo up
  # Slurm resolves names only on a machine that has an address besides 127.0.0.1.
  ip address add 127.1.0.1/8 dev lo
  mkdir -p "$state"
  export SLURM_CONF=$state/slurm.conf
  cat >"$SLURM_CONF" <<END
ClusterName=clinic
SlurmctldHost=localhost(127.0.0.1)
SlurmUser=root
AuthInfo=socket=$state/munge.socket
StateSaveLocation=$state
SlurmdSpoolDir=$state/spool
SlurmctldPidFile=$state/slurmctld.pid
SlurmdPidFile=$state/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SlurmdParameters=config_overrides
SchedulerParameters=batch_sched_delay=0,sched_interval=1
GresTypes=gpu
NodeName=localhost NodeAddr=127.0.0.1 CPUs=2 Gres=gpu:2
PartitionName=gpus Nodes=localhost State=UP
END
  printf 'Name=gpu File=%s\n' /dev/null /dev/zero >"$state/gres.conf"
  echo CgroupPlugin=cgroup/v1 >"$state/cgroup.conf"
  mungekey --create --keyfile "$state/munge.key"
  munged --force --socket "$state/munge.socket" --key-file "$state/munge.key" \
    --pid-file "$state/munge.pid" --log-file "$state/munge.log" --seed-file "$state/munge.seed"
  slurmctld -D >"$state/slurmctld.log" 2>&1 &
  slurmd -D >"$state/slurmd.log" 2>&1 &
  await "the node" idle sinfo --noheader --format=%t
}

# Waits until a command succeeds and prints exactly this.
await() {
  local what=$1 wanted=$2 output
  shift 2
  while ((SECONDS < 400)); do
    output=$("$@") && [[ $output == "$wanted" ]] && return
    sleep 0.3
  done
  tail "$scratch"/slurm/*.log
  echo "FAILED: waiting for $what"
  exit 1
}

start_slurm
for student in 1 2 3 4; do
  mkdir -p download/$student
  { cat solutions/01-scale/scale.cu && echo "int student$student;"; } >download/$student/scale.cu
done
grade=("$host/bin/grader" class grade download --out "the results" --slurm --shards 2 --)

expect 2 "invalid partition" "${grade[@]}" --partition=nowhere
expect 0 "in 2 shards" "${grade[@]}" --partition gpus --gres gpu:1 --hold
expect 2 "still grading" "${grade[@]}" --partition=gpus
read -r array merge < <(squeue --noheader --format=%F --sort=i | xargs)
expect 0 "N/A" squeue --noheader --format=%b --jobs="$merge"

echo "One shard is lost"
scancel "${array}_1"
scontrol release "${array}_0" "$merge"
await "the first array" "" squeue --noheader
expect 0 "Shard 1 of Slurm job $array is missing 2 of its 2" cat "the results/records/slurm/merge-$merge.log"
expect 0 2 grep -c ',,10,,pending' "the results/grades.csv"

echo "The same command grades what is missing"
expect 0 "in 2 shards" "${grade[@]}" --partition=gpus
await "the second array" "" squeue --noheader
expect 0 4 grep -c ',10,10,10,passed' "the results/grades.csv"
expect 0 "Done: 4 students" "${grade[@]}"
gradings=("the results"/records/gradings/*/*/*.json)
expect 0 "4 gradings" echo "${#gradings[@]} gradings"
