"""Measures one process that runs every role."""

import json
from collections.abc import Iterator

from rig import views
from rig.deployment import Deployment, selection_topic
from rig.kafka import Kafka
from rig.postgres import Postgres
from rig.processes import wait_until

from .ledger import OBJECT_COUNT
from .measure import BACKLOG_TIMEOUT_SECONDS, SERVICE_NAME, Results

EVENTS_PER_SELECTION = 10


def memory(scale: float) -> Results:
    """Measures the peak memory while all five consumers catch up together."""
    count = int(500_000 * scale)
    kafka = Kafka()
    deployment = Deployment(kafka, Postgres().create_database())
    deployment.migrate()
    kafka.send(kafka.create_topic(views.TOPIC), views.ViewGenerator(OBJECT_COUNT).records(2 * count))
    for kind in ("shared", "item-added"):
        kafka.send(kafka.create_topic(selection_topic(kind)), _selection_records(count))

    instance = deployment.serve()
    wait_until("every consumer has caught up", deployment.has_caught_up, BACKLOG_TIMEOUT_SECONDS, interval=3)
    return {SERVICE_NAME: {"MB": instance.peak_megabytes()}}


def _selection_records(count: int) -> Iterator[tuple[str, str]]:
    """Yields Kafka records that have the fields of both a shared event and an item-added event."""
    generator = views.ViewGenerator(object_count=20_000)
    for index in range(count):
        version = index % EVENTS_PER_SELECTION
        if version == 0:
            selection_id = generator.new_id()
            # The object ids also serve as a fixed set of owners, so that an owner can have several selections.
            owner_id = generator.rng.choice(generator.object_ids)
        event = {
            "SelectionId": selection_id,
            "OwnerId": owner_id,
            "Name": "Name",
            "MessageId": generator.new_id(),
            "InvestorId": generator.new_id(),
            "SelectionItemId": generator.new_id(),
            "ContractVersion": 1,
            "OccurredAt": "2026-03-01T09:00:00Z",
            "Version": version,
            "Action": "Sent",
            "PropertyObjectId": generator.rng.choice(generator.object_ids),
        }
        yield selection_id, json.dumps(event)
