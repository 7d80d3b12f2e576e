"""Measures a void, an audit with adjusted views, and an import of opening totals."""

import random
import time
from pathlib import Path

from rig import views
from rig.deployment import Deployment
from rig.kafka import Kafka
from rig.postgres import POSTGRES_BIN, Postgres, sql
from rig.processes import command_output, temp_dir

from .ledger import OBJECT_COUNT, fill_ledger, run_under_traffic
from .measure import Results, elapsed_seconds

# View n of the ledger is n seconds after the start, and the objects with low numbers have most of the views.
OBJECT_SQL = f"md5((({OBJECT_COUNT} - 1) * random() ^ {views.SKEW_EXPONENT})::int::text)::uuid"
TIME_SQL = f"to_timestamp({views.START_TIME} + n)"


def void(scale: float) -> Results:
    """Voids 100,000 views among 10 million while new views arrive, and times an audit before and after."""
    view_count = int(10_000_000 * scale)
    kafka = Kafka()
    deployment = Deployment(kafka, Postgres("maintenance_work_mem=1GB").create_database())
    deployment.migrate()
    fill_ledger(deployment.database_url, view_count, ordered_ids=False, object_sql=OBJECT_SQL, time_sql=TIME_SQL)
    deployment.start_command("views audit --repair").wait_for_success()
    sql(deployment.database_url, "VACUUM ANALYZE")
    topic = kafka.create_topic(views.TOPIC)
    audit_before = deployment.start_command("views audit").wait_for_success()

    # The void takes the newest views, so it also lowers the time of the last view of each of their objects.
    first_voided = time.gmtime(views.START_TIME + view_count - view_count // 100 + 1)
    command = f"views void --from {time.strftime('%Y-%m-%dT%H:%M:%SZ', first_voided)} --reason bench --allow-decrease"
    [(hottest_object,)] = sql(deployment.database_url, "SELECT md5('0')::uuid::text")
    voiding, longest_wait = run_under_traffic(kafka, deployment, topic, hottest_object, command)

    audit_after = deployment.start_command("views audit").wait_for_success()
    return {
        "Void": {"s": voiding.seconds, "MB": voiding.peak_megabytes, "longest wait s": longest_wait},
        "Audit": {"s before": audit_before.seconds, "s after": audit_after.seconds},
    }


def import_totals(scale: float) -> Results:
    """Imports a million opening totals while new views arrive.

    psql copies the same file into a table like that of the counters.
    """
    file = _write_totals(int(1_000_000 * scale))
    kafka = Kafka()
    deployment = Deployment(kafka, Postgres().create_database())
    database_url = deployment.database_url
    deployment.migrate()

    def copy_seconds(table: str, options: str) -> float:
        sql(database_url, f"CREATE TABLE {table} (LIKE {views.COUNTERS_TABLE} {options})")
        copy = f"\\copy {table} (id, views_count, total_duration, last_viewed_at) FROM '{file}' CSV HEADER"
        return elapsed_seconds(lambda: command_output(POSTGRES_BIN / "psql", database_url, "--command", copy))

    psql = {
        "s": copy_seconds("indexed", "INCLUDING ALL"),
        "s without indexes": copy_seconds("bare", "INCLUDING DEFAULTS"),
    }
    first_object = file.read_text().splitlines()[1].split(",")[0]
    command = f"views import-totals {file} --reason bench"
    topic = kafka.create_topic(views.TOPIC)
    importing, longest_wait = run_under_traffic(kafka, deployment, topic, first_object, command)
    assert deployment.command_json("views audit")["verdict"] == "clean"
    ours = {"s": importing.seconds, "MB": importing.peak_megabytes, "longest wait s": longest_wait}
    return {"Import": ours, "psql": psql}


def _write_totals(count: int) -> Path:
    rng = random.Random(1)
    file = temp_dir() / "totals.csv"
    with file.open("w") as output:
        output.write("propertyObjectId,viewsCount,totalDurationSeconds,lastViewedAt\n")
        for number in range(1, count + 1):
            viewed_at = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(views.START_TIME + rng.randrange(10_000_000)))
            output.write(f"{views.format_uuid(rng.getrandbits(views.UUID_BITS))},{number},{number * 7},{viewed_at}\n")
    return file
