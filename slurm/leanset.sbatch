#!/bin/bash
# Runs a job file on the allocation, and requeues itself if the run stops early with a checkpoint.
#
#   sbatch --nodes=2 --ntasks-per-node=32 --time=1:00:00 slurm/leanset.sbatch JOB.toml [OPTION...]
#
# A file that ends in .py is run as a Python script, with the arguments that follow it.
# Give the partition, account, size and time limit to sbatch. In a job array, %a in an argument
# stands for the task's index. From the environment:
#   LEANSET           the program (leanset on the PATH, or else build/leanset)
#   LEANSET_PYTHON    the interpreter of a script (python3)
#   LEANSET_LAUNCHER  what starts the ranks ("srun --mpi=pmix"; or "mpirun")
#   LEANSET_REQUEUES  how many times the job may start again (20)
#
#SBATCH --job-name=leanset
#SBATCH --signal=B:USR1@120
#SBATCH --requeue
#SBATCH --open-mode=append
set -u

readonly stopped_early=75 killed=137 not_caught=138 terminated=143
program=("${LEANSET:-$(command -v leanset || echo build/leanset)}" run)
if [[ ${1:-} == *.py ]]; then program=("${LEANSET_PYTHON:-python3}"); fi
read -ra launcher <<<"${LEANSET_LAUNCHER:-srun --mpi=pmix}"
arguments=("$@")
job=${SLURM_JOB_ID:?submit this script with sbatch}
if [[ -v SLURM_ARRAY_TASK_ID ]]; then
  arguments=("${@//%a/$SLURM_ARRAY_TASK_ID}")
  # One task's own number is the array's too, and would requeue them all.
  job=${SLURM_ARRAY_JOB_ID}_$SLURM_ARRAY_TASK_ID
fi

# Slurm warns this shell alone. Both launchers pass USR1 on to the ranks.
"${launcher[@]}" "${program[@]}" "${arguments[@]}" &
run=$!
warned=0
trap 'warned=1; interrupted=1; kill -USR1 "$run"' USR1
while
  interrupted=0
  wait "$run"
  status=$?
  ((interrupted && status > 128))
do :; done

# Once one rank has abandoned its work, Slurm may kill the others, and srun reports that instead.
# A Python script that is between two calls dies of the warning.
if ((status == stopped_early ||
  (warned && (status == killed || status == not_caught || status == terminated)))); then
  if ((${SLURM_RESTART_COUNT:-0} < ${LEANSET_REQUEUES:-20})); then
    echo "leanset.sbatch: requeueing job $job" >&2
    scontrol requeue "$job"
  else
    echo "leanset.sbatch: LEANSET_REQUEUES is used up; submit the same command to go on" >&2
  fi
fi
exit "$status"
