//! The port suites on PostgreSQL, and the rules that only the database can enforce.

#[path = "../../../crates/testkit/tests/ports/suites/mod.rs"]
pub(crate) mod suites;

use adapter_postgres::Database;
use domain_views::{PageRequest, Session, Totals, TrackedView, UserViews};
use messaging::publishing::Outbox;
use system_tests::views::{COUNTERS, LEDGER};
use system_tests::{Deployment, shared_postgres};
use testkit::samples::{totals, view};
use tokio_postgres::Client;

use self::suites::{commit, count, stored};

type Store = Database;

pub(crate) const CASES: u32 = 40;

pub(crate) struct Backend {
    pub(crate) store: Store,
    connection: Client,
}

impl Backend {
    pub(crate) async fn start() -> Self {
        Self::of(&Deployment::on(&shared_postgres(), "").await).await
    }

    pub(crate) async fn of(deployment: &Deployment) -> Self {
        Self { store: deployment.database().await, connection: deployment.connect().await }
    }

    pub(crate) async fn clear(&self) {
        self.lose_ledger_and_counters().await;
        for table in [
            "view_adjustments",
            "adjusted_views",
            "opening_totals",
            "adjusted_counters",
            "property_object_views",
        ] {
            self.execute(&format!("DELETE FROM user_activity.{table}")).await;
        }
    }

    pub(crate) async fn lose_ledger_and_counters(&self) {
        self.execute(&format!("DELETE FROM {LEDGER}; DELETE FROM {COUNTERS}")).await;
    }

    async fn session_of(&self, view: TrackedView) -> Option<Session> {
        let page = PageRequest { after: None, limit: 100, as_of: None };
        let sessions = self.store.sessions(view.user?.uuid(), page).await.unwrap();
        sessions.items.into_iter().find(|session| Some(session.id) == view.session)
    }

    async fn execute(&self, statements: &str) {
        self.connection.batch_execute(statements).await.unwrap();
    }

    pub(crate) async fn number(&self, query: &str) -> i64 {
        self.connection.query_one(query, &[]).await.unwrap().get(0)
    }
}

#[tokio::test]
async fn inv_lvs_002_the_table_refuses_a_negative_counter() {
    let backend = Backend::start().await;
    count(&backend.store, &[view(1, 1, 1, 0)]).await;
    for (change, check) in
        [("views_count = -1", "views_nonneg"), ("total_duration = '-1s'", "duration_nonneg")]
    {
        let error =
            backend.connection.batch_execute(&format!("UPDATE {COUNTERS} SET {change}")).await.unwrap_err();
        let constraint = error.as_db_error().unwrap().constraint().unwrap();
        assert_eq!(constraint, format!("chk_property_object_view_stats_{check}"));
    }
}

#[tokio::test]
async fn inv_lvs_003_the_ledger_row_and_the_increment_commit_together() {
    let backend = Backend::start().await;
    backend.execute(&format!("ALTER TABLE {COUNTERS} ADD CONSTRAINT closed CHECK (false)")).await;
    assert!(commit(&backend.store, &[view(1, 1, 5, 0)], &[]).await.is_err());
    assert_eq!(backend.number(&format!("SELECT count(*) FROM {LEDGER}")).await, 0);
    assert_eq!(stored(&backend.store, 1).await, Totals::default());

    backend.execute(&format!("ALTER TABLE {COUNTERS} DROP CONSTRAINT closed")).await;
    count(&backend.store, &[view(1, 1, 5, 0)]).await;
    assert_eq!(stored(&backend.store, 1).await, totals(1, 5, 0));
}

#[tokio::test]
async fn inv_lvs_005_no_column_holds_the_average_and_the_total_has_no_days() {
    let backend = Backend::start().await;
    let day_long_views: Vec<_> = (1..=40).map(|number| view(number, 1, 86_400, 0)).collect();
    count(&backend.store, &day_long_views).await;
    let row = backend.connection.query_one(&format!("SELECT * FROM {COUNTERS}"), &[]).await.unwrap();
    let columns: Vec<_> = row.columns().iter().map(|column| column.name()).collect();
    assert_eq!(columns, ["id", "views_count", "total_duration", "last_viewed_at", "updated_at"]);
    let hours = format!("SELECT extract(hour FROM total_duration)::bigint FROM {COUNTERS}");
    assert_eq!(backend.number(&hours).await, 40 * 24);
}

#[tokio::test]
async fn inv_lvs_006_no_trigger_writes_a_counter() {
    let backend = Backend::start().await;
    assert_eq!(backend.number("SELECT count(*) FROM pg_trigger WHERE NOT tgisinternal").await, 0);
}

#[tokio::test]
async fn the_relays_lock_does_not_block_a_vacuum_of_the_catalogue() {
    let backend = Backend::start().await;
    let outbox = Outbox::try_lock(&backend.store).await.unwrap().unwrap();
    outbox.renew().await.unwrap();
    backend.execute("SET lock_timeout = '3s'").await;
    backend.execute("VACUUM FULL pg_index").await;
    outbox.renew().await.unwrap();
}
