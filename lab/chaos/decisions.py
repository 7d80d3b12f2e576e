"""The decisions of the run: voids, erasures, links that are taken back, and restores of a backup that lacks them."""

import contextlib
import uuid
from http import HTTPStatus

from rig import views
from rig.postgres import query_int, sql
from rig.processes import wait_until

from .faults import Fault
from .system import System
from .traffic import WRITE_TIMEOUT_SECONDS, Selection, Traffic

VIEWS_PER_SCRAPER = 5
OUTBOX_ROWS = "SELECT count(*) FROM engagement.outbox"
OPEN_VIEWS = f"SELECT count(*) FROM {views.RAW_VIEWS_TABLE} WHERE closed_at IS NULL"
ADJUSTMENTS = "SELECT count(*) FROM user_activity.view_adjustments"


class Operator:
    """Each public method is a fault. It repeats a command that another fault has made fail."""

    def __init__(self, system: System, traffic: Traffic) -> None:
        self.system = system
        self.traffic = traffic
        self.voided_sessions: set[str] = set()
        # A person has the id of their one selection.
        self.erased: list[Selection] = []
        # For the code of each link, this says whether it must still work.
        self.links: dict[str, bool] = {}

    def faults(self) -> list[Fault]:
        return [
            Fault(self.void, target="operator", weight=3),
            Fault(self.erase, target="operator", weight=3),
            Fault(self.take_back, target="operator", weight=2),
            Fault(self.restore, target="operator", weight=1),
        ]

    def void(self, system: System, _index: int) -> None:
        """Lets a scraper view the busiest object, and voids its views."""
        session = str(uuid.uuid4())
        view_ids = [str(uuid.uuid4()) for _ in range(VIEWS_PER_SCRAPER)]
        producer = system.kafka.producer()
        for view_id in view_ids:
            view = views.View(view_id, self.traffic.generator.object_ids[0], 7, views.START_TIME, session)
            key, value = views.view_ended_record(view_id, view)
            producer.produce(views.TOPIC, key=key, value=value)
        assert producer.flush(WRITE_TIMEOUT_SECONDS) == 0

        counted = f"SELECT count(*) FROM {views.LEDGER_TABLE} WHERE id = ANY ('{{{','.join(view_ids)}}}')"
        system.wait_for_number(counted, VIEWS_PER_SCRAPER)
        self._run(f"views void --session {session} --reason scraper --allow-decrease")
        self.voided_sessions.add(session)

    def erase(self, _system: System, _index: int) -> None:
        self._erase(self.traffic.add_person())

    def take_back(self, _system: System, _index: int) -> None:
        self._take_back(self.traffic.add_shared_selection(), self.traffic.add_shared_selection())

    def restore(self, system: System, index: int) -> None:
        """Goes back to a backup from before one decision of each kind, while views keep arriving on Kafka."""
        person = self.traffic.add_person()
        kept = self.traffic.add_shared_selection()
        deleted = self.traffic.add_shared_selection()
        # New selections and raw views have no second copy, so none may be made between the backup and the restore.
        with self.traffic.without_requests(), system.postgres_lock:
            system.wait_for_number(OPEN_VIEWS, 0)
            backup = system.postgres.copy_database(system.database_url)
            self.void(system, index)
            self._erase(person)
            self._take_back(kept, deleted)
            system.wait_for_number(OUTBOX_ROWS, 0)
            # Otherwise the repair below could hide a fault of the counting so far.
            self._run("views audit")
            adjustments = query_int(system.database_url, ADJUSTMENTS)
            self._replace_database(backup)
        system.wait_for_number(ADJUSTMENTS, adjustments)
        self._run("views audit --repair --allow-decrease")

    def _erase(self, person: Selection) -> None:
        status = self.traffic.write("an-operator", "DELETE", f"/api/internal/users/{person.id}/personal-data")
        assert status == HTTPStatus.OK
        self.erased.append(person)

    def _take_back(self, kept: Selection, deleted: Selection) -> None:
        """Withdraws one link of a selection and replaces its general one, and deletes another selection."""
        for selection in (kept, deleted):
            general = self.traffic.request(selection.id, "GET", selection.path).json()
            shares = self.traffic.request(selection.id, "GET", f"{selection.path}/shares").json()["items"]
            self.links |= {link["publicCode"]: False for link in [general, *shares]}
            if selection is kept:
                withdrawn, untouched = shares
                self.links[untouched["publicCode"]] = True
                link_path = f"{kept.path}/shares/{withdrawn['id']}/link"
                assert self.traffic.write(kept.id, "DELETE", link_path) == HTTPStatus.NO_CONTENT
        assert self.traffic.write(kept.id, "POST", f"{kept.path}/public-code") == HTTPStatus.OK
        self.traffic.delete(deleted)

    def _replace_database(self, backup_name: str) -> None:
        name = self.system.database_url.split("/")[-1]
        with contextlib.ExitStack() as locks:
            # An instance that starts while its database is missing would exit.
            for lock in self.system.instance_locks:
                locks.enter_context(lock)
            self.system.postgres.drop_database(self.system.database_url)
            sql(self.system.postgres.url("postgres"), f"ALTER DATABASE {backup_name} RENAME TO {name}")

    def _run(self, command: str) -> None:
        def succeeds() -> bool:
            return self.system.deployment.start_command(command).child.wait() == 0

        wait_until(f"`{command}` succeeds", succeeds, WRITE_TIMEOUT_SECONDS, interval=1)
