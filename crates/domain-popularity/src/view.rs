//! What is remembered about one view, and how that changes.

use kernel::AdjustedView;
use time::Duration;
use uuid::Uuid;

use crate::{Calendar, Day, SessionUsers, Viewer};

/// For which object and day a view counts, and with what duration.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CountedDay {
    pub object: Uuid,
    pub day: Day,
    pub duration: Duration,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct DatedView {
    pub counted_day: CountedDay,
    /// A view that is void does not count. It keeps its viewer, because the void may be undone.
    pub is_counted: bool,
    pub viewer: Viewer,
    /// The session of an anonymous view whose viewer is known. That viewer is the session, or its user.
    pub session: Option<Uuid>,
    /// The latest day that the view has had. Undoing an amendment may bring it back there, so its viewer is
    /// kept until no window includes that day.
    pub latest_day: Day,
}

impl DatedView {
    pub fn new(
        AdjustedView { counted, adjusted }: AdjustedView,
        viewer: Viewer,
        calendar: &Calendar,
    ) -> Self {
        let view = adjusted.unwrap_or(counted);
        let day = calendar.day_of(view.last_activity_at);
        Self {
            counted_day: CountedDay { object: view.object.uuid(), day, duration: view.duration },
            is_counted: adjusted.is_some() && viewer != Viewer::Erased,
            viewer,
            session: None,
            latest_day: calendar.day_of(view.last_activity_at.max(counted.last_activity_at)),
        }
    }

    /// Whether the stored view takes its viewer from an event. For any other view, that event is a repeat.
    ///
    /// An erasure that is repeated after a restore also takes the views that the person has made since. Those come
    /// back here, with `is_after_erasure`.
    pub fn takes_viewer(self, is_after_erasure: bool) -> bool {
        self.viewer == Viewer::Awaited || (self.viewer == Viewer::Erased && is_after_erasure)
    }

    /// The stored view after its event has been read, perhaps not for the first time. `from_event` is what would be
    /// stored if the view were new.
    #[must_use]
    pub fn after_event(self, from_event: Self, is_after_erasure: bool) -> Self {
        // The ledger can lose a view, and count it again when its event is sent again.
        let has_returned = !self.is_counted && from_event.is_counted;
        let current = if has_returned { self.after_ledger_change(Some(from_event)) } else { self };
        match self.viewer {
            _ if !self.takes_viewer(is_after_erasure) => current,
            Viewer::Erased => from_event,
            _ => Self { session: from_event.session, ..current.with_viewer(from_event.viewer) },
        }
    }

    /// The view after the adjusted ledger has changed. `from_ledger` is what would be stored if the view were new,
    /// or `None` if the ledger has lost it.
    #[must_use]
    pub fn after_ledger_change(self, from_ledger: Option<Self>) -> Self {
        let counting = from_ledger.filter(|view| view.is_counted && self.viewer != Viewer::Erased);
        let Some(Self { counted_day, .. }) = counting else { return Self { is_counted: false, ..self } };

        let has_moved =
            counted_day.object != self.counted_day.object || counted_day.day != self.counted_day.day;
        let viewer =
            if has_moved && self.viewer == Viewer::Forgotten { Viewer::Anonymous } else { self.viewer };
        Self {
            counted_day,
            is_counted: true,
            viewer,
            latest_day: self.latest_day.max(counted_day.day),
            ..self
        }
    }

    /// The view after a person has been erased. An anonymous one that a session had tied to them stays with that session.
    #[must_use]
    pub fn without(self, person: Uuid, session_users: &SessionUsers, today: Day) -> Self {
        match self.session {
            _ if self.viewer != Viewer::Known(person) => self,
            Some(session) if session != person && session_users.viewer_of(session) != person => {
                session_users.apply(self)
            }
            _ => self.erased(today),
        }
    }

    /// The view after its viewer has been erased. It stops counting, unless no window can include it any more.
    #[must_use]
    pub fn erased(self, today: Day) -> Self {
        if self.latest_day > today.last_expired_day() {
            self.with_viewer(Viewer::Erased)
        } else {
            self.forgotten()
        }
    }

    /// The view without its viewer. No figure changes.
    #[must_use]
    pub fn forgotten(self) -> Self {
        // A void view has no viewer in the figures. If the void is undone, it must bring one.
        self.with_viewer(if self.is_counted { Viewer::Forgotten } else { Viewer::Anonymous })
    }

    fn with_viewer(self, viewer: Viewer) -> Self {
        Self { viewer, session: None, is_counted: self.is_counted && viewer != Viewer::Erased, ..self }
    }
}
