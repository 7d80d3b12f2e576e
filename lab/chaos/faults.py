"""The faults that the chaos run injects. Each function ends its fault before it returns.

Each function gets a random index below INSTANCE_COUNT. Most use it to choose an instance.
"""

import contextlib
import signal
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import psycopg

from rig import views
from rig.kafka import Node
from rig.postgres import sql

from .system import MAX_POLL_INTERVAL_SECONDS, SESSION_TIMEOUT_SECONDS, System

# Kafka removes a consumer from its group during a freeze, because the freeze is longer than the session timeout.
FREEZE_SECONDS = SESSION_TIMEOUT_SECONDS + 1.5
# A stall blocks a database call for longer than Kafka allows between two polls of a consumer.
STALL_SECONDS = MAX_POLL_INTERVAL_SECONDS + 1
# This is longer than the relay waits for an answer, and than the controller of a cluster waits for a broker.
BROKER_FREEZE_SECONDS = 7
CLICKHOUSE_FREEZE_SECONDS = 22
CUT_SECONDS = 1.5
STANDBY_SECONDS = 3
# The random index chooses one of these, so there must be at least as many tables as instances.
TABLES_TO_LOCK = (views.COUNTERS_TABLE, "user_activity.user_actions", "engagement.outbox")


@dataclass(frozen=True)
class Fault:
    inject: Callable[[System, int], None]
    target: Literal["instance", "postgres", "kafka", "clickhouse", "operator"]
    # The plan draws a fault with a higher weight more often.
    weight: int

    def target_lock(self, system: System, index: int) -> threading.Lock:
        if self.target == "kafka":
            return system.kafka_lock
        if self.target == "postgres":
            return system.postgres_lock
        if self.target == "clickhouse":
            return system.clickhouse_lock
        if self.target == "operator":
            return system.operator_lock
        return system.instance_locks[index]


def kill(system: System, index: int) -> None:
    """Kills an instance with SIGKILL and starts it again."""
    instance = system.instances[index]
    instance.assert_running()
    instance.stop()
    instance.start()


def freeze(system: System, index: int) -> None:
    """Pauses an instance with SIGSTOP."""
    instance = system.instances[index]
    instance.child.send_signal(signal.SIGSTOP)
    time.sleep(FREEZE_SECONDS)
    instance.child.send_signal(signal.SIGCONT)


def cut_link(system: System, index: int) -> None:
    """Closes an instance's connections to PostgreSQL."""
    link = system.links[index]
    link.cut()
    time.sleep(CUT_SECONDS)
    link.restore()


def silence_link(system: System, index: int) -> None:
    """Keeps an instance's connections to PostgreSQL open, but lets no data through."""
    link = system.links[index]
    link.pause()
    time.sleep(STALL_SECONDS)
    link.resume()


def crash_postgres(system: System, _index: int) -> None:
    system.postgres.crash()
    system.postgres.start()


def fail_over(system: System, _index: int) -> None:
    """Crashes the primary and promotes the standby. In between, the address leads to the standby."""
    assert system.standby
    # A primary that restarts shows commits that no standby has yet, so we first let the standby catch up.
    sql(system.database_url, "SELECT pg_logical_emit_message(true, 'chaos', 'This commit waits for the standby')")
    system.postgres.crash()
    system.postgres = system.standby
    for link in [*system.links, system.own_link]:
        link.target_port = system.postgres.port
    time.sleep(STANDBY_SECONDS)
    system.postgres.promote()
    # Commits wait until this one is running.
    system.standby = system.start_standby()


def kill_broker(system: System, index: int) -> None:
    """Kills a broker with SIGKILL and starts it again."""
    _restart_broker(system, index, signal.SIGKILL)


def restart_broker(system: System, index: int) -> None:
    """Lets a broker hand over its partitions, as in a rolling restart."""
    _restart_broker(system, index, signal.SIGTERM)


def _restart_broker(system: System, index: int, signal_number: int) -> None:
    broker = _broker(system, index)
    broker.process.stop(signal_number)
    broker.start()
    broker.wait_until_ready()


def freeze_broker(system: System, index: int) -> None:
    """Pauses a broker with SIGSTOP."""
    process = _broker(system, index).process.child
    process.send_signal(signal.SIGSTOP)
    time.sleep(BROKER_FREEZE_SECONDS)
    process.send_signal(signal.SIGCONT)


def _broker(system: System, index: int) -> Node:
    return system.kafka.brokers[index % len(system.kafka.brokers)]


def kill_clickhouse(system: System, _index: int) -> None:
    system.clickhouse.process.stop()
    time.sleep(CUT_SECONDS)
    system.clickhouse.start()


def freeze_clickhouse(system: System, _index: int) -> None:
    """Pauses ClickHouse for longer than an insert may take. Those that were given up then arrive with their repeats."""
    process = system.clickhouse.process.child
    process.send_signal(signal.SIGSTOP)
    time.sleep(CLICKHOUSE_FREEZE_SECONDS)
    process.send_signal(signal.SIGCONT)


def reset_offsets(system: System, _index: int) -> None:
    """Makes every consumer read its topics again from the start.

    Kafka refuses to reset the offsets of a group that has members, so this resets the offsets in the database.
    The consumers then seek to those offsets themselves.
    """
    # This update can deadlock with a consumer's transaction. If PostgreSQL cancels it, the run goes on without it.
    with contextlib.suppress(psycopg.errors.DeadlockDetected):
        sql(system.database_url, "UPDATE engagement.consumer_offsets SET next_offset = 0")


def lock_table(system: System, index: int) -> None:
    sql(system.database_url, f"BEGIN; LOCK {TABLES_TO_LOCK[index]}; SELECT pg_sleep({STALL_SECONDS}); COMMIT")


FAULTS = [
    Fault(kill, target="instance", weight=10),
    Fault(freeze, target="instance", weight=5),
    Fault(cut_link, target="instance", weight=6),
    Fault(silence_link, target="instance", weight=3),
    Fault(crash_postgres, target="postgres", weight=3),
    Fault(reset_offsets, target="postgres", weight=2),
    Fault(lock_table, target="postgres", weight=2),
    Fault(kill_broker, target="kafka", weight=2),
    Fault(freeze_broker, target="kafka", weight=2),
    Fault(restart_broker, target="kafka", weight=1),
    Fault(kill_clickhouse, target="clickhouse", weight=3),
    Fault(freeze_clickhouse, target="clickhouse", weight=1),
]
# Killing an instance would hide one that cannot recover without a restart.
FAILOVER_FAULTS = [Fault(fail_over, target="postgres", weight=5)] + [
    fault for fault in FAULTS if fault.inject is not kill
]
