"""The system under test: Kafka, PostgreSQL, ClickHouse and three instances of the service."""

import threading
from pathlib import Path

import psycopg

from rig.clickhouse import ClickHouse
from rig.deployment import BINARY, NO_RATE_LIMIT, Deployment, Instance
from rig.kafka import Kafka
from rig.link import Link
from rig.postgres import Postgres, query_int, with_port
from rig.processes import temp_dir, wait_until

INSTANCE_COUNT = 3
CLICKHOUSE_DATABASE = "pin"
DRAIN_TIMEOUT_SECONDS = 300
# These Kafka consumer timeouts are shorter than the defaults, so that a fault of a few seconds exceeds them.
SESSION_TIMEOUT_SECONDS = 2
MAX_POLL_INTERVAL_SECONDS = 4


class System:
    def __init__(self, broker_count: int, has_standby: bool, other_binary: Path | None = None) -> None:
        """Starts everything. If `other_binary` is given, the first instance runs it instead of the current binary."""
        self.kafka = Kafka(broker_count)
        self.clickhouse = ClickHouse()
        self.postgres_settings = ["shared_buffers=256MB"]
        if has_standby:
            self.postgres_settings.append("synchronous_standby_names=*")
        self.postgres = Postgres(*self.postgres_settings)
        self.standby = self.start_standby() if has_standby else None
        # The checks and the commands use this link. It leads to the primary after a failover too.
        self.own_link = Link(self.postgres.port)
        self.database_url = with_port(self.postgres.create_database(), self.own_link.port)

        kafka_config = temp_dir() / "kafka.properties"
        kafka_config.write_text(
            f"session.timeout.ms={SESSION_TIMEOUT_SECONDS * 1000}\n"
            f"max.poll.interval.ms={MAX_POLL_INTERVAL_SECONDS * 1000}\n"
        )
        settings = {
            **NO_RATE_LIMIT,
            "PIN_KAFKA_CONFIG": str(kafka_config),
            "PIN_CLICKHOUSE_URL": self.clickhouse.url(CLICKHOUSE_DATABASE),
            "PIN_VIEW_IDLE_SECONDS": "2",
            "PIN_CONSUMER_LANES": "1",
        }
        self.deployment = Deployment(self.kafka, self.database_url, **settings)

        # Each instance reaches PostgreSQL through its own link, so that a fault can cut off one instance.
        self.links = [Link(self.postgres.port) for _ in range(INSTANCE_COUNT)]
        binaries = [BINARY] * INSTANCE_COUNT
        if other_binary is not None:
            binaries[0] = other_binary
        # Each instance is ready before the next one starts. So the other binary creates the schema, and the current
        # binary migrates it while the other one is running, as in a rolling upgrade.
        self.instances = []
        for binary, link in zip(binaries, self.links, strict=True):
            self.instances.append(self._start_instance(binary, link))
        # The last instance always runs the current binary.
        self.current_instance = self.instances[-1]

        # A fault holds the lock of its target, so that no target has two faults at once.
        self.kafka_lock = threading.Lock()
        self.postgres_lock = threading.Lock()
        self.clickhouse_lock = threading.Lock()
        self.operator_lock = threading.Lock()
        self.instance_locks = [threading.Lock() for _ in self.instances]

    def start_standby(self) -> Postgres:
        return Postgres(*self.postgres_settings, standby_of=self.postgres)

    def wait_for_number(self, query: str, expected: int) -> None:
        def has_number() -> bool:
            try:
                return query_int(self.database_url, query) == expected
            except psycopg.OperationalError:
                return False

        wait_until(f"{query} gives {expected}", has_number, DRAIN_TIMEOUT_SECONDS, interval=0.2)

    def _start_instance(self, binary: Path, link: Link) -> Instance:
        url_through_link = with_port(self.database_url, link.port)
        return self.deployment.serve(binary=binary, PIN_DATABASE_URL=url_through_link).wait_until_ready()
