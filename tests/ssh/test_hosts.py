"""The status of other hosts, through OpenSSH's own client and a server on the loopback address."""

import contextlib
import os
import socket
import subprocess

import pytest
from simulator import gpu, user


@pytest.fixture
def hosts(sim):
    """`up` is this simulated machine behind a real sshd. `mute` accepts and never answers, and `down` refuses."""
    with contextlib.suppress(PermissionError):
        os.makedirs("/run/sshd", exist_ok=True)
    folder = sim.folder
    for key in ("host", "user"):
        subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", folder / key], check=True)
    with socket.create_server(("127.0.0.1", 0)) as mute, socket.socket() as down:
        down.bind(("127.0.0.1", 0))
        with socket.create_server(("127.0.0.1", 0)) as free:
            ports = {
                "up": free.getsockname()[1],
                "mute": mute.getsockname()[1],
                "down": down.getsockname()[1],
            }
        (folder / "banner").write_text("Welcome {friend}\n")
        (folder / "sshd.conf").write_text(
            f"ListenAddress 127.0.0.1:{ports['up']}\nHostKey {folder}/host\nAuthorizedKeysFile {folder}/user.pub\n"
            f"StrictModes no\nPidFile none\nBanner {folder}/banner\nSetEnv "
            + " ".join(f"{name}={value}" for name, value in sim.env.items())
        )
        server = sim.spawn(["/usr/sbin/sshd", "-D", "-e", "-f", folder / "sshd.conf"])
        assert "listening" in server.stderr.readline()
        (folder / "ssh.conf").write_text(
            f"HostName 127.0.0.1\nIdentityFile {folder}/user\nStrictHostKeyChecking no\nUserKnownHostsFile {folder}/known\n"
            + "".join(f"Host {name}\nPort {port}\n" for name, port in ports.items())
        )
        (folder / "own").mkdir()
        (folder / "own/ssh").write_text(f'#!/bin/sh\nexec /usr/bin/ssh -F {folder}/ssh.conf "$@"\n')
        (folder / "own/ssh").chmod(0o755)
        yield {"env": {"PATH": f"{folder}/own:{sim.env['PATH']}", "CUDA_VISIBLE_DEVICES": ""}}


def test_hosts_are_asked_through_ssh_and_one_that_is_down_costs_a_row(sim, hosts):
    sim.set([gpu()] * 2)
    sim.running(**user("alice"))
    lines = sim.out("status", "--timeout", "4", "--host", "down", "mute", "up", **hosts).splitlines()
    assert ("refused" in lines[1], "no answer within 4s" in lines[2]) == (True, True)
    assert [line.split()[:2] for line in lines[3:]] == [["up", "0"], ["up", "1"]], lines
    assert lines[3].endswith("alice (claimed)")
    up, down = sim.json("status", "--host", "up,down", **hosts)["hosts"]
    assert (up["claims"][0]["user"], up["error"], "devices" in down) == ("alice", None, False)
    assert "not the name of a host" in sim.out("status", "--host=-V", code=1, **hosts)
