"""Generates view-ended events, and checks that the counters match them."""

import calendar
import functools
import random
import time
from collections.abc import Iterator
from typing import NamedTuple

import psycopg

from .postgres import query_int, sql

TOPIC = "pin.user-activity.property-object-view-ended.v1"
COUNTERS_TABLE = "user_activity.property_object_view_stats"
LEDGER_TABLE = "user_activity.property_object_view_ledger"
RAW_VIEWS_TABLE = "user_activity.property_object_views"
OPEN_VIEWS_TABLE = "user_activity.open_views"
API_PATH = "/api/user-activity/property-object-views"

# Timestamps are in seconds since 1970. The generated views start with last year, so that dev-stats keeps them.
START_TIME = calendar.timegm((time.gmtime().tm_year - 1, 1, 1, 0, 0, 0))
VIEWS_PER_SECOND = 10
# A view's timestamp is later by a random time below this, so the events are not in order of time.
MAX_JITTER_SECONDS = 120
MAX_DURATION_SECONDS = 300
# A higher exponent gives more of the views to the first objects in the list.
SKEW_EXPONENT = 3
RESEND_PROBABILITY = 0.02
MAX_RESEND_CANDIDATES = 10_000
UUID_BITS = 128
# A time-ordered id starts with the timestamp, and ends with this many random bits.
ORDERED_ID_RANDOM_BITS = 96


class View(NamedTuple):
    id: str
    object_id: str
    duration_seconds: int
    timestamp: int
    session_id: str | None = None


class Totals(NamedTuple):
    """The values that the counter of one property object must hold."""

    views: int
    duration_seconds: int
    last_viewed_at: int


def add_to_totals(totals_by_object: dict[str, Totals], view: View) -> None:
    before = totals_by_object.get(view.object_id)
    if before is None:
        before = Totals(views=0, duration_seconds=0, last_viewed_at=view.timestamp)
    totals_by_object[view.object_id] = Totals(
        views=before.views + 1,
        duration_seconds=before.duration_seconds + view.duration_seconds,
        last_viewed_at=max(before.last_viewed_at, view.timestamp),
    )


@functools.lru_cache(maxsize=1024)
def _format_time(timestamp: int) -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(timestamp))


def format_uuid(bits: int) -> str:
    digits = f"{bits:032x}"
    return f"{digits[:8]}-{digits[8:12]}-{digits[12:16]}-{digits[16:20]}-{digits[20:]}"


def view_ended_record(message_id: str, view: View) -> tuple[str, str]:
    """Returns the key and the value of the Kafka record for a view."""
    time_text = _format_time(view.timestamp)
    session = f'"{view.session_id}"' if view.session_id else "null"
    # The benchmarks make millions of records, and a template is faster than `json.dumps`.
    value = (
        f'{{"MessageId": "{message_id}", "ContractVersion": 1, "OccurredAt": "{time_text}", '
        f'"PropertyObjectViewId": "{view.id}", "PropertyObjectId": "{view.object_id}", '
        f'"UserId": null, "SessionId": {session}, "StartedAt": "{time_text}", "LastActivityAt": "{time_text}", '
        f'"DurationSeconds": {view.duration_seconds}}}'
    )
    return view.object_id, value


class ViewGenerator:
    """Generates views, and keeps the totals that the counters must reach. The same seed gives the same views."""

    def __init__(self, object_count: int, seed: int = 1, ordered_ids: bool = False) -> None:
        self.rng = random.Random(seed)
        self.ordered_ids = ordered_ids
        self.object_ids = [self.new_id() for _ in range(object_count)]
        self.totals_by_object: dict[str, Totals] = {}
        self.view_count = 0

    def new_id(self) -> str:
        return format_uuid(self.rng.getrandbits(UUID_BITS))

    def records(self, count: int) -> Iterator[tuple[str, str]]:
        """Yields Kafka records. A few of them resend an earlier view under a new MessageId."""
        resend_candidates: list[View] = []
        for _ in range(count):
            if resend_candidates and self.rng.random() < RESEND_PROBABILITY:
                message_id = self.new_id()
                view = resend_candidates[self._random_below(len(resend_candidates))]
                yield view_ended_record(message_id, view)
                continue

            view = self._new_view()
            add_to_totals(self.totals_by_object, view)
            self.view_count += 1
            if len(resend_candidates) < MAX_RESEND_CANDIDATES:
                resend_candidates.append(view)
            else:
                resend_candidates[self._random_below(MAX_RESEND_CANDIDATES)] = view
            yield view_ended_record(self.new_id(), view)

    def _new_view(self) -> View:
        skewed_fraction = self.rng.random() ** SKEW_EXPONENT
        object_id = self.object_ids[int(len(self.object_ids) * skewed_fraction)]
        duration_seconds = self._random_below(MAX_DURATION_SECONDS)
        timestamp = START_TIME + self.view_count // VIEWS_PER_SECOND + self._random_below(MAX_JITTER_SECONDS)
        if self.ordered_ids:
            random_bits = self.rng.getrandbits(ORDERED_ID_RANDOM_BITS)
            view_id = format_uuid((timestamp << ORDERED_ID_RANDOM_BITS) | random_bits)
        else:
            view_id = self.new_id()
        return View(view_id, object_id, duration_seconds, timestamp)

    def _random_below(self, limit: int) -> int:
        return int(self.rng.random() * limit)


def counted_views(database_url: str) -> int:
    """Returns the sum of all view counters, or zero if the table does not exist yet."""
    try:
        return query_int(database_url, f"SELECT sum(views_count) FROM {COUNTERS_TABLE}")
    except psycopg.errors.UndefinedTable:
        return 0


def assert_counters(database_url: str, expected: dict[str, Totals]) -> None:
    """Fails unless the database holds exactly the expected counters."""
    query = f"""
        SELECT id::text, views_count, extract(epoch FROM total_duration), floor(extract(epoch FROM last_viewed_at))
        FROM {COUNTERS_TABLE}"""
    actual = {}
    for object_id, views, duration_seconds, last_viewed_at in sql(database_url, query):
        actual[object_id] = Totals(views, duration_seconds, last_viewed_at)

    all_ids = expected.keys() | actual.keys()
    wrong_ids = [object_id for object_id in all_ids if expected.get(object_id) != actual.get(object_id)]
    if wrong_ids:
        example = wrong_ids[0]
        raise AssertionError(
            f"{len(wrong_ids)} objects differ, such as {actual.get(example)} for {expected.get(example)}"
        )
