//! The ids that the demo uses.

use uuid::Uuid;

const OBJECT_COUNT: u32 = 60;
const SESSION_COUNT: u128 = 400;

/// The ids of the sample users and property objects. They are fixed and easy to type.
#[derive(Clone, Copy)]
pub struct SampleIds;

impl SampleIds {
    /// The user whose token the demo prints.
    pub const AGENT: Uuid = Uuid::from_u128(0xa9e27000_0000_4000_8000_000000000001);
    pub(crate) const INVESTOR: Uuid = Uuid::from_u128(0x12fe5702_0000_4000_8000_000000000001);

    /// The investor whose link the demo prints. The made-up traffic sends them nothing.
    pub(crate) const CLIENT: Uuid = Uuid::from_u128(0xc11e2700_0000_4000_8000_000000000001);
    pub(crate) const SELECTION: Uuid = Uuid::from_u128(0x5e1ec700_0000_4000_8000_000000000001);
    pub(crate) const SHARE: Uuid = Uuid::from_u128(0x5a2e0000_0000_4000_8000_000000000001);

    pub(crate) fn object(number: u32) -> Uuid {
        Uuid::from_u128(0x0b1ec700_0000_4000_8000_000000000000 + u128::from(number))
    }

    pub(crate) fn random_session() -> Uuid {
        Uuid::from_u128(0x5e551000_0000_4000_8000_000000000000 + rand::random_range(1..=SESSION_COUNT))
    }

    /// Picks low numbers far more often, because on a real site a few objects get most of the views.
    pub(crate) fn random_object() -> Uuid {
        let skewed_fraction = rand::random::<f64>().powi(3);
        let index = (skewed_fraction * f64::from(OBJECT_COUNT)) as u32;
        Self::object(index + 1)
    }
}
