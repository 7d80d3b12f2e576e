//! Limits how often each caller may write. Every instance of the service counts separately.

use std::net::IpAddr;
use std::num::{NonZeroU32, NonZeroUsize};
use std::sync::{Mutex, PoisonError};

use governor::{DefaultDirectRateLimiter, Quota};
use lru::LruCache;
use poem::http::StatusCode;
use uuid::Uuid;

use crate::problem::{ApiResult, Problem};

/// This many buckets take about 7 MB. When there are more, the least recently used one is dropped,
/// and its caller starts again with a full burst.
const MAX_BUCKETS: NonZeroUsize = NonZeroUsize::new(50_000).unwrap();

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum RateLimitKey {
    User(Uuid),
    Address(IpAddr),
    View(Uuid),
    /// The number is the hash of what is opened: an object's id or a link's code.
    OpeningAtAddress(u64, IpAddr),
}

pub struct RateLimiter {
    quota: Quota,
    buckets: Mutex<LruCache<RateLimitKey, DefaultDirectRateLimiter>>,
}

impl RateLimiter {
    pub fn new(per_second: NonZeroU32, burst: NonZeroU32) -> Self {
        Self {
            quota: Quota::per_second(per_second).allow_burst(burst),
            buckets: Mutex::new(LruCache::sparse(MAX_BUCKETS)),
        }
    }

    /// How often one public address may open one object or link without a token: 100 times at once, and then twice a minute.
    pub(crate) fn for_openings() -> Self {
        let quota = Quota::per_minute(NonZeroU32::new(2).expect("it is not zero"));
        let burst = NonZeroU32::new(100).expect("it is not zero");
        Self { quota: quota.allow_burst(burst), buckets: Mutex::new(LruCache::sparse(MAX_BUCKETS)) }
    }

    pub(super) fn knows(&self, key: RateLimitKey) -> bool {
        self.buckets.lock().unwrap_or_else(PoisonError::into_inner).contains(&key)
    }

    /// Counts one write, or returns 429 if the caller is over the limit.
    pub(super) fn check(&self, key: RateLimitKey) -> ApiResult<()> {
        let mut buckets = self.buckets.lock().unwrap_or_else(PoisonError::into_inner);
        let bucket = buckets.get_or_insert(key, || DefaultDirectRateLimiter::direct(self.quota));

        bucket.check().map_err(|_| {
            Problem::new(StatusCode::TOO_MANY_REQUESTS, "RATE_LIMITED", "too many writes; slow down")
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_number_of_buckets_is_bounded() {
        let limit = RateLimiter::new(NonZeroU32::MIN, NonZeroU32::MIN);

        for number in 0..120_000 {
            let user = RateLimitKey::User(Uuid::from_u128(number));
            assert!(limit.check(user).is_ok());
        }

        assert_eq!(limit.buckets.lock().unwrap().len(), MAX_BUCKETS.get());
    }
}
