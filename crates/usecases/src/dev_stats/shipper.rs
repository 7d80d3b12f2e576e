//! The only background work that writes to ClickHouse.

use std::time::Duration;

use async_trait::async_trait;
use domain_dev_stats::is_expired;
use kernel::Fault;
use messaging::clock::Timer;
use messaging::consuming::CatchUp;
use messaging::worker::{Next, Worker};
use tokio::time::Instant;
use tokio_util::sync::CancellationToken;

use super::DevStats;

pub(super) const FACTS_PER_SHIPMENT: usize = 150_000;
/// Each insert makes a part, which ClickHouse must merge. Only a full shipment follows another sooner.
const SHIPMENT_INTERVAL: Duration = Duration::from_secs(1);
/// Instances take turns only to keep to that interval. Two shipments at once do no harm.
const TURN: time::Duration = time::Duration::seconds(10);
const TABLE_CHECK_INTERVAL: Duration = Duration::from_secs(10);
/// An insert that was given up, or that a frozen instance has begun, may still bring an erased person back. So we
/// look for the people of recent erasures again and again.
const ERASURE_CHECK_INTERVAL: Duration = Duration::from_secs(20);
const RECENT_ERASURES: time::Duration = time::Duration::HOUR;

pub struct Shipper {
    dev_stats: DevStats,
    /// How far the consumer of views has got.
    catch_up: CatchUp,
    /// It is cancelled once the consumers may start.
    started: CancellationToken,
    table_check: Timer,
    erasure_check: Timer,
}

impl Shipper {
    pub fn new(dev_stats: DevStats, catch_up: CatchUp, started: CancellationToken) -> Self {
        Self { dev_stats, catch_up, started, table_check: Timer::EXPIRED, erasure_check: Timer::EXPIRED }
    }

    async fn step(&mut self) -> Result<Next, Fault> {
        let DevStats { source, clock, .. } = self.dev_stats.clone();
        let now = clock.now();
        if self.table_check.has_expired(now) {
            self.dev_stats.prepare().await?;
            self.started.cancel();
            self.table_check = Timer::new(now, TABLE_CHECK_INTERVAL);
        }
        if self.erasure_check.has_expired(now) {
            self.dev_stats.ship_erasures(Some(now - RECENT_ERASURES)).await?;
            self.erasure_check = Timer::new(now, ERASURE_CHECK_INTERVAL);
        }
        if !source.has_work().await? || !source.take_turn(TURN).await? {
            return Ok(Next::After(SHIPMENT_INTERVAL));
        }

        let began = Instant::now();
        let has_more = self.work().await;
        let pause = if matches!(has_more, Ok(true)) {
            Duration::ZERO
        } else {
            SHIPMENT_INTERVAL.saturating_sub(began.elapsed())
        };
        source.end_turn(time::Duration::ZERO + pause).await?;
        has_more.map(|_| Next::After(pause))
    }

    /// Returns whether it has left work that needs no pause.
    async fn work(&mut self) -> Result<bool, Fault> {
        let is_full = self.dev_stats.ship().await?;
        self.dev_stats.ship_erasures(None).await?;
        if is_full {
            return Ok(true);
        }
        // Before the consumer has caught up, a sync would only do its work for it, and without the viewers.
        let Some(position) = self.dev_stats.source.sync_position().await? else { return Ok(false) };
        let caught_up_at = self.catch_up.check(self.dev_stats.clock.now()).await?;
        if caught_up_at < Some(position.requested_at) {
            return Ok(false);
        }
        let range = self.dev_stats.sync_range(position.after).await?;
        self.dev_stats.source.advance_sync(position, range.until).await?;
        Ok(range.differences.is_empty())
    }
}

#[async_trait]
impl Worker for Shipper {
    async fn run_once(&mut self) -> Result<Next, Fault> {
        self.step().await.inspect_err(|_| self.table_check = Timer::EXPIRED)
    }
}

impl DevStats {
    /// Starts over if ClickHouse lacks a table, or if the database does not know of ClickHouse.
    pub(super) async fn prepare(&self) -> Result<(), Fault> {
        if !self.store.has_tables().await? {
            // The request goes first, so that a crash cannot leave empty tables that nobody fills.
            self.source.request_start_over().await?;
            self.store.create_tables().await?;
        }
        if self.source.must_start_over().await? {
            self.source.request_start_over().await?;
            self.source.start_over().await?;
            tracing::info!("filling ClickHouse from the topics and the ledger");
        }
        Ok(())
    }

    /// Returns whether the shipment was full.
    pub(super) async fn ship(&self) -> Result<bool, Fault> {
        let (mut shipment, receipt) = self.source.next_shipment(FACTS_PER_SHIPMENT).await?;
        let is_full = receipt.is_full();
        let now = self.clock.now();
        shipment.views.retain(|fact| !is_expired(fact.view.values.last_activity_at, now));
        shipment.items.retain(|item| !is_expired(item.added_at, now));
        self.store.insert(&shipment).await?;
        receipt.confirm().await?;
        Ok(is_full)
    }
}
