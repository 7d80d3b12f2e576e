use tokio::sync::watch;

/// Opens once, and then stays open. Tasks wait at it for a step of the start-up. Clones share it.
#[derive(Clone, Default)]
pub struct Latch(watch::Sender<bool>);

impl Latch {
    pub fn open(&self) {
        self.0.send_replace(true);
    }

    pub fn is_open(&self) -> bool {
        *self.0.borrow()
    }

    pub async fn wait(&self) {
        _ = self.0.subscribe().wait_for(|&is_open| is_open).await;
    }
}
