//! The port suites on PostgreSQL, and the rules that only the database can hold.

use domain_views::Totals;
use system_tests::views::{COUNTERS, LEDGER};
use system_tests::{Deployment, shared_postgres};
use testkit::samples::view;
use testkit::suite;
use testkit::suites::counters::{commit, count, stored, totals};

async fn deployment() -> Deployment {
    Deployment::on(&shared_postgres(), "").await
}

suite!(counters, deployment().await.database().await);
suite!(recount, deployment().await.database().await);

#[tokio::test]
async fn inv_lvs_002_the_table_refuses_a_negative_counter() {
    let deployment = deployment().await;
    count(&deployment.database().await, &[view(1, 1, 1, 0)]).await;
    for (change, check) in
        [("views_count = -1", "views_nonneg"), ("total_duration = '-1s'", "duration_nonneg")]
    {
        let refusal = deployment
            .connect()
            .await
            .batch_execute(&format!("UPDATE {COUNTERS} SET {change}"))
            .await
            .unwrap_err();
        assert_eq!(
            refusal.as_db_error().unwrap().constraint().unwrap(),
            format!("chk_property_object_view_stats_{check}")
        );
    }
}

#[tokio::test]
async fn inv_lvs_003_the_claim_and_the_increment_commit_together() {
    let deployment = deployment().await;
    let database = deployment.database().await;
    deployment.sql(&format!("ALTER TABLE {COUNTERS} ADD CONSTRAINT closed CHECK (false)")).await;
    assert!(commit(&database, &[view(1, 1, 5, 0)], &[]).await.is_err());
    assert_eq!(deployment.number(&format!("SELECT count(*) FROM {LEDGER}")).await, 0);
    assert_eq!(stored(&database, 1).await, Totals::default());

    deployment.sql(&format!("ALTER TABLE {COUNTERS} DROP CONSTRAINT closed")).await;
    count(&database, &[view(1, 1, 5, 0)]).await;
    assert_eq!(stored(&database, 1).await, totals(1, 5, 0));
}

#[tokio::test]
async fn inv_lvs_005_no_column_holds_the_average_and_the_total_has_no_days() {
    let deployment = deployment().await;
    count(
        &deployment.database().await,
        &(1..=40).map(|number| view(number, 1, 86_400, 0)).collect::<Vec<_>>(),
    )
    .await;
    let row = deployment.connect().await.query_one(&format!("SELECT * FROM {COUNTERS}"), &[]).await.unwrap();
    let columns: Vec<_> = row.columns().iter().map(|column| column.name()).collect();
    assert_eq!(columns, ["id", "views_count", "total_duration", "last_viewed_at", "updated_at"]);
    assert_eq!(
        deployment.number(&format!("SELECT extract(hour FROM total_duration)::bigint FROM {COUNTERS}")).await,
        960
    );
}

#[tokio::test]
async fn inv_lvs_006_no_trigger_writes_a_counter() {
    let deployment = deployment().await;
    deployment.database().await;
    assert_eq!(deployment.number("SELECT count(*) FROM pg_trigger WHERE NOT tgisinternal").await, 0);
}
