"""View-ended events, and what the counters must hold after them."""

import functools
import random
import time
from collections.abc import Iterator

import psycopg

from .postgres import number, sql

TOPIC = "pin.user-activity.property-object-view-ended.v1"
COUNTERS = "user_activity.property_object_view_stats"
LEDGER = "user_activity.property_object_view_ledger"
VIEWS = "/api/user-activity/property-object-views"
START = 1_735_689_600

# For each object: views, seconds, and the last view in seconds since 1970.
Totals = dict[str, tuple[int, int, int]]


@functools.lru_cache(1024)
def _moment(at: int) -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(at))


def guid(bits: int) -> str:
    digits = f"{bits:032x}"
    return f"{digits[:8]}-{digits[8:12]}-{digits[12:16]}-{digits[16:20]}-{digits[20:]}"


def record(message: str, view: str, subject: str, seconds: int, at: int) -> tuple[str, str]:
    moment = _moment(at)
    return subject, (
        f'{{"MessageId": "{message}", "ContractVersion": 1, "OccurredAt": "{moment}", '
        f'"PropertyObjectViewId": "{view}", "PropertyObjectId": "{subject}", "UserId": null, "SessionId": null, '
        f'"StartedAt": "{moment}", "LastActivityAt": "{moment}", "DurationSeconds": {seconds}}}'
    )


class Load:
    """Views over a skewed spread of objects. 2% are resent under a new MessageId."""

    def __init__(self, objects: int, seed: int = 1, ordered_ids: bool = False) -> None:
        self.random, self.ordered_ids = random.Random(seed), ordered_ids
        self.objects = [self.new_id() for _ in range(objects)]
        self.totals: Totals = {}
        self.views = 0

    def new_id(self) -> str:
        return guid(self.random.getrandbits(128))

    def records(self, count: int) -> Iterator[tuple[str, str]]:
        recent: dict[int, tuple[str, str, int, int]] = {}
        chance = self.random.random
        for _ in range(count):
            if recent and chance() < 0.02:
                yield record(self.new_id(), *recent[int(chance() * len(recent))])
                continue
            subject = self.objects[int(len(self.objects) * chance() ** 3)]
            seconds, at = int(chance() * 300), START + self.views // 10 + int(chance() * 120)
            views, total, last = self.totals.get(subject, (0, 0, at))
            self.totals[subject] = (views + 1, total + seconds, max(last, at))
            view = guid(at << 96 | self.random.getrandbits(96)) if self.ordered_ids else self.new_id()
            recent[len(recent) if len(recent) < 10_000 else int(chance() * 10_000)] = (view, subject, seconds, at)
            self.views += 1
            yield record(self.new_id(), view, subject, seconds, at)


def counted(database: str) -> int:
    try:
        return number(database, f"SELECT sum(views_count) FROM {COUNTERS}")
    except psycopg.errors.UndefinedTable:
        return 0


def assert_exact(database: str, wanted: Totals) -> None:
    columns = "id::text, views_count, extract(epoch FROM total_duration), floor(extract(epoch FROM last_viewed_at))"
    found = {row[0]: row[1:] for row in sql(database, f"SELECT {columns} FROM {COUNTERS}")}
    wrong = [key for key in wanted.keys() | found.keys() if wanted.get(key) != found.get(key)]
    assert not wrong, f"{len(wrong)} objects differ, such as {found.get(wrong[0])} for {wanted.get(wrong[0])}"
