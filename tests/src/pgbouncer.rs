use std::net::TcpStream;
use std::process::Command;

use local_services::{Sandbox, reserve_port};
use nix::sys::signal::Signal;
use nix::unistd::Uid;

use crate::Deployment;

/// PgBouncer. In transaction mode, it hands out its five server connections in turn.
pub struct PgBouncer {
    pub address: String,
    sandbox: Sandbox,
}

impl PgBouncer {
    /// `mode` is `session` or `transaction`.
    pub fn start(deployment: &Deployment, mode: &str) -> Self {
        let pool_size = if mode == "transaction" { 5 } else { 40 };
        let url = reqwest::Url::parse(&deployment.database_url).unwrap();
        let port = reserve_port().unwrap();
        // PgBouncer refuses to run as root.
        let user = if Uid::effective().is_root() { "user = nobody" } else { "" };
        let config = format!(
            "[databases]
            * = host={} port={} user={} password={}
            [pgbouncer]
            listen_addr = 127.0.0.1
            listen_port = {port}
            unix_socket_dir =
            auth_type = any
            pool_mode = {mode}
            default_pool_size = {pool_size}
            server_round_robin = 1
            {user}",
            url.host_str().unwrap(),
            url.port().unwrap_or(5432),
            url.username(),
            url.password().unwrap_or("none"),
        );
        let mut sandbox = Sandbox::new("pgbouncer", Signal::SIGKILL).unwrap();
        let config_file = sandbox.folder().join("pgbouncer.ini");
        std::fs::write(&config_file, config).unwrap();

        let address = format!("127.0.0.1:{port}");
        sandbox
            .start(Command::new("pgbouncer").arg(config_file), || TcpStream::connect(&address).is_ok())
            .unwrap();
        Self { address, sandbox }
    }

    pub fn log(&self) -> String {
        self.sandbox.log().unwrap()
    }
}
