use uuid::Uuid;

const OBJECTS: u32 = 60;

/// The made-up things that the traffic is about. Their ids are fixed and easy to type.
#[derive(Clone, Copy)]
pub struct Cast;

impl Cast {
    /// The user whose token the demo prints.
    pub const AGENT: Uuid = Uuid::from_u128(0xa9e27000_0000_4000_8000_000000000001);
    pub(crate) const INVESTOR: Uuid = Uuid::from_u128(0x12fe5702_0000_4000_8000_000000000001);
    pub(crate) fn object(number: u32) -> Uuid {
        Uuid::from_u128(0x0b1ec700_0000_4000_8000_000000000000 + u128::from(number))
    }

    /// A few objects get most of the attention, as on a real site.
    pub(crate) fn some_object() -> Uuid {
        Self::object(1 + (rand::random::<f64>().powi(3) * f64::from(OBJECTS)) as u32)
    }
}
