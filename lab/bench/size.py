"""What happens as the ledger grows."""

import threading

from rig import views
from rig.kafka import Kafka
from rig.postgres import Postgres, number, sql
from rig.processes import until
from rig.product import Deployment

from .measuring import Figures, drain, timed

SUM = f"""SELECT count(*) FROM (
    SELECT count(*), sum(duration_microseconds), max(last_activity_at) FROM {views.LEDGER} GROUP BY property_object_id
    HAVING count(*) + sum(duration_microseconds) > 0 AND max(last_activity_at) IS NOT NULL) sums"""
BYTES_A_VIEW = f"SELECT pg_total_relation_size('{views.LEDGER}') / count(*) FROM {views.LEDGER}"


def recount(scale: float) -> Figures:
    """At 1 and at 10 million events: live ingest, an audit, and a rebuild that finds ten damaged counters."""
    kafka, postgres = Kafka(), Postgres()

    def at_size(events: int) -> Figures:
        load, deployment = views.Load(objects=200_000), Deployment(kafka, postgres.database(), f"{events}.")
        database, topic = deployment.database, kafka.create(f"{events}.{views.TOPIC}")
        kafka.send(topic, load.records(events))
        live = drain(deployment.serve("views"), lambda: views.counted(database), load.views)
        sql(database, "VACUUM ANALYZE")
        plain = timed(lambda: sql(database, SUM))
        audit, audit_megabytes = deployment.command("views audit").finish()

        hottest = "', '".join(load.objects[:10])
        sql(database, f"UPDATE {views.COUNTERS} SET views_count = views_count - 1 WHERE id IN ('{hottest}')")
        consumer, done, waits = deployment.serve("views"), threading.Event(), []

        def count_one() -> None:
            """A view of a damaged counter, so that it meets the rebuild's locks."""
            view = load.new_id()
            key, value = views.record(view, view, load.objects[0], 1, views.START)
            producer.produce(topic, key=key, value=value)
            until(
                "it is counted", lambda: sql(database, f"SELECT 1 FROM {views.LEDGER} WHERE id = %s", view), every=0.01
            )

        def count_one_by_one() -> None:
            while not done.wait(0.1):
                waits.append(timed(count_one))

        producer, traffic = kafka.producer(linger_ms=0), threading.Thread(target=count_one_by_one)
        traffic.start()
        until("the consumer has joined", lambda: len(waits) > 3)
        waits.clear()
        rebuild, megabytes = deployment.command("views rebuild").finish()
        done.set()
        traffic.join()
        consumer.stop()
        assert deployment.report("views audit")["verdict"] == "clean"
        return {
            f"{events:,} ingest": live | {"bytes a view": number(database, BYTES_A_VIEW)},
            f"{events:,} rebuild": {"events/s": events / rebuild, "MB": megabytes, "longest wait s": max(waits)},
            f"{events:,} audit": {"s": audit, "MB": audit_megabytes, "GROUP BY s": plain},
        }

    return at_size(int(1_000_000 * scale)) | at_size(int(10_000_000 * scale))


def growth(scale: float) -> Figures:
    """A million events into a ledger that was filled in bulk, with random and with time-ordered view ids."""
    kafka, postgres, figures = Kafka(), Postgres("maintenance_work_mem=1GB"), {}
    for kind, old_id in (("random", "md5(n::text)"), ("ordered", "lpad(to_hex(n), 32, '0')")):
        load = views.Load(objects=200_000, ordered_ids=kind == "ordered")
        kafka.send(kafka.create(f"{kind}.{views.TOPIC}"), load.records(int(1_000_000 * scale)))
        for size in (0, int(5_000_000 * scale), int(20_000_000 * scale)):
            deployment = Deployment(kafka, postgres.database(), f"{kind}.")
            figures[f"{kind} ids, {size:,} held"] = _into_ledger(deployment, old_id, size, load)
            postgres.drop(deployment.database)
    return figures


def _into_ledger(deployment: Deployment, old_id: str, size: int, load: views.Load) -> dict[str, float]:
    database = deployment.database
    deployment.command("migrate").finish()
    # Random inserts leave an index about 70% full, and ordered ones 90%.
    sql(
        database,
        f"""ALTER TABLE {views.LEDGER} DROP CONSTRAINT property_object_view_ledger_pkey;
            INSERT INTO {views.LEDGER}
            SELECT {old_id}::uuid, '{views.guid(1)}', 0, now() FROM generate_series(1, {size}) n;
            ALTER TABLE {views.LEDGER} ADD PRIMARY KEY (id) WITH (fillfactor = {90 if load.ordered_ids else 70})""",
    )
    sql(database, "VACUUM ANALYZE")
    sql(database, "CHECKPOINT")
    figures = drain(deployment.serve("views"), lambda: views.counted(database), load.views)
    return figures | {"bytes a view": number(database, BYTES_A_VIEW)}
