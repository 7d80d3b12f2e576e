kernel::id! {
    /// A selection.
    SelectionId
}
kernel::id! {
    /// An item of a selection. An object that is removed and added again gets a new item id.
    ItemId
}
kernel::id! {
    /// An owner or an investor.
    UserId
}
kernel::id! {
    /// A share, which records that a selection was sent to an investor.
    ShareId
}
kernel::id! {
    /// A snapshot, which is an immutable copy of a selection.
    SnapshotId
}
