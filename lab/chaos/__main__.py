"""The seed fixes the faults and their order. Timing is the machine's."""

import argparse
import random
import time
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

from rig import views
from rig.processes import until

from . import verdict
from .faults import FAULTS, System
from .traffic import Traffic

parser = argparse.ArgumentParser(prog="./x chaos", description=__doc__)
parser.add_argument("--faults", type=int, default=200, help="each kind comes at least once")
parser.add_argument("--seed", type=int, default=random.randrange(10_000))
options = parser.parse_args()
print(f"Seed {options.seed}", flush=True)

chance = random.Random(options.seed)
plan = FAULTS + chance.choices(FAULTS, [weight for _, _, weight in FAULTS], k=max(0, options.faults - len(FAULTS)))
chance.shuffle(plan)
system = System()
until("the topics exist", lambda: views.TOPIC in system.kafka.admin.list_topics(timeout=10).topics)
traffic = Traffic(system, options.seed)


def inflict(fault: Callable[[System, int], None], which: int, target: str) -> None:
    try:
        fault(system, which)
    finally:
        system.busy[target].release()


with ThreadPoolExecutor(16) as threads:
    tasks = [threads.submit(work) for work in (traffic.produce, *[traffic.browse, traffic.curate] * 2)]
    try:
        for count, (fault, target, _) in enumerate(plan, 1):
            time.sleep(chance.uniform(0, 2))
            which = chance.randrange(3)
            system.busy[target or str(which)].acquire()
            tasks.append(threads.submit(inflict, fault, which, target or str(which)))
            if count % 20 == 0:
                print(f"{count} faults, {len(traffic.opened)} views opened", flush=True)
    finally:
        traffic.stopping.set()
for task in tasks:
    task.result()

for instance in system.instances:
    instance.ready()
until("everything has drained", lambda: verdict.has_drained(system), 300, 1)
assert traffic.opened and traffic.selections
verdict.check_counters(system, traffic)
resends = verdict.check_events(system, traffic)
verdict.check_feeds(system, traffic)

events = sum(len(selection.events) for selection in traffic.selections)
print(", ".join(f"{count} {name}" for name, count in Counter(fault.__name__ for fault, _, _ in plan).most_common()))
print(f"{traffic.load.views} views over Kafka, {len(traffic.opened)} over HTTP, {events} events, {resends} resends.")
print("Nothing was lost, doubled or out of order.")
