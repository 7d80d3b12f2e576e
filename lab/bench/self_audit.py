"""Measures what the service's own audit costs while views are being counted."""

from rig import views
from rig.deployment import Deployment
from rig.kafka import Kafka
from rig.postgres import Postgres, sql

from .ledger import OBJECT_COUNT, fill_ledger
from .measure import Results, Row, in_turn, measure_backlog

WITH_AUDIT = "With the self-audit"
WITHOUT_AUDIT = "Without it"
FILL_COUNTERS = f"""
    INSERT INTO {views.COUNTERS_TABLE}
    SELECT property_object_id, count(*), count(*) * interval '1 s', max(last_activity_at)
    FROM {views.LEDGER_TABLE} GROUP BY property_object_id"""
# No instance audits while the turn is another's.
TAKE_AUDITORS_TURN = "INSERT INTO engagement.leases VALUES ('self-audit', gen_random_uuid(), '2999-01-01Z')"
AUDIT_AT_ONCE = "UPDATE user_activity.counter_proof SET next_audit_at = now()"
AUDITS_SHARE = """
    SELECT 100 * sum(total_exec_time)
        FILTER (WHERE query ~ 'counter_proof|corrections AS|adjusted_sums|live_opening_totals') / sum(total_exec_time)
    FROM pg_stat_statements WHERE query !~ '^SELECT sum'"""


def self_audit(scale: float) -> Results:
    """Counts 5 million events into a ledger of 5 million views, during a self-audit and without one."""
    count = int(5_000_000 * scale)
    kafka = Kafka()
    postgres = Postgres("shared_preload_libraries=pg_stat_statements", "maintenance_work_mem=1GB")
    generator = views.ViewGenerator(OBJECT_COUNT, ordered_ids=True)
    kafka.send(kafka.create_topic(views.TOPIC), generator.records(count))

    def measure(name: str) -> Row:
        url = postgres.create_database()
        deployment = Deployment(kafka, url)
        deployment.migrate()
        fill_ledger(url, count, ordered_ids=True, object_sql=f"md5((n % {OBJECT_COUNT})::text)::uuid")
        sql(url, FILL_COUNTERS)
        sql(url, AUDIT_AT_ONCE if name == WITH_AUDIT else TAKE_AUDITORS_TURN)
        sql(url, "CREATE EXTENSION pg_stat_statements; SELECT pg_stat_statements_reset()")

        row = measure_backlog(deployment.serve("views"), lambda: views.counted_views(url) - count, generator.view_count)
        row["% of the statements' time in the audit"] = sql(url, AUDITS_SHARE)[0][0] or 0
        postgres.drop_database(url)
        return row

    return {name: measure(name) for name in in_turn([WITH_AUDIT, WITHOUT_AUDIT])}
