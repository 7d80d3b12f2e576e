"""Runs three instances under traffic and faults, and checks that nothing was lost.

The seed decides which faults happen and in which order. Their exact timing depends on the machine.
"""

import argparse
import os
import random
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path

from rig import views
from rig.processes import ROOT, wait_until

from . import checks
from .decisions import Operator
from .dev_stats import check_dev_stats
from .faults import FAILOVER_FAULTS, FAULTS, Fault
from .system import DRAIN_TIMEOUT_SECONDS, INSTANCE_COUNT, System
from .traffic import Traffic

MAX_THREADS = 16
CLIENTS_PER_KIND = 2
MAX_PAUSE_SECONDS = 2
FAULTS_PER_PROGRESS_LINE = 20


def executable_file(argument: str) -> Path:
    # scripts/python changes to the directory lab/, so a relative path is resolved against the repository root.
    path = ROOT / argument
    if not path.is_file() or not os.access(path, os.X_OK):
        raise argparse.ArgumentTypeError(f"{path} is not an executable file")
    return path


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="./x chaos", description=__doc__)
    parser.add_argument("--faults", type=int, default=200, help="how many to inject; each kind comes at least once")
    parser.add_argument("--seed", type=int, default=random.randrange(10_000), help="random by default")
    parser.add_argument("--brokers", type=int, choices=[1, 3], default=1, help="3 means replication 3 and 2 in sync")
    parser.add_argument("--failover", action="store_true", help="promote a synchronous standby, and kill no instance")
    parser.add_argument(
        "--beside",
        type=executable_file,
        metavar="BINARY",
        help="test a rolling upgrade: one instance runs this other binary, starts first and creates the schema; "
        "a relative path starts at the repository root",
    )
    return parser.parse_args()


def plan_faults(rng: random.Random, kinds: list[Fault], count: int) -> list[Fault]:
    """Takes each kind of fault once, draws the rest by weight, and shuffles them."""
    weights = [fault.weight for fault in kinds]
    extra_count = max(0, count - len(kinds))
    plan = kinds + rng.choices(kinds, weights, k=extra_count)
    rng.shuffle(plan)
    return plan


def inject_and_unlock(fault: Fault, system: System, index: int, lock: threading.Lock) -> None:
    try:
        fault.inject(system, index)
    finally:
        lock.release()


def run_traffic_and_faults(system: System, traffic: Traffic, plan: list[Fault], rng: random.Random) -> None:
    with ThreadPoolExecutor(MAX_THREADS) as threads:
        tasks = [threads.submit(traffic.produce_views)]
        for _ in range(CLIENTS_PER_KIND):
            tasks.append(threads.submit(traffic.track_views))
            tasks.append(threads.submit(traffic.edit_selections))
        injections = []
        try:
            for count, fault in enumerate(plan, start=1):
                time.sleep(rng.uniform(0, MAX_PAUSE_SECONDS))
                index = rng.randrange(INSTANCE_COUNT)
                # Faults overlap in time, but this loop waits while another fault is active on the same target.
                lock = fault.target_lock(system, index)
                lock.acquire()
                injections.append(threads.submit(inject_and_unlock, fault, system, index, lock))
                if count % FAULTS_PER_PROGRESS_LINE == 0:
                    print(f"{count} faults, {len(traffic.opened_views)} views opened", flush=True)
            wait(injections)
        finally:
            traffic.stopping.set()
    # If a thread failed, `result` raises its exception.
    for task in tasks + injections:
        task.result()


def print_summary(plan: list[Fault], traffic: Traffic, resends: int) -> None:
    fault_counts = Counter(fault.inject.__name__ for fault in plan)
    print(", ".join(f"{count} {name}" for name, count in fault_counts.most_common()))
    kafka_views = traffic.generator.view_count
    http_views = len(traffic.opened_views)
    events = sum(len(selection.events) for selection in traffic.selections)
    print(f"{kafka_views} views over Kafka, {http_views} over HTTP, {events} events, {resends} resends.")
    print("Nothing was lost, doubled or out of order.")


def main() -> None:
    options = parse_options()
    print(f"Seed {options.seed}", flush=True)
    rng = random.Random(options.seed)

    system = System(options.brokers, options.failover, other_binary=options.beside)
    for number, instance in enumerate(system.instances, start=1):
        print(f"Instance {number} runs {instance.binary}", flush=True)
    wait_until("the topics exist", lambda: system.kafka.has_topic(views.TOPIC))
    traffic = Traffic(system, options.seed)
    operator = Operator(system, traffic)
    plan = plan_faults(rng, (FAILOVER_FAULTS if options.failover else FAULTS) + operator.faults(), options.faults)
    run_traffic_and_faults(system, traffic, plan, rng)

    for instance in system.instances:
        instance.wait_until_ready()
    wait_until("everything has drained", lambda: checks.has_drained(system), DRAIN_TIMEOUT_SECONDS, interval=1)
    # Without any traffic, the checks below would pass and prove nothing.
    assert traffic.opened_views and traffic.selections
    checks.check_counters(system, traffic)
    resends = checks.check_events(system, traffic, operator)
    checks.check_popularity(system, operator)
    check_dev_stats(system, traffic, operator)
    checks.check_erasures(system, operator)
    checks.check_links(traffic, operator)
    checks.check_feeds(system, traffic)
    print_summary(plan, traffic, resends)


if __name__ == "__main__":
    main()
