#!/usr/bin/env bash
# One shard of a sweep for each task of a Slurm job array; see docs/cluster.md.
#
#   sbatch --array=0-63 sweep.sbatch FOLDER MODEL [flags of `stabcheck sweep`]
#
# The first array runs from 0 with no gaps. Submitting any of its tasks again resumes their shards.
#SBATCH --job-name=stabcheck
#SBATCH --requeue
#SBATCH --open-mode=append
set -euo pipefail

if [ $# -lt 2 ] || [ -z "${SLURM_ARRAY_TASK_ID:-}" ]; then
    echo "usage: sbatch --array=0-N sweep.sbatch FOLDER MODEL [flags of \`stabcheck sweep\`]" >&2
    exit 2
fi
folder=$1
shift
mkdir -p "$folder"

# A resubmitted task is an array of its own, so the number of shards comes from a journal if there is one.
shards=
for journal in "$folder"/shard-*.jsonl; do
    [ -f "$journal" ] && shards=$(sed -n '1{s|.*"shard":"[0-9]*/\([0-9]*\)".*|\1|p;q;}' "$journal")
    [ -z "$shards" ] || break
done
if [ -z "$shards" ]; then
    shards=$SLURM_ARRAY_TASK_COUNT
    if [ "${SLURM_ARRAY_TASK_MAX:-$((shards - 1))}" -ne $((shards - 1)) ]; then
        echo "$folder has no journal yet, so the array must run from 0 with no gaps" >&2
        exit 2
    fi
fi

# Not every cluster puts a job in a cgroup, from which stabcheck would read its limits.
# Under --exclusive, only SLURM_CPUS_ON_NODE says how many cores the task has.
threads=${SLURM_CPUS_PER_TASK:-${SLURM_CPUS_ON_NODE:-1}}
megabytes=${SLURM_MEM_PER_NODE:-$((${SLURM_MEM_PER_CPU:-0} * threads))}
budgets=(--threads "$threads")
if [ "$megabytes" -gt 0 ]; then
    budgets+=(--max-memory "$((megabytes * 9 / 10))M")
fi

# With exec, the SIGTERM of a time limit or of scancel reaches the sweep itself.
exec "${STABCHECK:-stabcheck}" sweep "${budgets[@]}" "$@" \
    --shard "$SLURM_ARRAY_TASK_ID/$shards" \
    --journal "$folder/shard-$SLURM_ARRAY_TASK_ID.jsonl"
