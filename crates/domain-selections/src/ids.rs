kernel::id! {
    /// A selection.
    SelectionId
}
kernel::id! {
    /// One stay of an object in a selection. An object that leaves and comes back gets a new one.
    ItemId
}
kernel::id! {
    /// A property object. Whether it exists or is on sale is the catalogue's business (INV-SEL-008).
    ObjectId
}
kernel::id! {
    /// An owner or an investor.
    UserId
}
kernel::id! {
    /// One sending of a selection to an investor.
    ShareId
}
kernel::id! {
    /// A frozen copy of a selection.
    SnapshotId
}
