"""Measures how counting, auditing and rebuilding slow down as the ledger of views grows."""

import threading
import time
import uuid

from rig import views
from rig.deployment import Deployment
from rig.kafka import Kafka
from rig.postgres import Postgres, sql
from rig.processes import wait_until

from .measure import Results, Row, elapsed_seconds, measure_backlog

OBJECT_COUNT = 200_000
DAMAGED_COUNTERS = 10
# The consumer counts this many views before a command starts, so that its start-up is not measured.
WARM_UP_VIEWS = 4
LIVE_VIEW_PAUSE_SECONDS = 0.1


def recount(scale: float) -> Results:
    """Times an audit, and a rebuild that repairs ten damaged counters.

    It does so with 1 million and with 10 million events.
    """
    kafka = Kafka()
    postgres = Postgres()
    results = {}
    for event_count in (int(1_000_000 * scale), int(10_000_000 * scale)):
        results.update(_measure_recount(kafka, postgres, event_count))
    return results


def _measure_recount(kafka: Kafka, postgres: Postgres, event_count: int) -> Results:
    generator = views.ViewGenerator(OBJECT_COUNT)
    topic_prefix = f"{event_count}."
    database_url = postgres.create_database()
    deployment = Deployment(kafka, database_url, topic_prefix)
    topic = kafka.create_topic(topic_prefix + views.TOPIC)
    kafka.send(topic, generator.records(event_count))
    _measure_ingest(deployment, generator)

    sql(database_url, "VACUUM ANALYZE")
    audit_seconds = elapsed_seconds(deployment.start_command("views audit").wait_for_success)

    # The first objects of the generator have the most views.
    damaged_ids = ", ".join(f"'{object_id}'" for object_id in generator.object_ids[:DAMAGED_COUNTERS])
    sql(database_url, f"UPDATE {views.COUNTERS_TABLE} SET views_count = views_count - 1 WHERE id IN ({damaged_ids})")
    rebuild_seconds, longest_wait = _run_under_traffic(
        kafka, deployment, topic, generator.object_ids[0], "views rebuild"
    )
    assert deployment.command_json("views audit")["verdict"] == "clean"

    return {
        f"{event_count:,} rebuild": {"events/s": event_count / rebuild_seconds, "longest wait s": longest_wait},
        f"{event_count:,} audit": {"s": audit_seconds},
    }


def _run_under_traffic(
    kafka: Kafka, deployment: Deployment, topic: str, object_id: str, command: str
) -> tuple[float, float]:
    """Runs a command while new views arrive. Returns its seconds, and the most that a view waited to be counted.

    The views belong to `object_id`, whose counter the command must lock.
    """
    consumer = deployment.serve("views")
    producer = kafka.producer(linger_ms=0)
    stopping = threading.Event()
    latencies: list[float] = []

    def send_view_and_wait() -> None:
        view = views.View(str(uuid.uuid4()), object_id, duration_seconds=1, timestamp=int(time.time()))
        key, value = views.view_ended_record(view.id, view)
        producer.produce(topic, key=key, value=value)
        query = f"SELECT 1 FROM {views.LEDGER_TABLE} WHERE id = %s"
        wait_until("the view is counted", lambda: sql(deployment.database_url, query, view.id), interval=0.01)

    def send_views() -> None:
        while not stopping.wait(LIVE_VIEW_PAUSE_SECONDS):
            latencies.append(elapsed_seconds(send_view_and_wait))

    traffic = threading.Thread(target=send_views)
    traffic.start()
    wait_until("the consumer has joined", lambda: len(latencies) >= WARM_UP_VIEWS)
    latencies.clear()
    seconds = elapsed_seconds(deployment.start_command(command).wait_for_success)
    stopping.set()
    traffic.join()
    consumer.stop()
    return seconds, max(latencies)


def growth(scale: float) -> Results:
    """Counts a million events into a ledger that already holds 0, 5 million or 20 million views.

    It does so with random and with time-ordered view ids.
    """
    event_count = int(1_000_000 * scale)
    ledger_sizes = (0, int(5_000_000 * scale), int(20_000_000 * scale))
    kafka = Kafka()
    postgres = Postgres("maintenance_work_mem=1GB")

    results = {}
    for id_kind in ("random", "ordered"):
        generator = views.ViewGenerator(OBJECT_COUNT, ordered_ids=(id_kind == "ordered"))
        topic_prefix = f"{id_kind}."
        topic = kafka.create_topic(topic_prefix + views.TOPIC)
        kafka.send(topic, generator.records(event_count))
        for ledger_size in ledger_sizes:
            database_url = postgres.create_database()
            deployment = Deployment(kafka, database_url, topic_prefix)
            deployment.migrate()
            _fill_ledger(database_url, ledger_size, generator.ordered_ids)
            results[f"{id_kind} ids, {ledger_size:,} held"] = _measure_ingest(deployment, generator)
            postgres.drop_database(database_url)
    return results


def _fill_ledger(database_url: str, view_count: int, ordered_ids: bool) -> None:
    """Fills the ledger in bulk, and builds its index afterwards, which is much faster than counting the views."""
    # Ordered inserts leave an index about 90% full, and random inserts about 70%. The fill factor imitates that.
    if ordered_ids:
        id_sql = "lpad(to_hex(n), 32, '0')"
        fill_factor = 90
    else:
        id_sql = "md5(n::text)"
        fill_factor = 70
    sql(
        database_url,
        f"""ALTER TABLE {views.LEDGER_TABLE} DROP CONSTRAINT property_object_view_ledger_pkey;
            INSERT INTO {views.LEDGER_TABLE}
            SELECT {id_sql}::uuid, md5('')::uuid, 1000000, now() FROM generate_series(1, {view_count}) n;
            ALTER TABLE {views.LEDGER_TABLE} ADD PRIMARY KEY (id) WITH (fillfactor = {fill_factor})""",
    )
    sql(database_url, "VACUUM ANALYZE")
    sql(database_url, "CHECKPOINT")


def _measure_ingest(deployment: Deployment, generator: views.ViewGenerator) -> Row:
    consumer = deployment.serve("views")
    return measure_backlog(consumer, lambda: views.counted_views(deployment.database_url), generator.view_count)
