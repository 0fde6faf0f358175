"""Two hosts, and a real Slurm on them, inside one machine. They need root.

A host is a process that holds network, host-name and mount namespaces of its own. One veth pair
joins the two, and there is no route out. The namespaces have no names, so they end with the tests.
"""
import contextlib
import os
import shlex
import subprocess
import time

ADDRESSES = {"node1": "10.77.0.1", "node2": "10.77.0.2"}
LINK = "link0"
MPI_SETTINGS = {
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_pml": "ob1",
    "OMPI_MCA_btl_tcp_if_include": LINK,
    "OMPI_MCA_oob_tcp_if_include": LINK,
    "OMPI_MCA_mpi_yield_when_idle": "1",
    "OMPI_MCA_hwloc_base_binding_policy": "none",
}


def wait_until(condition, what, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.05)


def hosts_unavailable():
    """Why there can be no test hosts here, or None."""
    if os.geteuid() != 0:
        return "test hosts need root"
    probe = "unshare --net --uts --mount ip link add type veth"
    result = subprocess.run(probe, shell=True, capture_output=True, text=True)
    return f"cannot make test hosts: {result.stderr.strip()}" if result.returncode else None


class Hosts(contextlib.ExitStack):
    """The hosts share all files but those under `local`, where each sees its own `disk(host)`."""

    def __init__(self, directory):
        super().__init__()
        self.directory = directory
        self.local = directory / "local"
        self.environment = os.environ | MPI_SETTINGS
        self.pids = {}

    def disk(self, host):
        return self.directory / f"{host}-disk"

    def start(self):
        names = self.directory / "hosts"
        lines = [f"{address} {host}\n" for host, address in ADDRESSES.items()]
        names.write_text("".join(["127.0.0.1 localhost\n", *lines]))
        self.local.mkdir()
        for host in ADDRESSES:
            holder = self.enter_context(subprocess.Popen(
                ["unshare", "--net", "--uts", "--mount", "sh", "-c", "echo ready; exec cat"],
                stdin=subprocess.PIPE, stdout=subprocess.PIPE))
            assert holder.stdout.readline() == b"ready\n"
            self.pids[host] = holder.pid
            self.disk(host).mkdir()
            self.check(host, "hostname", host)
            self.check(host, "mount", "--bind", names, "/etc/hosts")
            self.check(host, "mount", "--bind", self.disk(host), self.local)
        self.check("node1", "ip", "link", "add", LINK, "type", "veth",
                   "peer", "name", LINK, "netns", self.pids["node2"])
        for host, address in ADDRESSES.items():
            self.check(host, "ip", "address", "add", f"{address}/24", "dev", LINK)
            self.check(host, "ip", "link", "set", LINK, "up")
            self.check(host, "ip", "link", "set", "lo", "up")

        # mpirun calls this in place of ssh, with the only other host's name and a command.
        login = self.directory / "login"
        enter = shlex.join(self.on("node2", "env", "-i", f"PATH={os.environ['PATH']}",
                                   f"HOME={self.directory}", "sh", "-c"))
        login.write_text(f'#!/bin/sh\nshift\nexec {enter} "$*"\n')
        login.chmod(0o755)

    def on(self, host, *command, cwd="/"):
        enter = ["nsenter", "--target", self.pids[host], "--net", "--uts", "--mount", "--root"]
        return [str(word) for word in [*enter, "env", "--chdir", cwd, *command]]

    def check(self, host, *command, cwd="/"):
        result = subprocess.run(self.on(host, *command, cwd=cwd), env=self.environment,
                                capture_output=True, text=True, timeout=120)
        assert result.returncode == 0, result.stderr
        return result.stdout.strip()

    def mpirun(self, *command, cwd):
        """Ranks 0 and 2 run on node1, and 1 and 3 on node2."""
        launch = ["mpirun", "--host", "node1:2,node2:2", "--map-by", "node",
                  "--mca", "plm_rsh_agent", self.directory / "login"]
        return subprocess.run(self.on("node1", *launch, *command, cwd=cwd), env=self.environment,
                              capture_output=True, text=True, timeout=120)


class Slurm(contextlib.ExitStack):
    """A controller on node1, and four CPUs on each node."""

    def __init__(self, hosts):
        super().__init__()
        self.hosts = hosts
        self.state = hosts.directory / "slurm"

    def configure(self):
        settings = {
            "ClusterName": "leanset",
            "SlurmctldHost": "node1",
            "SlurmUser": "root",
            "StateSaveLocation": self.state / "controller",
            "SlurmctldPidFile": self.state / "controller.pid",
            "SlurmdPidFile": self.state / "%n.pid",
            "SlurmdSpoolDir": self.state / "%n",
            "TmpFS": self.state / "%n",  # PMIx wants one for each node
            # A requeued job waits for its credential to expire, and then for the scheduler.
            "AuthInfo": f"socket={self.state}/munge,cred_expire=5",
            "SchedulerParameters": "sched_interval=1,batch_sched_delay=0",
            "CommunicationParameters": "NoCtldInAddrAny,NoInAddrAny",
            "ProctrackType": "proctrack/linuxproc",
            "TaskPlugin": "task/none",
            "SelectType": "select/cons_tres",
            "SelectTypeParameters": "CR_CPU",
            "SlurmdParameters": "config_overrides",
            "MailProg": "/bin/true",
            "KillWait": 5,
            "NodeName": "node[1-2] CPUs=4",
            "PartitionName": "all Nodes=ALL Default=YES",
        }
        for name in ["controller", *ADDRESSES]:
            (self.state / name).mkdir(parents=True)
        path = self.state / "slurm.conf"
        path.write_text("".join(f"{name}={value}\n" for name, value in settings.items()))
        # Naming a plugin keeps slurmd from probing the machine's control groups.
        (self.state / "cgroup.conf").write_text("CgroupPlugin=cgroup/v1\n")
        self.hosts.environment["SLURM_CONF"] = str(path)

    def daemon(self, host, *command):
        log = self.enter_context(open(self.state / f"{command[0]}-{host}.log", "w"))
        process = self.enter_context(subprocess.Popen(
            self.hosts.on(host, "setpriv", "--pdeathsig", "TERM", *command),
            env=self.hosts.environment, stdout=log, stderr=log))
        self.callback(process.terminate)

    def start(self):
        self.configure()
        munge = self.state / "munge"
        self.ask("mungekey", "--create", f"--keyfile={munge}.key")
        # --force, because the tests' directory is closed to other users.
        self.daemon("node1", "munged", "--foreground", "--force", f"--socket={munge}",
                    *(f"--{kind}-file={munge}.{kind}" for kind in ["key", "pid", "seed"]))
        wait_until(munge.exists, "munged")
        self.daemon("node1", "slurmctld", "-D")
        for host in ADDRESSES:
            self.daemon(host, "slurmd", "-D", "-N", host)
        wait_until(lambda: self.ask("sinfo", "-h", "-o", "%D %t") == "2 idle", "the nodes")
        self.callback(self.drain)

    def ask(self, *command, cwd="/"):
        return self.hosts.check("node1", *command, cwd=cwd)

    def wait(self):
        wait_until(lambda: not self.ask("squeue", "-h"), "the queue to empty")

    def drain(self):
        self.ask("scancel", "--partition=all")
        self.wait()

    def describe(self, job):
        fields = self.ask("scontrol", "--oneliner", "show", "job", job).split()
        return dict(field.split("=", 1) for field in fields if "=" in field)
