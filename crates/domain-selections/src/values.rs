//! What a user may put into a selection.

use std::collections::BTreeSet;

use crate::ObjectId;

/// Why an operation did nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Refusal {
    /// The name has nothing but white space.
    #[error("name: it is empty")]
    EmptyName,
    /// A text is over its limit in characters.
    #[error("{field}: it has more than {limit} characters")]
    TooLong {
        /// `name` or `description`.
        field: &'static str,
        /// The most that it may have.
        limit: usize,
    },
    /// A text holds NUL, which cannot be stored.
    #[error("{field}: it holds NUL")]
    HoldsNul {
        /// `name` or `description`.
        field: &'static str,
    },
    /// There are too many distinct objects.
    #[error("a selection holds at most {} objects", Objects::MOST)]
    TooManyItems,
    /// It never existed, is deleted, or is somebody else's. The caller is not told which.
    #[error("there is no such selection")]
    NotFound,
    /// The caller expected another version.
    #[error("the selection has changed, and is at version {current}")]
    StaleVersion {
        /// The version that it has.
        current: i64,
    },
    /// A client-chosen id belongs to something else.
    #[error("id: it is taken")]
    IdTaken,
}

/// A name and a description. Lengths count Unicode characters, not bytes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Details {
    name: String,
    description: Option<String>,
}

impl Details {
    /// The longest name.
    pub const NAME_LIMIT: usize = 200;
    /// The longest description.
    pub const DESCRIPTION_LIMIT: usize = 2000;

    /// Trims the name. Everything else stays as it was typed.
    pub fn new(name: &str, description: Option<&str>) -> Result<Self, Refusal> {
        let name = text("name", name.trim(), Self::NAME_LIMIT)?;
        if name.is_empty() {
            return Err(Refusal::EmptyName);
        }
        let description =
            description.map(|typed| text("description", typed, Self::DESCRIPTION_LIMIT)).transpose()?;
        Ok(Self { name, description })
    }

    /// Details from a store. They are not checked again, so a stricter rule never locks old data out.
    pub fn restore(name: String, description: Option<String>) -> Self {
        Self { name, description }
    }

    /// The name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The description.
    pub fn description(&self) -> Option<&str> {
        self.description.as_deref()
    }
}

fn text(field: &'static str, text: &str, limit: usize) -> Result<String, Refusal> {
    if text.chars().nth(limit).is_some() {
        return Err(Refusal::TooLong { field, limit });
    }
    if text.contains('\0') {
        return Err(Refusal::HoldsNul { field });
    }
    Ok(text.into())
}

/// Distinct objects in order, few enough for one selection.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Objects(pub(crate) Vec<ObjectId>);

impl Objects {
    /// The most that a selection holds.
    pub const MOST: usize = 500;

    /// An object that is given twice keeps its first place.
    pub fn new(objects: impl IntoIterator<Item = ObjectId>) -> Result<Self, Refusal> {
        let mut seen = BTreeSet::new();
        let distinct: Vec<_> =
            objects.into_iter().filter(|&object| seen.insert(object)).take(Self::MOST + 1).collect();
        if distinct.len() > Self::MOST { Err(Refusal::TooManyItems) } else { Ok(Self(distinct)) }
    }
}

/// The secret part of a selection's public link. Whoever makes one must make it unguessable.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PublicCode(String);

impl PublicCode {
    /// `None` unless it is 1 to 64 Latin letters and digits.
    pub fn new(code: &str) -> Option<Self> {
        let valid = (1..=64).contains(&code.len()) && code.bytes().all(|byte| byte.is_ascii_alphanumeric());
        valid.then(|| Self(code.into()))
    }

    /// The code.
    pub fn as_str(&self) -> &str {
        &self.0
    }
}
