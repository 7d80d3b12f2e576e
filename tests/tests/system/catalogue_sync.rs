//! A copy of the counters that follows `ranking?by=id` misses no change.

use std::collections::BTreeMap;

use serde_json::{Value, json};
use system_tests::views::{COUNTERS, event, file};
use system_tests::{Instance, wait_until};

use crate::adjusting::{FLAT, HOUSE, Scene};

const RANKING: &str = "/api/internal/user-activity/property-objects/ranking";

/// The property catalogue's copy of the counts.
#[derive(Default)]
struct Catalogue {
    views: BTreeMap<String, i64>,
    updated_since: Option<String>,
}

impl Catalogue {
    /// Returns the items that have changed.
    async fn sync(&mut self, instance: &Instance) -> Vec<Value> {
        let since =
            self.updated_since.as_ref().map(|time| format!("&updatedSince={time}")).unwrap_or_default();
        let page = instance.get(&format!("{RANKING}?by=id{since}")).await.expect_status(200);
        self.updated_since = Some(page["nextUpdatedSince"].as_str().unwrap().replace('+', "%2B"));
        let items = page["items"].as_array().unwrap().clone();
        for item in &items {
            self.views.insert(
                item["propertyObjectId"].as_str().unwrap().into(),
                item["viewsCount"].as_i64().unwrap(),
            );
        }
        items
    }
}

#[tokio::test]
async fn a_sync_gets_a_change_that_was_committed_late_or_behind_its_cursor() {
    let scene = Scene::new(vec![event(FLAT, 1), event(HOUSE, 1)]).await;
    let Scene { deployment, instance, .. } = &scene;
    let mut catalogue = Catalogue::default();

    // This batch has changed FLAT, and then waits for HOUSE.
    let lock_holder = deployment.connect().await;
    lock_holder
        .batch_execute(&format!("BEGIN; SELECT FROM {COUNTERS} WHERE id = '{HOUSE}' FOR UPDATE"))
        .await
        .unwrap();
    deployment.send_views(&[event(HOUSE, 1), event(FLAT, 1)]).await;
    wait_until("the batch waits", async || deployment.sessions_waiting_for_a_lock().await == 1).await;
    catalogue.sync(instance).await;
    lock_holder.batch_execute("ROLLBACK").await.unwrap();
    deployment.wait_until_counted(4).await;
    catalogue.sync(instance).await;
    assert_eq!(Vec::from_iter(catalogue.views.values()), [&2, &2]);

    let first_page = instance.get(&format!("{RANKING}?by=id&limit=1")).await.expect_status(200);
    deployment.send_views(&[event(FLAT, 1)]).await;
    deployment.wait_until_counted(5).await;
    let cursor = first_page["nextCursor"].as_str().unwrap();
    let last_page =
        instance.get(&format!("{RANKING}?by=id&limit=1&cursor={cursor}")).await.expect_status(200);
    catalogue.updated_since = Some(last_page["nextUpdatedSince"].as_str().unwrap().replace('+', "%2B"));
    assert_eq!(catalogue.sync(instance).await.len(), 1);
    assert_eq!(catalogue.views[&FLAT.to_string()], 3);
}

#[tokio::test]
async fn a_sync_by_updated_since_follows_a_counter_down_to_zero() {
    let scene = Scene::new(vec![event(FLAT, 1), event(FLAT, 2), event(HOUSE, 4)]).await;
    let mut catalogue = Catalogue::default();
    catalogue.sync(&scene.instance).await;

    let list = file(["PropertyObjectViewId", scene.events[0]["PropertyObjectViewId"].as_str().unwrap()]);
    scene.adjust(&format!("void --facts {}", list.path().display())).await;
    catalogue.sync(&scene.instance).await;
    assert_eq!(catalogue.views[&FLAT.to_string()], 1);

    scene.adjust(&format!("void --object {FLAT}")).await;
    let changed = catalogue.sync(&scene.instance).await;
    assert_eq!(catalogue.views, BTreeMap::from([(FLAT.to_string(), 0), (HOUSE.to_string(), 1)]));
    assert_eq!(changed.len(), 1);
    assert_eq!(changed[0]["lastViewedAt"], Value::Null);
    assert_eq!(scene.instance.view_stats(FLAT).await["lastViewedAt"], Value::Null);

    for order in ["recent", "views"] {
        let page = scene.instance.get(&format!("{RANKING}?by={order}")).await.expect_status(200);
        assert_eq!(page["items"], json!([scene.instance.view_stats(HOUSE).await]), "by={order}");
    }
}
