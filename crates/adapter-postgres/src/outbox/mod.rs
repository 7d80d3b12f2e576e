//! The outbox. A business transaction appends to it, and the relay reads and deletes.

mod append;
mod queries;
mod relay;

use messaging::publishing::DeliveryMode;

/// The value of the column `handling`.
fn handling(mode: DeliveryMode) -> &'static str {
    match mode {
        DeliveryMode::Ordered => "ordered",
        DeliveryMode::Unordered => "unordered",
        DeliveryMode::DeadLetter => "copy",
    }
}

fn delivery_mode(handling: &str) -> DeliveryMode {
    match handling {
        "unordered" => DeliveryMode::Unordered,
        "copy" => DeliveryMode::DeadLetter,
        _ => DeliveryMode::Ordered,
    }
}
