//! A developer's funnel on ClickHouse.

mod audit;
mod funnel;
mod outages;
mod server;

use serde_json::Value;
use system_tests::funnel::{FunnelModel, GROUPINGS, ZONE, funnel_path};
use system_tests::views::{TOPIC, file, time_in, with};
use system_tests::{ClickHouse, Deployment, Instance, selections, wait_until};
use time::Duration;
use uuid::Uuid;

const ROLES: &str = "api,views,dev-stats";
const ALL_DAYS: [&str; 2] = ["2000-01-01", "2999-01-01"];
const FLAT: Uuid = Uuid::from_u128(1);

struct Scene {
    deployment: Deployment,
    clickhouse: ClickHouse,
    model: FunnelModel,
}

impl Scene {
    async fn on(server_url: &str) -> Self {
        let mut deployment = Deployment::new().await;
        deployment.set("PIN_POPULARITY_TIME_ZONE", ZONE);
        deployment.create_topic(TOPIC).await;
        deployment.create_topic(&selections::topic("item-added")).await;
        deployment.database().await;
        Self {
            clickhouse: deployment.use_clickhouse(server_url).await,
            deployment,
            model: FunnelModel::default(),
        }
    }

    /// It has the hierarchy, 300 views, and an instance that has taken them in.
    async fn filled(server_url: &str) -> (Self, Instance) {
        let mut scene = Self::on(server_url).await;
        scene.import_hierarchy().await;
        scene.send_new_views(300).await;
        let api = scene.deployment.serve(ROLES).await;
        scene.assert_exact(&api).await;
        (scene, api)
    }

    async fn import_hierarchy(&self) {
        let file = self.model.hierarchy_file();
        self.deployment.report(&format!("dev-stats import-hierarchy {}", file.path().display())).await;
    }

    async fn send_new_views(&mut self, count: usize) {
        self.deployment.kafka.send(&self.deployment.topic(TOPIC), &self.model.add_views(count)).await;
    }

    async fn adjust(&self, arguments: &str) -> Value {
        self.deployment.report(&format!("views {arguments} --reason test --allow-decrease")).await
    }

    /// Moves a view of the project to another object, 70 days back.
    async fn amend(&mut self, index: usize, object: u128) -> Value {
        let view = with(self.model.views[index].take(), "PropertyObjectId", Uuid::from_u128(object));
        self.model.views[index] =
            with(with(view, "LastActivityAt", time_in(-Duration::days(70))), "DurationSeconds", 99.5);
        let facts = file([&self.model.views[index]]);
        self.adjust(&format!("amend --facts {}", facts.path().display())).await
    }

    async fn void(&mut self, index: usize) -> (Value, Value) {
        let view = self.model.views.remove(index);
        let adjustment =
            self.adjust(&format!("void --view {}", view["PropertyObjectViewId"].as_str().unwrap())).await;
        (view, adjustment)
    }

    async fn wait_until_shipped(&self) {
        for consumer in ["views", "dev-stats-items", "dev-stats"] {
            self.deployment.wait_until_consumed_by(consumer).await;
        }
    }

    async fn assert_exact(&self, api: &Instance) {
        self.wait_until_shipped().await;
        self.assert_answers(api, ALL_DAYS).await;
        assert_eq!(self.deployment.report("dev-stats audit").await["verdict"], "clean");
    }

    async fn assert_answers(&self, api: &Instance, days: [&str; 2]) {
        for by in GROUPINGS {
            let answer = api.get(&funnel_path(&format!("by={by}&from={}&to={}", days[0], days[1]))).await;
            assert_eq!(answer.expect_status(200), self.model.answer(by, days), "by {by}");
        }
    }

    async fn wait_until_healthy(&self) {
        wait_until("no problem names ClickHouse", async || !self.problems().await.contains("ClickHouse"))
            .await;
    }

    async fn problems(&self) -> String {
        let status = self.deployment.run("status --json").await.stdout;
        serde_json::from_str::<Value>(&status).unwrap()["problems"].to_string()
    }
}
