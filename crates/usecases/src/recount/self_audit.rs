//! The audit that the role `views` runs by itself, over and over. It only reports, and never repairs.

use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use domain_views::{CounterPart, Finding, ObjectId, PartAudit, PartResult, ProofStore, SummandScan};
use kernel::Fault;
use messaging::worker::{Next, Worker};
use time::OffsetDateTime;
use tokio::time::Instant;
use uuid::Uuid;

/// How often an instance renews its turn and looks for gross loss.
const LOOK_INTERVAL: Duration = Duration::from_secs(20);
const TURN: time::Duration = time::Duration::seconds(45);

/// A step is followed by a pause that is this many times as long. So the audit keeps one connection busy for 2% of
/// the time, or for a quarter of it after a sign of gross loss.
const STEP_PAUSE_FACTOR: u32 = 49;
const URGENT_STEP_PAUSE_FACTOR: u32 = 3;
/// A step that has waited for a lock was long, but no work.
const MAX_STEP_PAUSE: Duration = Duration::from_secs(60);

/// The pause between two passes, as a multiple of the time that the steps of the last one took.
const PASS_PAUSE_FACTOR: u32 = 200;
const MAX_PASS_PAUSE: Duration = Duration::from_hours(6);

pub struct SelfAudit {
    store: Arc<dyn ProofStore>,
    id: Uuid,
    next_look: Instant,
    /// It is `None` while it is another instance's turn.
    pass: Option<Pass>,
}

/// One round through all parts.
struct Pass {
    next_step: Instant,
    pause_factor: u32,
    work_time: Duration,
    /// The moment of the first part.
    began_at: Option<OffsetDateTime>,
    /// The objects up to this one were right.
    proved_until: Option<ObjectId>,
    /// What the previous audit of the present part has found.
    earlier_result: PartResult,
    part: Option<Part>,
}

struct Part {
    at: OffsetDateTime,
    last_object: Option<ObjectId>,
    audit: PartAudit,
    summands: Box<dyn SummandScan>,
}

impl SelfAudit {
    pub fn new(store: Arc<dyn ProofStore>) -> Self {
        // A process that has just started has a backlog to count first.
        let next_look = Instant::now() + LOOK_INTERVAL;
        Self { store, id: Uuid::new_v4(), next_look, pass: None }
    }

    async fn look(&mut self) -> Result<(), Fault> {
        if self.store.take_turn(self.id, TURN).await? {
            let (earlier, size) = self.store.measure_gross_size().await?;
            if size.is_loss_since(earlier) {
                self.store.record_finding(Finding::Loss, None).await?;
            }
            if size.has_collapsed_since(earlier) {
                self.pass = Some(Pass::after(Duration::ZERO, URGENT_STEP_PAUSE_FACTOR));
            }
            self.pass.get_or_insert_with(|| Pass::after(Duration::ZERO, STEP_PAUSE_FACTOR));
        } else {
            self.pass = None;
        }
        self.next_look = Instant::now() + LOOK_INTERVAL;
        Ok(())
    }
}

#[async_trait]
impl Worker for SelfAudit {
    async fn run_once(&mut self) -> Result<Next, Fault> {
        if self.next_look <= Instant::now() {
            self.look().await?;
        }
        if let Some(pass) = self.pass.as_mut().filter(|pass| pass.next_step <= Instant::now()) {
            pass.timed_step(&*self.store).await?;
        }

        let next = self.pass.as_ref().map_or(self.next_look, |pass| pass.next_step.min(self.next_look));
        Ok(Next::After(next - Instant::now()))
    }
}

impl Pass {
    fn after(pause: Duration, pause_factor: u32) -> Self {
        let next_step = Instant::now() + pause;
        Self {
            next_step,
            pause_factor,
            work_time: Duration::ZERO,
            began_at: None,
            proved_until: None,
            earlier_result: PartResult::Right,
            part: None,
        }
    }

    async fn timed_step(&mut self, store: &dyn ProofStore) -> Result<(), Fault> {
        let began = Instant::now();
        let is_finished = self.step(store).await?;

        self.work_time += began.elapsed();
        self.next_step = Instant::now() + MAX_STEP_PAUSE.min(began.elapsed() * self.pause_factor);
        if is_finished {
            let pause = (self.work_time * PASS_PAUSE_FACTOR).clamp(LOOK_INTERVAL, MAX_PASS_PAUSE);
            *self = Self::after(pause, STEP_PAUSE_FACTOR);
        }
        Ok(())
    }

    /// Returns whether the pass has stored a finding.
    async fn step(&mut self, store: &dyn ProofStore) -> Result<bool, Fault> {
        let Some(part) = &mut self.part else {
            self.part = store.begin_part(self.proved_until).await?.map(Part::from);
            return Ok(false);
        };
        if let Some(summands) = part.summands.next().await? {
            summands.into_iter().for_each(|summand| part.audit.add(summand));
            if !part.audit.has_found_loss() {
                return Ok(false);
            }
        }

        let began_at = *self.began_at.get_or_insert(part.at);
        let result = part.audit.result();
        let is_finished = match result {
            PartResult::Right if part.last_object.is_some() => {
                self.proved_until = part.last_object;
                false
            }
            PartResult::Right => store.record_finding(Finding::Right, Some(began_at)).await.map(|()| true)?,
            _ if !result.confirms(&self.earlier_result) || part.summands.was_disturbed().await? => false,
            _ => {
                tracing::error!("counters differ from the ledger; run `views audit`");
                store.record_finding(Finding::Drift, Some(part.at)).await.map(|()| true)?
            }
        };
        self.earlier_result = result;
        self.part = None;
        Ok(is_finished)
    }
}

impl From<CounterPart> for Part {
    fn from(CounterPart { at, last_object, counters, summands }: CounterPart) -> Self {
        Self { at, last_object, audit: PartAudit::new(counters), summands }
    }
}
