use std::pin::Pin;

use futures_core::Stream;

use crate::Fault;

/// More rows than fit in memory, a part at a time. A part may be empty. Nothing is read until the first one is asked for.
pub type RowStream<'a, Row, Error = Fault> = Pin<Box<dyn Stream<Item = Result<Vec<Row>, Error>> + Send + 'a>>;
