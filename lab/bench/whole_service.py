"""Measures one process that runs every role."""

from rig import views
from rig.deployment import Deployment, selection_topic
from rig.kafka import Kafka
from rig.postgres import Postgres
from rig.processes import wait_until

from .feeds import selection_records
from .ledger import OBJECT_COUNT
from .measure import BACKLOG_TIMEOUT_SECONDS, SERVICE_NAME, Results


def memory(scale: float) -> Results:
    """Measures the peak memory while all five consumers catch up together."""
    count = int(500_000 * scale)
    kafka = Kafka()
    deployment = Deployment(kafka, Postgres().create_database())
    deployment.migrate()
    kafka.send(kafka.create_topic(views.TOPIC), views.ViewGenerator(OBJECT_COUNT).records(2 * count))
    for kind in ("shared", "item-added"):
        kafka.send(kafka.create_topic(selection_topic(kind)), selection_records(count))

    instance = deployment.serve()
    wait_until("every consumer has caught up", deployment.has_caught_up, BACKLOG_TIMEOUT_SECONDS, interval=3)
    return {SERVICE_NAME: {"MB": instance.peak_megabytes()}}
