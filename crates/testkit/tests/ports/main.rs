//! The port suites on the in-memory ports. `tests/tests/system/postgres_ports.rs` runs the same files on
//! PostgreSQL.
#![allow(clippy::unwrap_used)]

mod suites;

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

    async fn clear_counters(&self) {
        self.store.restore(State::default());
    }
}
