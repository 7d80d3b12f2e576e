//! The kinds of row that can name a person.

use strum::{IntoStaticStr, VariantArray};

/// The categories are erased in this order. An export and a report use their names.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "camelCase")]
pub enum DataCategory {
    /// Those that the person has sent or received.
    Shares,
    Selections,
    /// Those of the person's selections, and those that the person has taken.
    Snapshots,
    /// The person's visits and clicks, and anybody's on a link that the person has sent or received.
    LinkUses,
    OpenViews,
    ClosedViews,
    Actions,
    /// Those with the person as agent or as investor.
    CrmEntries,
    /// They tie a session's anonymous views to the person.
    SignIns,
    PopularityViews,
    /// Those whose record holds the person's id.
    DeadLetters,
    /// Those in ClickHouse, and those on their way there. An export relies on this being the last category.
    DevStatsViews,
}

/// What an erasure does to a row.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Treatment {
    Delete,
    /// The selection is deleted in the usual way, so that its event tells the other services. Then the row goes.
    DeleteSelection,
    /// The snapshot stays, because other services point to it. It loses its owner, name, description and taker.
    AnonymizeSnapshot,
    /// The view ends with an event that names nobody, so that it still counts. Then the row goes.
    EndView,
    /// The row goes. Its session's anonymous views are then taken from the person with the person's own.
    Untie,
    /// The view leaves the popularity figures. Its row stays, so that it cannot come back.
    Uncount,
    /// The view stays in the funnel, with no viewer and no session.
    ForgetViewer,
    /// The letter loses its record. It stays, so that a replay skips that record.
    EmptyLetter,
}

struct Entry {
    treatment: Treatment,
    /// Whether requests write these rows, and not only consumers.
    is_written_by_requests: bool,
    /// The fields of an exported row that only its owner may see.
    private_fields: &'static [&'static str],
}

impl DataCategory {
    pub const ALL: &[Self] = Self::VARIANTS;

    fn entry(self) -> Entry {
        let from_requests =
            |treatment| Entry { treatment, is_written_by_requests: true, private_fields: &[] };
        let from_events = |treatment| Entry { is_written_by_requests: false, ..from_requests(treatment) };
        match self {
            Self::Shares => Entry { private_fields: &["publicCode"], ..from_requests(Treatment::Delete) },
            Self::LinkUses => Entry { private_fields: &["sessionId"], ..from_requests(Treatment::Delete) },
            Self::ClosedViews => from_requests(Treatment::Delete),
            Self::Selections => from_requests(Treatment::DeleteSelection),
            Self::Snapshots => {
                Entry { private_fields: &["selection"], ..from_requests(Treatment::AnonymizeSnapshot) }
            }
            Self::OpenViews => from_requests(Treatment::EndView),
            Self::Actions => from_events(Treatment::Delete),
            Self::CrmEntries => {
                Entry { private_fields: &["selectionName"], ..from_events(Treatment::Delete) }
            }
            Self::SignIns => from_events(Treatment::Untie),
            Self::PopularityViews => from_events(Treatment::Uncount),
            Self::DevStatsViews => from_events(Treatment::ForgetViewer),
            Self::DeadLetters => Entry { private_fields: &["value"], ..from_events(Treatment::EmptyLetter) },
        }
    }

    pub fn name(self) -> &'static str {
        self.into()
    }

    pub fn treatment(self) -> Treatment {
        self.entry().treatment
    }

    /// The fields that an export must leave empty. A row may name the person and still belong to someone else, such
    /// as the entry about a selection that they have received.
    pub fn hidden_fields(self, is_own_row: bool) -> &'static [&'static str] {
        if is_own_row { &[] } else { self.entry().private_fields }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ErasureStep {
    /// Erase these, in this order.
    Erase(Vec<DataCategory>),
    /// Raise the tombstone. From here on, no consumer can bring a row back.
    Mark,
}

/// What requests write is erased first, because that emits events, which the tombstone must cover. It is erased once
/// more afterwards, because a request may have added a row just before the tombstone.
///
/// A repeat after a restore already has its tombstone.
pub fn erasure_plan(is_repeat: bool) -> Vec<ErasureStep> {
    let everything = ErasureStep::Erase(DataCategory::ALL.into());
    if is_repeat {
        return vec![everything];
    }
    let from_requests =
        DataCategory::ALL.iter().copied().filter(|category| category.entry().is_written_by_requests);
    vec![ErasureStep::Erase(from_requests.collect()), ErasureStep::Mark, everything]
}
