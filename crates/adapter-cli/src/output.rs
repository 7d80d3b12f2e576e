//! Printing that tolerates a closed pipe, as in `pin-engagement dlq list | head`.
//!
//! `println!` panics when the pipe is closed. These functions drop the text and let the command continue,
//! so that its exit status still reports the result.

use std::fmt::Display;
use std::io::{self, ErrorKind, Write};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Pipe {
    Open,
    Closed,
}

/// Writes `text` to standard output, without adding a line break.
pub(crate) fn write(text: &str) -> io::Result<Pipe> {
    let mut stdout = io::stdout().lock();
    match stdout.write_all(text.as_bytes()).and_then(|()| stdout.flush()) {
        Ok(()) => Ok(Pipe::Open),
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(Pipe::Closed),
        Err(error) => Err(error),
    }
}

/// Writes a line to standard error. If that fails, there is nowhere left to report it.
pub(crate) fn write_stderr_line(line: impl Display) {
    _ = writeln!(io::stderr(), "{line}");
}
