//! The port suites on the in-memory ports. `tests/tests/system/postgres_ports.rs` runs the same files on
//! PostgreSQL.
#![allow(clippy::unwrap_used)]

mod suites;

use domain_views::{Session, TrackedView};
use testkit::memory::{MemoryDatabase, State};

type Store = MemoryDatabase;

const CASES: u32 = 256;

struct Backend {
    store: Store,
}

impl Backend {
    async fn start() -> Self {
        Self { store: MemoryDatabase::default() }
    }

    async fn clear(&self) {
        self.store.restore(State::default());
    }

    async fn session_of(&self, view: TrackedView) -> Option<Session> {
        self.store.state().session_of(view)
    }
}
