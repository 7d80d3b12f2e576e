//! An id in a JSON body.

use poem_openapi::NewType;
use serde::Deserialize;
use uuid::Uuid;

/// Any UUID except the all-zero one, which is what .NET sends for a `Guid` that was never set.
#[derive(Clone, Copy, Deserialize, NewType)]
#[serde(try_from = "String")]
#[oai(from_multipart = false, to_header = false)]
pub(crate) struct Id(Uuid);

impl TryFrom<String> for Id {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        contracts::scalar::id(&text).map(Self).map_err(|reason| format!("it {reason}"))
    }
}

impl Id {
    pub(crate) const EXAMPLE: Self = Self(uuid::uuid!("3fa85f64-5717-4562-b3fc-2c963f66afa6"));
    /// Converts to one of the domain's id types, such as `ObjectId`.
    pub(crate) fn into_typed<T: From<Uuid>>(self) -> T {
        T::from(self.0)
    }
}
