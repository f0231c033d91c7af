#!/bin/sh
# A real Slurm cluster of two nodes on this machine's loopback, for the tests.
#
#   scripts/slurm.sh install         installs Debian's packages, as root
#   scripts/slurm.sh serve DIR PORT  writes DIR/slurm.conf, and runs on PORT to PORT + 2 until its input closes
#
# Clients need SLURM_CONF=DIR/slurm.conf. Nothing is authenticated, so do not serve on a machine that others use.
set -eu
PATH=$PATH:/usr/sbin

configure() {
    cat <<EOF
ClusterName=test
SlurmctldHost=$(hostname -s)(127.0.0.1)
SlurmctldPort=$1
SlurmUser=$(id -un)
SlurmdUser=$(id -un)
AuthType=auth/none
CredType=cred/none
CommunicationParameters=NoInAddrAny,NoCtldInAddrAny
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
MailProg=/bin/true
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=sched_interval=1,batch_sched_delay=0
SlurmdParameters=config_overrides
ReturnToService=2
MaxArraySize=3
StateSaveLocation=$PWD/state
SlurmdSpoolDir=$PWD/spool-%n
SlurmctldPidFile=$PWD/slurmctld.pid
SlurmdPidFile=$PWD/slurmd-%n.pid
NodeName=one NodeHostname=$(hostname -s) NodeAddr=127.0.0.1 Port=$(($1 + 1)) CPUs=1
NodeName=two NodeHostname=$(hostname -s) NodeAddr=127.0.0.1 Port=$(($1 + 2)) CPUs=1
PartitionName=main Nodes=one,two Default=YES State=UP
PartitionName=other Nodes=one,two State=UP
EOF
}

stop() {
    scancel --user="$(id -un)" || true
    for _ in $(seq 20); do
        [ -n "$(squeue --noheader)" ] || break
        sleep 0.5
    done
    # shellcheck disable=SC2086
    kill $daemons
    wait
}

serve() {
    # The daemons listen at the address of the host's name.
    case $(getent ahostsv4 "$(hostname)") in
        127.*) ;;
        *) echo "$(hostname) does not resolve to a loopback address, so the cluster would be open to others" >&2; exit 3 ;;
    esac
    mkdir -p "$1"
    cd "$1"
    mkdir -p state spool-one spool-two
    configure "$2" >slurm.conf
    export SLURM_CONF="$PWD/slurm.conf"
    slurmctld -D >slurmctld.log 2>&1 &
    daemons=$!
    trap stop EXIT
    trap exit INT TERM
    for node in one two; do
        slurmd -D -N $node >slurmd-$node.log 2>&1 &
        daemons="$daemons $!"
    done
    for _ in $(seq 120); do
        if [ "$(sinfo --noheader --partition=main --states=idle --format=%D)" = 2 ]; then
            echo ready
            cat >/dev/null
            return
        fi
        sleep 0.25
    done
    tail ./*.log >&2
    exit 1
}

case ${1-} in
    install) apt-get install --yes --no-install-recommends slurmctld slurmd slurm-client ;;
    serve) serve "$2" "$3" ;;
    *) echo "usage: $0 install | serve DIR PORT" >&2; exit 2 ;;
esac
