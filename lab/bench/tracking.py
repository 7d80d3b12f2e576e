"""Compares heartbeats with pgbench."""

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
# View n has the id n, with leading zeros, and belongs to user n % USER_COUNT + 1, whose id is made in the same way.
ADD_OPEN_VIEWS = f"""
    INSERT INTO {views.OPEN_VIEWS_TABLE}
    SELECT lpad(n::text, 32, '0')::uuid, gen_random_uuid(), lpad((n % {USER_COUNT} + 1)::text, 32, '0')::uuid, NULL,
        now() - interval '1 h', now() - interval '1 h', 0
    FROM generate_series(1, {HEARTBEAT_VIEWS}) n"""


def tracking(_scale: float) -> Results:
    """Sends heartbeats with the RS256 tokens of 1,000 users, from 128 connections.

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
    sql(database_url, ADD_OPEN_VIEWS)
    sql(database_url, "VACUUM ANALYZE")

    script = f"""
        local tokens = {{{tokens}}}
        local n = 0
        function request()
            n = n + 1
            local view = string.format("00000000-0000-0000-0000-%012d", (n - 1) % {HEARTBEAT_VIEWS} + 1)
            local headers = {{Authorization = tokens[n % #tokens + 1], ["Content-Type"] = "application/json"}}
            return wrk.format("PUT", "{views.API_PATH}/" .. view .. "/heartbeat?engagedSeconds=" .. n, headers)
        end"""
    ours = wrk(instance.api_url, script, CONNECTIONS)
    update = f"""\\set n random(1, {HEARTBEAT_VIEWS})
        UPDATE {views.OPEN_VIEWS_TABLE} SET last_activity_at = now(), engaged_microseconds = engaged_microseconds + 1
        WHERE id = lpad(:n::text, 32, '0')::uuid"""
    sql(database_url, "VACUUM ANALYZE")
    theirs = pgbench(database_url, update, PGBENCH_CLIENTS)
    return {SERVICE_NAME: {"heartbeats/s": ours}, "pgbench": {"heartbeats/s": theirs}}
