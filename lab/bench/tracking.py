"""Compares the tracking routes with pgbench, and times the job that ends idle views."""

import uuid

from rig import views
from rig.deployment import NO_RATE_LIMIT, Deployment
from rig.identity import IdentityProvider
from rig.kafka import Kafka
from rig.postgres import Postgres, sql

from .measure import SERVICE_NAME, Results, pgbench, wrk

CONNECTIONS = 128
PGBENCH_CLIENTS = 16
USER_COUNT = 1000
HEARTBEAT_VIEWS = 5000
# There must be more of these than one run can close.
VIEWS_TO_CLOSE = 400_000
# View n has the id n, with leading zeros, and belongs to user n % USER_COUNT + 1, whose id is made in the same way.
VIEW_ID = "lpad(n::text, 32, '0')::uuid"
USER_ID = f"lpad((n % {USER_COUNT} + 1)::text, 32, '0')::uuid"


def tracking(_scale: float) -> Results:
    """Sends heartbeats, openings and closings with the RS256 tokens of 1,000 users, from 128 connections.

    pgbench makes one UPDATE for each heartbeat.
    """
    provider = IdentityProvider()
    deployment = Deployment(Kafka(), Postgres().create_database(), **NO_RATE_LIMIT, **provider.settings)
    del deployment.environment["PIN_JWT_SECRET"]
    database_url = deployment.database_url
    deployment.migrate()
    instance = deployment.serve("api").wait_until_ready()
    users = [uuid.UUID(f"{n:032}") for n in range(1, USER_COUNT + 1)]
    tokens = ", ".join(f'"Bearer {provider.token(user)}"' for user in users)

    def measure(method: str, path: str, body: str = "nil", connections: int = CONNECTIONS) -> float:
        """`path` and `body` are Lua expressions, in which `n` counts the requests and `id` makes a view's id."""
        script = f"""
            local tokens = {{{tokens}}}
            local n = 0
            local function id(number) return string.format("00000000-0000-0000-0000-%012d", number) end
            function request()
                n = n + 1
                local headers = {{Authorization = tokens[n % #tokens + 1], ["Content-Type"] = "application/json"}}
                return wrk.format("{method}", "{views.API_PATH}" .. {path}, headers, {body})
            end"""
        return wrk(instance.api_url, script, connections)

    _insert_views(database_url, HEARTBEAT_VIEWS)
    heartbeat = f'"/" .. id((n - 1) % {HEARTBEAT_VIEWS} + 1) .. "/heartbeat?engagedSeconds=" .. n'
    opening = """'{"propertyObjectId": "' .. id(n) .. '"}'"""
    ours = {"heartbeats/s": measure("PUT", heartbeat)}
    update = f"""\\set n random(1, {HEARTBEAT_VIEWS})
        UPDATE {views.OPEN_VIEWS_TABLE} SET last_activity_at = now(), engaged_microseconds = engaged_microseconds + 1
        WHERE id = lpad(:n::text, 32, '0')::uuid"""
    sql(database_url, "VACUUM ANALYZE")
    theirs = {"heartbeats/s": pgbench(database_url, update, PGBENCH_CLIENTS)}
    ours["heartbeats/s on one connection"] = measure("PUT", heartbeat, connections=1)
    ours["openings/s"] = measure("POST", '""', opening)
    ours["openings/s on one connection"] = measure("POST", '""', opening, connections=1)

    sql(database_url, f"TRUNCATE {views.RAW_VIEWS_TABLE}")
    _insert_views(database_url, VIEWS_TO_CLOSE)
    ours["closings/s"] = measure("POST", '"/" .. id(n) .. "/close?engagedSeconds=9"')
    ours["MB"] = instance.peak_megabytes()
    return {SERVICE_NAME: ours, "pgbench": theirs}


def _insert_views(database_url: str, count: int) -> None:
    """Inserts open views that were last active an hour ago."""
    hour_ago = "now() - interval '1 h'"
    sql(
        database_url,
        f"""INSERT INTO {views.OPEN_VIEWS_TABLE}
            SELECT {VIEW_ID}, gen_random_uuid(), {USER_ID}, NULL, {hour_ago}, {hour_ago}, 0
            FROM generate_series(1, {count}) n""",
    )
    sql(database_url, "VACUUM ANALYZE")
