use time::Duration;

/// The limits that an operator can set.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limits {
    /// The longest view that counts.
    pub max_duration: Duration,
    /// The gap between two heartbeats adds at most this much to a view.
    pub max_gap: Duration,
    /// A view ends after this time without a heartbeat.
    pub max_idle: Duration,
    /// A raw view is deleted this many months after its last activity.
    pub retention_months: u16,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            max_duration: Duration::DAY,
            max_gap: Duration::seconds(30),
            max_idle: Duration::minutes(2),
            retention_months: 12,
        }
    }
}

impl Limits {
    /// Admits every view that any setting would. Use it where the ledger says whether a view has counted.
    pub fn widest() -> Self {
        Self { max_duration: Duration::seconds(u32::MAX.into()), ..Self::default() }
    }
    /// How often a page should send a heartbeat. At this interval, one lost heartbeat neither loses
    /// engaged time nor ends the view.
    pub fn heartbeat_interval(&self) -> Duration {
        (self.max_gap / 2_u8).min(self.max_idle / 4_u8)
    }

    /// For how long after a heartbeat its visitor counts as looking at the object. It allows for one lost heartbeat.
    pub fn presence_time(&self) -> Duration {
        self.heartbeat_interval() * 2_u8
    }
}
