use adapter_postgres::Database;
use anyhow::{Result, ensure};
use serde_json::json;
use usecases::consuming::Consumer;
use usecases::dead_letters::{self, DeadLetters, Retried};

use super::Selection;
use crate::exit::{Outcome, verdict};
use crate::progress::Meter;
use crate::service::intake_of;
use crate::settings::ViewSettings;

pub(super) async fn retry(selection: Selection, views: ViewSettings) -> Outcome {
    let database = checked(&selection).await?;
    let intakes: Vec<_> =
        Consumer::ALL.iter().map(|&consumer| intake_of(consumer, &database, views.limits())).collect();
    let report = dead_letters::retry(&database, &selection.filter(), &intakes, &Meter::new()).await?;
    selection.format.print(&report, |Retried { retried, still_open }| match still_open {
        0 => format!("Applied and closed: {retried}."),
        _ => format!("Applied and closed: {retried}. Still failing: {still_open}; `dlq list` says why."),
    })?;
    verdict(report.still_open == 0)
}

pub(super) async fn discard(selection: Selection) -> Outcome {
    let discarded =
        dead_letters::discard(&checked(&selection).await?, &selection.filter(), &Meter::new()).await?;
    selection.format.print(&json!({"discarded": discarded}), |_| format!("Discarded and kept: {discarded}."))
}

/// The database, once every id has been found in it. A mistyped one must not look like success.
async fn checked(selection: &Selection) -> Result<Database> {
    let database = selection.database.database()?;
    for &id in &selection.ids {
        ensure!(database.find(id).await?.is_some(), "there is no dead letter {id}; nothing was changed");
    }
    Ok(database)
}
