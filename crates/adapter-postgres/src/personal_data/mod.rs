//! Finds, exports and erases the rows that name a person. [`rows`] says where each category is stored.
//!
//! A new column must be declared in `tests/personal-data.txt`, as handled here or as not personal.

mod erase;
mod export;
mod letters;
mod markers;
mod restore;
mod rows;

use async_trait::async_trait;
use domain_personal_data::{
    DataCategory, ErasedRows, ErasureTime, PersonalDataStore, PersonalRows, TopicEnds,
};
use kernel::Fault;
use time::OffsetDateTime;
use uuid::Uuid;

pub(crate) use self::letters::letters_of_the_erased;
pub(crate) use self::markers::Markers;
pub(crate) use self::restore::restore_markers;
pub(crate) use self::rows::PERSON_INDEXES;
use crate::Database;
use crate::connection::{Connection, USE_INDEXES, Workload};

/// An adjustment is kept for ever, and an operator may have named the person in it. `$1` is a regular expression.
const REMOVE_FROM_NOTES: &str = "
    UPDATE user_activity.view_adjustments
    SET reason = regexp_replace(reason, $1, '(erased)', 'gi'), undo_reason = regexp_replace(undo_reason, $1, '(erased)', 'gi'),
        made_by = regexp_replace(made_by, $1, '(erased)', 'gi'), undone_by = regexp_replace(undone_by, $1, '(erased)', 'gi')
    WHERE concat_ws(' ', reason, undo_reason, made_by, undone_by) ~* $1";

#[async_trait]
impl PersonalDataStore for Database {
    async fn read(&self, person: Uuid) -> Result<Box<dyn PersonalRows>, Fault> {
        Ok(Box::new(export::Export::begin(self, person).await?))
    }

    async fn erase_some(
        &self,
        person: Uuid,
        category: DataCategory,
        time: ErasureTime,
    ) -> Result<ErasedRows, Fault> {
        let mut transaction = self.begin_erasure_step(USE_INDEXES).await?;
        let erased = erase::some_rows(&mut transaction, person, category, time).await?;
        // The notes have no category. Like the letters, they are searched as text.
        if category == DataCategory::DeadLetters && !erased.has_more {
            transaction.execute(REMOVE_FROM_NOTES, &[&person.to_string().replace('-', "-?")]).await?;
        }
        transaction.commit().await?;
        Ok(erased)
    }

    async fn mark(&self, person: Uuid, now: OffsetDateTime) -> Result<(), Fault> {
        let mut transaction = self.begin_erasure_step(markers::EXCLUSIVE_LOCK).await?;
        markers::raise(&transaction, person, now).await?;
        markers::set_topic_ends(&transaction, person, None).await?;
        transaction.commit().await
    }

    async fn finish(&self, person: Uuid, topic_ends: Option<&TopicEnds>) -> Result<(), Fault> {
        let mut transaction = self.begin_erasure_step("").await?;
        markers::set_topic_ends(&transaction, person, topic_ends).await?;
        restore::copy_marker(&transaction, person).await?;
        transaction.commit().await
    }
}

impl Database {
    /// A step has a fixed size and a deadline of its own, so the database's `statement_timeout` must not end it.
    async fn begin_erasure_step(&self, settings: &str) -> Result<Connection, Fault> {
        let workload = if self.serves_api() { Workload::WriteRequest } else { Workload::Step };
        self.transaction_with(workload, &format!("SET LOCAL statement_timeout = 0; {settings}")).await
    }
}
