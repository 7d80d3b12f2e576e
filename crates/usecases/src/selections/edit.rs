use domain_selections::{Details, Edit, Event, Objects, Selection, SelectionId, SelectionRefusal, UserId};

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
        self.change(target, |selection| selection.set_details(details, self.clock.now())).await
    }

    pub async fn set_items(&self, target: &WriteTarget, objects: Objects) -> Result<Selection> {
        self.change(target, |selection| selection.set_items(objects, self.clock.now(), new_id)).await
    }

    pub async fn delete(&self, target: &WriteTarget) -> Result<()> {
        self.change(target, |selection| selection.delete(self.clock.now())).await?;
        Ok(())
    }

    async fn change(
        &self,
        target: &WriteTarget,
        operation: impl FnOnce(&mut Selection) -> Vec<Event>,
    ) -> Result<Selection> {
        let (mut selection, edit) = self.begin_edit(target).await?;
        target.check_version(&selection)?;
        let events = operation(&mut selection);
        if !events.is_empty() {
            edit.commit(&selection, &events).await?;
        }
        Ok(selection)
    }

    /// Locks the selection, and checks that the caller may change it.
    pub(super) async fn begin_edit(&self, target: &WriteTarget) -> Result<(Selection, Box<dyn Edit>)> {
        let (selection, edit) = self.store.edit(target.id).await?.ok_or(SelectionRefusal::NotFound)?;
        selection.open_to(target.caller)?;
        Ok((selection, edit))
    }
}
