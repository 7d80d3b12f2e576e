"""Child processes, ports, temporary directories and waiting.

When the interpreter exits, it stops every process and deletes every directory that this module made.
"""

import atexit
import itertools
import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
import uuid
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, TypeVar

T = TypeVar("T")

ROOT = Path(__file__).parents[2]
JAVA = ["java", "-Dorg.slf4j.simpleLogger.defaultLogLevel=warn"]
LOG_TAIL_BYTES = 900
STOP_TIMEOUT_SECONDS = 30

TEMP_ROOT = Path(tempfile.mkdtemp(prefix="pin-lab-"))
# PostgreSQL may run as another user, who must be able to reach its data directory.
TEMP_ROOT.chmod(0o755)
atexit.register(shutil.rmtree, TEMP_ROOT, ignore_errors=True)
# Python skips the atexit handlers on SIGTERM, unless the signal leads to a normal exit.
signal.signal(signal.SIGTERM, lambda _signal, _frame: sys.exit("terminated"))

# The servers use ports below the range that the kernel gives to outgoing connections, so a server's port is still
# free when the server restarts. The process id selects a block, so two runs at once rarely try the same ports.
FIRST_PORT = 20_000
PORT_BLOCKS = 100
PORTS_PER_BLOCK = 100
_ports = itertools.count(FIRST_PORT + (os.getpid() % PORT_BLOCKS) * PORTS_PER_BLOCK)


def free_port() -> int:
    while True:
        port = next(_ports)
        with socket.socket() as probe:
            is_in_use = probe.connect_ex(("127.0.0.1", port)) == 0
        if not is_in_use:
            return port


def temp_dir() -> Path:
    return Path(tempfile.mkdtemp(dir=TEMP_ROOT))


def wait_until(description: str, condition: Callable[[], T], timeout: float = 120, interval: float = 0.1) -> T:
    """Calls `condition` until it returns a true value, and returns that value. Both times are in seconds."""
    deadline = time.monotonic() + timeout
    while True:
        value = condition()
        if value:
            return value
        assert time.monotonic() < deadline, f"not within {timeout:.0f} s: {description}"
        time.sleep(interval)


def command_output(*command: object) -> str:
    """Runs a command that must succeed, and returns its standard output."""
    arguments = [str(argument) for argument in command]
    return subprocess.run(arguments, check=True, stdout=subprocess.PIPE, text=True).stdout


def class_path(name: str) -> str:
    """Returns the Java class path of a set of jars, such as "kafka". The first call downloads them."""
    return command_output(ROOT / "scripts/jars", name).strip()


class Process:
    """A child process that writes its standard output and standard error to a log file."""

    def __init__(self, command: Sequence[object], **popen_options: Any) -> None:
        arguments = [str(argument) for argument in command]
        self.log = TEMP_ROOT / f"{uuid.uuid4().hex}.log"
        with self.log.open("wb") as log:
            self.child = subprocess.Popen(arguments, stdin=subprocess.DEVNULL, stdout=log, stderr=log, **popen_options)
        atexit.register(self.stop)

    def assert_running(self) -> None:
        assert self.child.poll() is None, f"exited {self.child.returncode}: {self._log_tail()!r}"

    def peak_megabytes(self) -> float:
        """Returns the most resident memory that the process has used, or zero if it has just exited."""
        status = Path(f"/proc/{self.child.pid}/status").read_text()
        for line in status.splitlines():
            if line.startswith("VmHWM:"):
                kilobytes = int(line.split()[1])
                return kilobytes / 1024
        return 0

    def wait_for_success(self) -> None:
        """Waits until the process exits, and fails unless its exit status is zero."""
        assert self.child.wait() == 0, self._log_tail()

    def stop(self, signal_number: int = signal.SIGKILL) -> None:
        self.child.send_signal(signal_number)
        self.child.wait(STOP_TIMEOUT_SECONDS)

    def _log_tail(self) -> bytes:
        return self.log.read_bytes()[-LOG_TAIL_BYTES:]
