use domain_selections::{
    Details, Edit, Editor, Event, Objects, Selection, SelectionId, SelectionRefusal, UserId,
};

use super::{Result, Selections, new_id};

/// A selection that a user wants to change.
#[derive(Clone, Debug)]
pub struct WriteTarget {
    pub id: SelectionId,
    pub caller: UserId,
    /// The change is refused unless the selection is at one of these versions. With `None` there is no
    /// check, and concurrent changes succeed one after another.
    pub expected: Option<Vec<i64>>,
}

impl WriteTarget {
    pub(super) fn check_version(&self, selection: &Selection) -> std::result::Result<(), SelectionRefusal> {
        match &self.expected {
            Some(versions) => selection.expect_version(versions),
            None => Ok(()),
        }
    }
}

impl Selections {
    pub async fn set_details(&self, target: &WriteTarget, details: Details) -> Result<Selection> {
        self.change(target, |editor| editor.set_details(details, self.clock.now())).await
    }

    pub async fn set_items(&self, target: &WriteTarget, objects: Objects) -> Result<Selection> {
        self.change(target, |editor| editor.set_items(objects, self.clock.now(), new_id)).await
    }

    pub async fn delete(&self, target: &WriteTarget) -> Result<()> {
        self.change(target, |editor| editor.delete(self.clock.now())).await?;
        Ok(())
    }

    async fn change(
        &self,
        target: &WriteTarget,
        operation: impl FnOnce(Editor<'_>) -> Vec<Event>,
    ) -> Result<Selection> {
        let (mut selection, edit) = self.begin_edit(target).await?;
        target.check_version(&selection)?;
        let events = operation(selection.edit_as(target.caller)?);
        if !events.is_empty() {
            edit.commit(&selection, &events).await?;
        }
        Ok(selection)
    }

    /// Locks the selection, and refuses a caller who may not see it, before any other error could tell them about it.
    pub(super) async fn begin_edit(&self, target: &WriteTarget) -> Result<(Selection, Box<dyn Edit>)> {
        let (selection, edit) = self.store.edit(target.id).await?.ok_or(SelectionRefusal::NotFound)?;
        selection.open_to(target.caller)?;
        Ok((selection, edit))
    }
}
