//! Runs the commands of the scenario, and adds their `--json` reports to the surface.

use std::path::Path;

use serde_json::{Value, json};
use uuid::Uuid;

use super::{COUNTED_VIEW, OBJECTS, RAISED_DURATION_LIMIT, USER};
use crate::release::Surface;
use crate::views::{COUNTERS, VIEWS_PATH};
use crate::{CommandOutput, Deployment, Instance, wait_until};

const ERASED_USER: Uuid = Uuid::from_u128(0xa3);

pub(super) async fn add_reports(surface: &mut Surface, deployment: &Deployment) {
    let letters = deployment.open_dead_letters().await;
    for letter in &letters {
        surface.add(format!("dead letter {} of {}", letter["code"], letter["consumer"]));
    }
    let damage = format!("UPDATE {COUNTERS} SET views_count = views_count - 1 WHERE id = '{}'", OBJECTS[1]);
    deployment.sql(&damage).await;
    let commands = [
        "status".into(),
        "events list".into(),
        "events explain snapshot-created".into(),
        "views audit".into(),
        "views rebuild --dry-run".into(),
        "views audit --repair".into(),
        "views rebuild".into(),
        "replay --consumer crm".into(),
        "dlq list".into(),
        "dlq show 6".into(),
        format!("dlq retry 1 --view-max-duration-seconds {RAISED_DURATION_LIMIT}"),
        "dlq retry 4".into(),
        "dlq discard 2".into(),
    ];
    for command in commands {
        add_report(surface, deployment, &command, Path::new(".")).await;
    }
}

/// It leaves one adjustment of each kind, of which the void is undone.
pub(super) async fn add_adjustments(surface: &mut Surface, deployment: &Deployment) {
    let folder = tempfile::tempdir().unwrap();
    let amendments = format!(
        "PropertyObjectViewId,PropertyObjectId,LastActivityAt,DurationSeconds\n{COUNTED_VIEW},{},2026-03-02T09:00:00Z,12",
        OBJECTS[0]
    );
    std::fs::write(folder.path().join("amendments.csv"), amendments).unwrap();
    let totals = format!(
        "propertyObjectId,viewsCount,totalDurationSeconds,lastViewedAt\n{},3,4.5,2025-12-31T18:00:00Z",
        OBJECTS[0]
    );
    std::fs::write(folder.path().join("totals.csv"), totals).unwrap();

    let flags = "--reason scenario --by tester --allow-decrease";
    let commands = [
        format!("views void --user {USER} {flags}"),
        "views undo 1 --by tester".into(),
        format!("views amend --facts amendments.csv {flags}"),
        format!("views import-totals totals.csv {flags}"),
        "views adjustments".into(),
        "views adjustments 2".into(),
    ];
    for command in commands {
        let status = add_report(surface, deployment, &command, folder.path()).await;
        assert_eq!(status, 0, "{command}");
    }
    let queued = "SELECT count(*) FROM engagement.changes";
    wait_until("popularity has followed the adjustments", async || deployment.number(queued).await == 0)
        .await;
}

/// It leaves the tombstone of an erased person.
pub(super) async fn add_personal_data(surface: &mut Surface, deployment: &Deployment, api: &Instance) {
    let export = deployment.run(&format!("users export {USER}")).await.json_with_status(0);
    surface.add_json("report `users export`", &export);

    let opening = json!({"propertyObjectId": OBJECTS[0]});
    api.request("POST", VIEWS_PATH).as_user(ERASED_USER).json(opening).await.expect_status(201);
    let status = add_report(surface, deployment, &format!("users erase {ERASED_USER}"), Path::new(".")).await;
    assert_eq!(status, 0);
}

pub(super) async fn add_dev_stats(surface: &mut Surface, deployment: &Deployment) {
    let folder = tempfile::tempdir().unwrap();
    let hierarchy = format!("propertyObjectId,projectId,buildingId,layoutId\n{0},{0},{0},{0}", OBJECTS[0]);
    std::fs::write(folder.path().join("hierarchy.csv"), hierarchy).unwrap();
    for command in ["dev-stats import-hierarchy hierarchy.csv", "dev-stats refill", "dev-stats audit"] {
        assert_eq!(add_report(surface, deployment, command, folder.path()).await, 0, "{command}");
    }
}

/// Runs a command in `folder`, and returns its exit status.
async fn add_report(surface: &mut Surface, deployment: &Deployment, command: &str, folder: &Path) -> i32 {
    let run = CommandOutput::of(deployment.command(&format!("{command} --json")).current_dir(folder)).await;
    let report: Value = run.json_with_status(run.status);
    let place = format!("report `{command}`");
    surface.add(format!("{place} exits {}", run.status));
    surface.add_json(&place, &report);
    if let Some(verdict) = report.get("verdict") {
        surface.add(format!("{place} has verdict {verdict}"));
    }
    run.status
}
