//! A TCP proxy on the loopback interface that a test can slow down, silence, redirect and falsify.

use std::net::SocketAddr;
use std::time::Duration;

use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::tcp::{OwnedReadHalf, OwnedWriteHalf};
use tokio::net::{TcpListener, TcpStream};
use tokio::runtime::Runtime;
use tokio::sync::{mpsc, watch};
use tokio::time::Instant;

#[derive(Clone)]
struct Settings {
    target: SocketAddr,
    delay: Duration,
    is_paused: bool,
    /// The connections of an earlier generation are closed.
    generation: u32,
    replacement: Option<(&'static str, String)>,
}

pub struct Link {
    pub address: SocketAddr,
    settings: watch::Sender<Settings>,
    /// The link has its own threads, because the tests' Kafka client blocks the thread of its test.
    runtime: Option<Runtime>,
}

impl Link {
    pub fn to(target: &str) -> Self {
        let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
        listener.set_nonblocking(true).unwrap();
        let address = listener.local_addr().unwrap();
        let settings = Settings {
            target: target.parse().unwrap(),
            delay: Duration::ZERO,
            is_paused: false,
            generation: 0,
            replacement: None,
        };
        let (settings, receiver) = watch::channel(settings);
        let runtime =
            tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build().unwrap();
        runtime.spawn(accept(listener, receiver));
        Self { address, settings, runtime: Some(runtime) }
    }

    /// Closes every connection, and sends new ones to `target`.
    pub fn redirect(&self, target: &str) {
        self.redirect_new_connections(target);
        self.settings.send_modify(|settings| settings.generation += 1);
    }

    pub fn redirect_new_connections(&self, target: &str) {
        self.settings.send_modify(|settings| settings.target = target.parse().unwrap());
    }

    /// What a client sends arrives this much later.
    pub fn set_delay(&self, delay: Duration) {
        self.settings.send_modify(|settings| settings.delay = delay);
    }

    /// Holds back what clients send. It arrives after [`Self::resume`], even if its client has gone by then.
    pub fn pause(&self) {
        self.settings.send_modify(|settings| settings.is_paused = true);
    }

    /// Replaces a text in what clients send. `new` is padded with spaces to the length of `old`,
    /// because a message states its length.
    pub fn replace(&self, old: &'static str, new: &str) {
        self.settings.send_modify(|settings| {
            settings.replacement = Some((old, format!("{new:width$}", width = old.len())))
        });
    }

    pub fn resume(&self) {
        self.settings.send_modify(|settings| settings.is_paused = false);
    }
}

impl Drop for Link {
    fn drop(&mut self) {
        self.runtime.take().unwrap().shutdown_background();
    }
}

async fn accept(listener: std::net::TcpListener, settings: watch::Receiver<Settings>) {
    let listener = TcpListener::from_std(listener).unwrap();
    loop {
        let (client, _) = listener.accept().await.unwrap();
        tokio::spawn(forward(client, settings.clone()));
    }
}

async fn forward(client: TcpStream, mut settings: watch::Receiver<Settings>) {
    let Settings { target, generation, .. } = *settings.borrow();
    let Ok(server) = TcpStream::connect(target).await else { return };
    _ = client.set_nodelay(true);
    _ = server.set_nodelay(true);
    let (from_client, mut to_client) = client.into_split();
    let (mut from_server, to_server) = server.into_split();
    let (sender, receiver) = mpsc::unbounded_channel();
    let requests = write_requests(receiver, to_server, settings.clone());
    let responses = async move { tokio::io::copy(&mut from_server, &mut to_client).await };
    tokio::select! {
        _ = async { tokio::join!(read_requests(from_client, sender), requests, responses) } => {}
        _ = settings.wait_for(|settings| settings.generation != generation) => {}
    }
}

struct Chunk {
    read_at: Instant,
    bytes: Vec<u8>,
}

async fn read_requests(mut client: OwnedReadHalf, chunks: mpsc::UnboundedSender<Chunk>) {
    let mut buffer = vec![0; 65_536];
    while let Ok(length @ 1..) = client.read(&mut buffer).await {
        _ = chunks.send(Chunk { read_at: Instant::now(), bytes: buffer[..length].into() });
    }
}

async fn write_requests(
    mut chunks: mpsc::UnboundedReceiver<Chunk>,
    mut server: OwnedWriteHalf,
    mut settings: watch::Receiver<Settings>,
) {
    while let Some(mut chunk) = chunks.recv().await {
        if let Some((old, new)) = &settings.borrow().replacement
            && let Some(start) = chunk.bytes.windows(old.len()).position(|window| window == old.as_bytes())
        {
            chunk.bytes[start..start + old.len()].copy_from_slice(new.as_bytes());
        }
        let delay = settings.wait_for(|settings| !settings.is_paused).await.map(|settings| settings.delay);
        let Ok(delay) = delay else { return };
        if !delay.is_zero() {
            tokio::time::sleep_until(chunk.read_at + delay).await;
        }
        if server.write_all(&chunk.bytes).await.is_err() {
            return;
        }
    }
}
