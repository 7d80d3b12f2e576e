"""The ways in which the benchmarks measure throughput and latency."""

import os
import re
import signal
import time
from collections.abc import Callable, Iterator, Sequence

from rig.postgres import POSTGRES_BIN
from rig.processes import Process, command_output, temp_dir, wait_until

# A row maps each unit to the measured value, for example {"events/s": 97_100, "MB": 143}.
Row = dict[str, float]
# A benchmark returns its rows by name.
Results = dict[str, Row]

SERVICE_NAME = "pin-engagement"
# Each run of pgbench or wrk takes this long.
RUN_SECONDS = 10
BACKLOG_TIMEOUT_SECONDS = 3600
WARM_UP_POLL_SECONDS = 0.25
# Asking for the progress takes CPU time from the process that is measured. So while the clock runs, we wait for
# this share of the estimated remaining time before we ask again.
POLL_SHARE = 0.3
MIN_POLL_SECONDS = 0.1
# This share of a backlog is not timed. It lets a JVM compile its code, and a consumer group settle.
WARM_UP_SHARE = 0.2
ROUND_VARIABLE = "PIN_BENCH_ROUND"


def in_turn(contestants: Sequence[str]) -> list[str]:
    """The order for this round. Over several rounds, each contestant runs first, last and in between."""
    first = int(os.environ.get(ROUND_VARIABLE, "0")) % len(contestants)
    return [*contestants[first:], *contestants[:first]]


def paced_range(count: int, per_second: int) -> Iterator[int]:
    """Yields the same numbers as `range(count)`, at a steady rate."""
    started_at = time.monotonic()
    for index in range(count):
        due_at = started_at + index / per_second
        time.sleep(max(0, due_at - time.monotonic()))
        yield index


def percentiles(milliseconds: list[float]) -> Row:
    ordered = sorted(milliseconds)
    return {"p50 ms": ordered[len(ordered) // 2], "p99 ms": ordered[len(ordered) * 99 // 100]}


def elapsed_seconds(work: Callable[[], object]) -> float:
    started_at = time.monotonic()
    work()
    return time.monotonic() - started_at


def measure_backlog(process: Process, count_processed: Callable[[], int], total: int) -> Row:
    """Measures how fast a process works through a backlog of `total` events, and then stops the process.

    The clock starts after the warm-up, which is the same for every contestant.
    """

    def progress() -> int:
        process.assert_running()
        return count_processed()

    def count_after_warm_up() -> int:
        count = progress()
        return count if count >= total * WARM_UP_SHARE else 0

    count_at_start = wait_until("the warm-up ends", count_after_warm_up, BACKLOG_TIMEOUT_SECONDS, WARM_UP_POLL_SECONDS)
    started_at = time.monotonic()

    def has_finished() -> bool:
        count = progress()
        if count_at_start < count < total:
            elapsed = time.monotonic() - started_at
            remaining = elapsed * (total - count) / (count - count_at_start)
            # The first estimates rest on few events, so they must not cause a long wait.
            time.sleep(min(elapsed, POLL_SHARE * remaining))
        return count >= total

    wait_until("the last result", has_finished, BACKLOG_TIMEOUT_SECONDS, MIN_POLL_SECONDS)
    seconds = time.monotonic() - started_at

    row = {"events/s": (total - count_at_start) / seconds, "MB": process.peak_megabytes()}
    process.stop(signal.SIGTERM)
    return row


def pgbench(database_url: str, script: str, clients: int, seconds: int = RUN_SECONDS) -> float:
    """Returns the transactions per second. Like the service, pgbench uses prepared statements."""
    script_file = temp_dir() / "script.sql"
    script_file.write_text(script)
    report = command_output(
        POSTGRES_BIN / "pgbench",
        "--no-vacuum",
        "--protocol=prepared",
        f"--client={clients}",
        f"--time={seconds}",
        f"--file={script_file}",
        database_url,
    )
    return float(re.findall(r"tps = ([\d.]+)", report)[0])


def wrk(url: str, script: str, clients: int, seconds: int = RUN_SECONDS) -> float:
    """Runs wrk with a Lua script, and returns the requests per second. Every request must succeed."""
    script_file = temp_dir() / "script.lua"
    script_file.write_text(script)
    report = command_output(
        "wrk",
        "--threads=1",
        f"--connections={clients}",
        f"--duration={seconds}",
        "--timeout=10",
        f"--script={script_file}",
        url,
    )
    assert "Non-2xx" not in report and "Socket errors" not in report, report
    return float(re.findall(r"Requests/sec:\s+([\d.]+)", report)[0])
