//! Erasures and adjustments are *decisions*: no event implies them, so a restore would lose them. Each has a second
//! copy on Kafka. The consumer `decisions` reads the copies back, and stores those that the database lacks.
//!
//! An erasure is then [repeated](crate::personal_data::MarkerKeeper). An adjustment is stored again, but only an
//! operator's repair or rebuild changes the counters.

use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use contracts::{DecisionCopy, Fields};
use domain_views::AdjustmentCopies;
use kernel::Fault;
use messaging::batch_size::BatchJob;
use messaging::clock::{Clock, SystemClock};
use messaging::consuming::{CatchUp, Decoder, Poison, Record};
use messaging::status::{Check, Findings, Status, StatusReader};
use telemetry::Gauge;

pub struct DecisionDecoder;

impl Decoder for DecisionDecoder {
    type Event = DecisionCopy;

    const MAKES_DEAD_LETTERS: bool = false;

    fn decode(&self, record: &Record, _fields: &Fields<'_>) -> Result<DecisionCopy, Poison> {
        read_copy(record).ok_or_else(|| Poison::malformed("it is not the copy of a decision".into()))
    }
}

fn read_copy(record: &Record) -> Option<DecisionCopy> {
    serde_json::from_slice(record.value.as_deref()?).ok()
}

/// Keeps the adjustments in the database and their copies on Kafka the same.
pub struct AdjustmentKeeper {
    pub store: Arc<dyn AdjustmentCopies>,
    /// How far the consumer `decisions` has got.
    pub catch_up: CatchUp,
}

#[async_trait]
impl BatchJob for AdjustmentKeeper {
    const MAX_BATCH: usize = 1;
    const INTERVAL: Duration = Duration::from_secs(1);

    async fn run_batch(&mut self, _limit: usize) -> Result<bool, Fault> {
        self.store.copy_adjustments().await?;
        if !self.store.has_lost_parts().await? {
            return Ok(false);
        }
        self.store.restore_adjustment(self.catch_up.check(SystemClock.now()).await?).await
    }
}

pub const LOST_ADJUSTMENTS_ADVICE: &str = "Once role relay has read them back and `views` has caught up, run \
    `views audit --repair --allow-decrease`. `views adjustments` lists them.";

pub struct LostAdjustments(pub Arc<dyn AdjustmentCopies>);

#[async_trait]
impl Check for LostAdjustments {
    async fn run(&self, _: &Status) -> Result<Findings, Fault> {
        let Self(store) = self;
        let count = store.count_lost_adjustments(&[]).await?;
        let problem = format!(
            "Adjustments that a restore has taken out of the counters: {count}. {LOST_ADJUSTMENTS_ADVICE}"
        );
        Ok(Findings {
            problems: Vec::from_iter((count > 0).then_some(problem)),
            gauges: vec![Gauge::single(
                "adjustments_lost",
                "Adjustments that the counters do not show",
                Some(count),
            )],
            ..Findings::default()
        })
    }
}

/// Also looks at the copies that no instance has read yet, as right after a restore.
pub async fn count_lost_adjustments(
    store: &dyn AdjustmentCopies,
    status: Option<&StatusReader>,
) -> Result<i64, Fault> {
    let mut unread = Vec::new();
    if let Some(status) = status
        && let Ok(mut stream) = status.unread_records(crate::consumers::DECISIONS).await
    {
        while let Ok(Some(records)) = stream.next().await {
            let copies = records.iter().filter_map(|record| read_copy(record)?.adjustment);
            unread.extend(copies.filter(|copy| copy.part <= 1).map(|copy| (copy.made_at, copy.part)));
        }
    }
    store.count_lost_adjustments(&unread).await
}
