"""The system under test, and what can be done to it. Each fault heals before it returns."""

import contextlib
import signal
import threading
import time
from collections.abc import Callable

import psycopg

from rig.kafka import Kafka
from rig.postgres import Postgres, sql
from rig.processes import folder
from rig.product import UNLIMITED, Deployment

from .link import Link

# Shorter than the defaults, so that a fault can outlast them in little time.
SESSION_SECONDS, POLL_SECONDS = 2, 4
TABLES = ("user_activity.property_object_view_stats", "user_activity.user_actions", "engagement.outbox")


class System:
    def __init__(self) -> None:
        self.kafka, self.postgres = Kafka(), Postgres("shared_buffers=256MB")
        config = folder() / "kafka.properties"
        config.write_text(f"session.timeout.ms={SESSION_SECONDS}000\nmax.poll.interval.ms={POLL_SECONDS}000\n")
        settings = {
            **UNLIMITED,
            "PIN_KAFKA_CONFIG": str(config),
            "PIN_VIEW_IDLE_SECONDS": "2",
            "PIN_CONSUMER_LANES": "1",
        }
        self.deployment = Deployment(self.kafka, self.postgres.database(), **settings)
        self.database, self.links = self.deployment.database, [Link(self.postgres.port) for _ in range(3)]
        urls = (self.database.replace(f":{self.postgres.port}/", f":{link.port}/") for link in self.links)
        self.instances = [self.deployment.serve(PIN_DATABASE_URL=url).ready() for url in urls]
        # Faults overlap, but never two on one target.
        self.busy = {target: threading.Lock() for target in ("kafka", "postgres", "0", "1", "2")}


def kill(system: System, which: int) -> None:
    system.instances[which].assert_running()
    system.instances[which].stop()
    system.instances[which].start()


def freeze(system: System, which: int) -> None:
    system.instances[which].child.send_signal(signal.SIGSTOP)
    time.sleep(SESSION_SECONDS + 1.5)
    system.instances[which].child.send_signal(signal.SIGCONT)


def cut_link(system: System, which: int) -> None:
    system.links[which].cut()
    time.sleep(1.5)
    system.links[which].accepting = True


def silence_link(system: System, which: int) -> None:
    system.links[which].flowing.clear()
    time.sleep(POLL_SECONDS + 1)
    system.links[which].flowing.set()


def crash_postgres(system: System, _: int) -> None:
    system.postgres.crash()
    system.postgres.start()


def restart_broker(system: System, _: int) -> None:
    system.kafka.process.stop()
    system.kafka.start()


def reset_offsets(system: System, _: int) -> None:
    """Kafka refuses to move a live group. The consumers go back to the database's offsets and move it themselves."""
    with contextlib.suppress(psycopg.errors.DeadlockDetected):
        sql(system.database, "UPDATE engagement.consumer_offsets SET next_offset = 0")


def lock_table(system: System, which: int) -> None:
    sql(system.database, f"BEGIN; LOCK {TABLES[which]}; SELECT pg_sleep({POLL_SECONDS + 1}); COMMIT")


# Each with its target, or None for one of the instances, and how often it is drawn.
FAULTS: list[tuple[Callable[[System, int], None], str | None, int]] = [
    (kill, None, 10),
    (freeze, None, 5),
    (cut_link, None, 6),
    (silence_link, None, 3),
    (crash_postgres, "postgres", 3),
    (reset_offsets, "postgres", 2),
    (lock_table, "postgres", 2),
    (restart_broker, "kafka", 1),
]
