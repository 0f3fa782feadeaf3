#!/usr/bin/env bash
# Runs sweep.sbatch on a real one-node Slurm. Needs root, slurm-wlm, munge, iproute2 and jq.
#
#   test-slurm.sh PATH-TO-STABCHECK
set -euo pipefail

STABCHECK=$(realpath "$1")
export STABCHECK
script=$(realpath "$(dirname "$0")/sweep.sbatch")

# In a network namespace of its own, the cluster has only loopback and meets no other.
if [ "${2:-}" != inside ]; then
    exec unshare --net "$0" "$STABCHECK" inside
fi

start_cluster() {
    ip link set lo up
    # The resolver ignores loopback's first address when it decides whether IPv4 is configured.
    ip address add 127.0.0.2/8 dev lo
    local host
    host=$(hostname -s)
    export SLURM_CONF=$PWD/slurm.conf
    cat >slurm.conf <<CONF
ClusterName=stabcheck
SlurmctldHost=$host(127.0.0.1)
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
AuthInfo=socket=$PWD/munge.socket
StateSaveLocation=$PWD/state
SlurmdSpoolDir=$PWD/spool
SlurmctldPidFile=$PWD/slurmctld.pid
SlurmdPidFile=$PWD/slurmd.pid
SlurmctldLogFile=$PWD/slurmctld.log
SlurmdLogFile=$PWD/slurmd.log
ProctrackType=proctrack/linuxproc
SelectType=select/cons_tres
SlurmdParameters=config_overrides
SchedulerParameters=batch_sched_delay=0,sched_interval=1
NodeName=$host NodeAddr=127.0.0.1 CPUs=3 RealMemory=2000
PartitionName=all Nodes=ALL Default=YES
CONF
    mkdir state spool
    mungekey --create --keyfile=munge.key
    munged --key-file="$PWD/munge.key" --socket="$PWD/munge.socket" --pid-file="$PWD/munged.pid" \
        --log-file="$PWD/munged.log" --seed-file="$PWD/munged.seed"
    slurmctld
    slurmd
}

stop_cluster() {
    local code=$?
    set +e
    [ "$code" = 0 ] || tail -n 20 ./*.out ./slurm*.log >&2
    scancel --user="$(id -un)"
    local daemon
    for daemon in ./slurmd.pid ./slurmctld.pid ./munged.pid; do
        daemon=$(cat "$daemon") && kill "$daemon" && eventually has_ended "$daemon"
    done
    rm -rf "$folder"
    exit "$code"
}

eventually() {
    for _ in $(seq 600); do
        "$@" && return
        sleep 0.2
    done
    echo "gave up waiting for: $*" >&2
    return 1
}

exits() {
    local expected=$1 code=0
    shift
    "$@" || code=$?
    [ "$code" = "$expected" ] || { echo "exit $code, not $expected: $*" >&2 && return 1; }
}

has_ended() { ! grep -qs '^State:[[:space:]]*[^Z[:space:]]' "/proc/$1/status"; }
queue_is_empty() { [ -z "$(squeue --noheader)" ]; }
has_instances() { [ "$(grep -sc '^{"instance"' "$1")" -ge "$2" ] 2>/dev/null; }
results() { jq 'del(.. | .statistics?)' "$1"; }

folder=$(mktemp -d)
chmod 755 "$folder"
cd "$folder"
trap stop_cluster EXIT
start_cluster

echo "Three shards and a dependent merge give the report of the whole sweep."
sweep=(random-token --up-to 4 --scheduler central --fairness unfair --property convergence --keep-going)
job=$(sbatch --parsable --array=0-2 --mem=500M "$script" whole "${sweep[@]}")
exits 1 timeout 120 sbatch --wait --mem=500M --dependency="afterany:$job" \
    --wrap "'$STABCHECK' merge whole/shard-*.jsonl --json >merged.json"
exits 1 "$STABCHECK" sweep "${sweep[@]}" --json >alone.json
diff <(results alone.json) <(results merged.json)
jq -e '.sizes[2].violating == 83' merged.json >/dev/null
"$STABCHECK" replay merged.json

echo "One task that is submitted again keeps its shard, and under --exclusive has every core."
rm whole/shard-1.jsonl
cat >logged <<'SCRIPT'
#!/bin/sh
echo "$@" >arguments
exec "$REAL" "$@"
SCRIPT
chmod +x logged
exits 1 env REAL="$STABCHECK" STABCHECK="$PWD/logged" \
    timeout 120 sbatch --wait --array=1 --exclusive --mem=500M "$script" whole "${sweep[@]}"
grep -q -- '--threads 3 .*--shard 1/3 ' arguments
exits 1 "$STABCHECK" merge whole/shard-*.jsonl --json >merged.json
diff <(results alone.json) <(results merged.json)
exits 2 timeout 120 sbatch --wait --array=1 --mem=500M "$script" empty "${sweep[@]}"

echo "A cancelled array is undecided, and the same submission goes on from where it was."
submit=(sbatch --parsable --array=0-1 --mem=500M "$script" endless fair-token --up-to 7 --property remark2)
journal=endless/shard-1.jsonl
finished=0
for _ in first second; do
    job=$("${submit[@]}")
    eventually has_instances "$journal" $((finished + 10))
    scancel "$job"
    eventually queue_is_empty
    finished=$(grep -c '^{"instance"' "$journal")
done
[ -z "$(sort "$journal" | uniq -d)" ]
exits 3 "$STABCHECK" merge endless/shard-*.jsonl >/dev/null
echo "Slurm: passed"
