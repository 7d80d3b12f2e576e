//! The values that a user may put into a selection, and their validation.

use std::collections::BTreeSet;

use crate::ObjectId;

/// Why an operation was refused.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum SelectionRefusal {
    /// The name is empty, or contains only white space.
    #[error("name: it is empty")]
    EmptyName,
    /// A text has too many characters.
    #[error("{field}: it has more than {limit} characters")]
    TooLong {
        /// `name` or `description`.
        field: &'static str,
        /// The maximum number of characters.
        limit: usize,
    },
    /// A text contains a NUL character, which cannot be stored.
    #[error("{field}: it holds NUL")]
    HoldsNul {
        /// `name` or `description`.
        field: &'static str,
    },
    /// There are too many distinct objects.
    #[error("a selection holds at most {} objects", Objects::MOST)]
    TooManyItems,
    /// The selection does not exist, is deleted, or belongs to another user. The caller is not told which.
    #[error("there is no such selection")]
    NotFound,
    /// The selection has no share with this id.
    #[error("the selection has no such share")]
    ShareNotFound,
    /// The caller expected another version.
    #[error("the selection has changed, and is at version {current}")]
    StaleVersion {
        /// The current version of the selection.
        current: i64,
    },
    /// The id that the client chose is already used for something else.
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
    /// The maximum length of a name.
    pub const NAME_LIMIT: usize = 200;
    /// The maximum length of a description.
    pub const DESCRIPTION_LIMIT: usize = 2000;

    /// Validates both texts. It trims the name, and changes nothing else.
    pub fn new(name: &str, description: Option<&str>) -> Result<Self, SelectionRefusal> {
        let name = check_text("name", name.trim(), Self::NAME_LIMIT)?;
        if name.is_empty() {
            return Err(SelectionRefusal::EmptyName);
        }
        let description =
            description.map(|text| check_text("description", text, Self::DESCRIPTION_LIMIT)).transpose()?;
        Ok(Self { name, description })
    }

    /// Restores details that were read from a store. They are not validated again, so old data stays
    /// readable if a rule becomes stricter.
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

fn check_text(field: &'static str, text: &str, limit: usize) -> Result<String, SelectionRefusal> {
    if text.chars().nth(limit).is_some() {
        return Err(SelectionRefusal::TooLong { field, limit });
    }
    if text.contains('\0') {
        return Err(SelectionRefusal::HoldsNul { field });
    }
    Ok(text.into())
}

/// An ordered list of objects without duplicates, within the size limit of a selection.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Objects(pub(crate) Vec<ObjectId>);

impl Objects {
    /// The maximum number of objects in a selection.
    pub const MOST: usize = 500;
    /// The maximum number of objects in all selections of one page of a list. It bounds the memory of a request.
    pub const MOST_ON_A_PAGE: usize = 5000;

    /// If an object is given twice, only its first occurrence is kept.
    pub fn new(objects: impl IntoIterator<Item = ObjectId>) -> Result<Self, SelectionRefusal> {
        let mut seen = BTreeSet::new();
        let mut distinct = Vec::new();
        for object in objects {
            if seen.insert(object) {
                distinct.push(object);
            }
            if distinct.len() > Self::MOST {
                return Err(SelectionRefusal::TooManyItems);
            }
        }
        Ok(Self(distinct))
    }
}

/// The secret part of a selection's public link. The code that generates it must make it impossible to guess.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PublicCode(String);

impl PublicCode {
    /// Returns `None` unless `code` consists of 1 to 64 ASCII letters and digits.
    pub fn new(code: &str) -> Option<Self> {
        let valid = (1..=64).contains(&code.len()) && code.bytes().all(|byte| byte.is_ascii_alphanumeric());
        valid.then(|| Self(code.into()))
    }

    /// Reads the code as it arrives from a link in a message. The link may have taken along the punctuation around it,
    /// a mail program may have put invisible characters into it, and its case may have changed. Our codes are in
    /// lower case.
    pub fn from_link(text: &str) -> Option<Self> {
        let ascii = String::from_iter(text.chars().filter(char::is_ascii)).to_ascii_lowercase();
        let mut words = ascii.split(|character: char| !character.is_ascii_alphanumeric());
        Self::new(words.find(|word| !word.is_empty())?)
    }

    /// The code.
    pub fn as_str(&self) -> &str {
        &self.0
    }
}
