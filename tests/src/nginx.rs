use std::net::TcpStream;
use std::process::Command;

use local_services::{Sandbox, reserve_port};
use nix::sys::signal::Signal;

use crate::Instance;

/// A real nginx in front of an instance.
pub struct Nginx {
    pub url: String,
    sandbox: Sandbox,
}

impl Nginx {
    /// With the example that we ship.
    pub fn start(api: &Instance) -> Self {
        Self::with_config(api, include_str!("../../deploy/nginx.conf"))
    }

    /// `config` listens on port 80, and sends requests to 127.0.0.1:8080.
    pub fn with_config(api: &Instance, config: &str) -> Self {
        let address = format!("127.0.0.1:{}", reserve_port().unwrap());
        let config = config
            .replace("listen 80;", &format!("listen {address};"))
            .replace("127.0.0.1:8080", api.api_url.trim_start_matches("http://"));
        let folders = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"]
            .map(|kind| format!("{kind}_temp_path {kind};"));
        let whole = format!(
            "daemon off; master_process off; pid pid; events {{}} http {{ access_log access.log; {}\n{config} }}",
            folders.concat()
        );
        let mut sandbox = Sandbox::new("nginx", Signal::SIGKILL).unwrap();
        std::fs::write(sandbox.folder().join("nginx.conf"), whole).unwrap();
        let mut command = Command::new("nginx");
        command.args(["-e", "stderr", "-c", "nginx.conf", "-p"]).arg(sandbox.folder());
        sandbox.start(&mut command, || TcpStream::connect(&address).is_ok()).unwrap();
        Self { url: format!("http://{address}"), sandbox }
    }

    pub fn access_log(&self) -> String {
        std::fs::read_to_string(self.sandbox.folder().join("access.log")).unwrap()
    }
}
