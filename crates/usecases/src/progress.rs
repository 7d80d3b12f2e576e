//! How long work tells a person where it is.

pub trait Progress: Send + Sync {
    /// A stage begins. `total` is in the units that [`advance`](Self::advance) counts, if it is known.
    fn stage(&self, name: &'static str, total: Option<u64>);

    fn advance(&self, units: u64);
}

/// Tells nobody.
impl Progress for () {
    fn stage(&self, _: &'static str, _: Option<u64>) {}

    fn advance(&self, _: u64) {}
}
