"""The API beside pgbench on the same statements, and the closer."""

import random
import uuid

from rig import views
from rig.kafka import Kafka
from rig.postgres import Postgres, number, sql
from rig.processes import until
from rig.product import UNLIMITED, Deployment, token

from .measuring import OURS, Figures, pgbench, timed, wrk

CLIENTS = 8
RAW = "user_activity.property_object_views"


def reads(scale: float) -> Figures:
    """100 ids out of 200,000 counters."""
    deployment = Deployment(Kafka(), Postgres().database())
    api, database = deployment.serve("api").ready(), deployment.database
    rows = f"SELECT gen_random_uuid(), n, n * interval '7 s', now() FROM generate_series(1, {int(200_000 * scale)}) n"
    objects = [str(row[0]) for row in sql(database, f"INSERT INTO {views.COUNTERS} {rows} RETURNING id")]
    sql(database, "VACUUM ANALYZE")
    ids = ",".join(random.Random(1).sample(objects, 100))
    path = f"/api/internal/user-activity/property-objects/view-stats?ids={ids}"
    query = f"SELECT id, views_count, total_duration, last_viewed_at FROM {views.COUNTERS} WHERE id = ANY('{{{ids}}}')"
    return {
        OURS: {"reads/s": wrk(api.api, "GET", [path], token(), CLIENTS)},
        "pgbench": {"reads/s": pgbench(database, query, CLIENTS)},
    }


def tracking(scale: float) -> Figures:
    """Heartbeats over 1,000 views. Then 100,000 silent views are ended, alone and beside a million closed ones."""
    deployment, user = Deployment(Kafka(), Postgres().database(), **UNLIMITED), uuid.uuid4()
    api, database = deployment.serve("api").ready(), deployment.database

    def add(count: int, key: str, closed_at: str) -> None:
        then = "now() - interval '1 h'"
        columns = f"{key}, gen_random_uuid(), '{user}', NULL, {then}, {then}, 0, {closed_at}"
        sql(database, f"INSERT INTO {RAW} SELECT {columns} FROM generate_series(1, {count}) n")
        sql(database, "VACUUM ANALYZE")

    def close_all() -> dict[str, float]:
        sql(database, "TRUNCATE engagement.outbox")
        add(silent := int(100_000 * scale), "gen_random_uuid()", "NULL")
        jobs, is_open = deployment.serve("jobs"), f"SELECT count(*) FROM {RAW} WHERE closed_at IS NULL"
        seconds = timed(lambda: until("all are closed", lambda: not number(database, is_open)))
        jobs.stop()
        assert number(database, "SELECT count(*) FROM engagement.outbox") == silent
        return {"s": seconds}

    add(1000, "lpad(n::text, 32, '0')::uuid", "NULL")
    paths = [f"{views.VIEWS}/{uuid.UUID(f'{n:032}')}/heartbeat" for n in range(1, 1001)]
    row = "WHERE id = lpad(:n::text, 32, '0')::uuid"
    heartbeat = f"""\\set n random(1, 1000)
        BEGIN;
        SELECT * FROM {RAW} {row} FOR UPDATE;
        UPDATE {RAW} SET last_activity_at = now(), engaged_microseconds = 1, closed_at = NULL {row};
        COMMIT;"""
    figures = {
        OURS: {"heartbeats/s": wrk(api.api, "PUT", paths, token(user), CLIENTS)},
        "pgbench": {"heartbeats/s": pgbench(database, heartbeat, CLIENTS)},
    }
    sql(database, f"TRUNCATE {RAW}")
    figures["closer"] = close_all()
    add(int(1_000_000 * scale), "gen_random_uuid()", "now()")
    return figures | {"closer, full table": close_all()}
