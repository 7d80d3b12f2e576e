//! Runs a private PostgreSQL cluster with the programs that are installed on this machine.

use std::os::unix::fs::{PermissionsExt, chown};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use nix::sys::signal::Signal;
use nix::unistd::{Uid, User};
use uuid::Uuid;

use crate::{Sandbox, reserve_port};

pub struct Postgres {
    sandbox: Sandbox,
    bin_folder: PathBuf,
    /// The user that the server runs as if we are root, because PostgreSQL refuses to run as root.
    owner: Option<User>,
    port: u16,
    password: String,
}

impl Postgres {
    /// Creates a cluster that listens on loopback only, and starts it.
    pub fn start() -> Result<Self> {
        Self::start_from(find_bin_folder()?)
    }

    /// Like [`Self::start`], with the programs in this folder.
    pub fn start_from(bin_folder: PathBuf) -> Result<Self> {
        let mut postgres = Self::without_data(bin_folder, Uuid::new_v4().simple().to_string())?;
        postgres.run_initdb()?;
        postgres.restart(&[])?;
        Ok(postgres)
    }

    /// Copies this cluster, and starts the copy as a streaming replica.
    pub fn start_standby(&self) -> Result<Self> {
        let mut standby = Self::without_data(self.bin_folder.clone(), self.password.clone())?;
        let mut backup = standby.command("pg_basebackup");
        backup.args(["--dbname", &self.url(), "--pgdata=data", "--write-recovery-conf"]);
        let output = backup.args(["--checkpoint=fast", "--no-sync"]).output()?;
        ensure!(output.status.success(), "pg_basebackup failed: {}", String::from_utf8_lossy(&output.stderr));
        standby.restart(&[])?;
        Ok(standby)
    }

    /// Makes a standby the primary.
    pub fn promote(&self) -> Result<()> {
        let output = self.command("pg_ctl").args(["promote", "--pgdata=data"]).output()?;
        ensure!(output.status.success(), "pg_ctl failed: {}", String::from_utf8_lossy(&output.stderr));
        Ok(())
    }

    fn without_data(bin_folder: PathBuf, password: String) -> Result<Self> {
        let postgres = Self {
            bin_folder,
            sandbox: Sandbox::new("postgres", Signal::SIGQUIT)?,
            owner: if Uid::effective().is_root() { User::from_name("nobody")? } else { None },
            port: reserve_port()?,
            password,
        };
        postgres.set_owner_and_mode(postgres.sandbox.folder(), 0o700)?;
        Ok(postgres)
    }

    fn run_initdb(&self) -> Result<()> {
        let password_file = self.write("password", self.password.as_bytes())?;

        let mut initdb = self.command("initdb");
        // The password is random, so a slow hash such as SCRAM's would only make each connection cost more.
        initdb.args(["--username=postgres", "--auth=md5", "--encoding=UTF8", "--no-locale", "--no-sync"]);
        initdb.arg("data").arg("--pwfile").arg(password_file);

        let output = initdb.output().context("could not run initdb in the temporary folder")?;
        ensure!(output.status.success(), "initdb failed: {}", String::from_utf8_lossy(&output.stderr));
        Ok(())
    }

    /// The URL for connecting as the superuser.
    pub fn url(&self) -> String {
        format!("postgres://postgres:{}@{}/postgres", self.password, self.address())
    }

    pub fn address(&self) -> String {
        format!("127.0.0.1:{}", self.port)
    }

    /// Stops the server without a checkpoint, as a power cut would.
    pub fn crash(&mut self) {
        self.sandbox.kill();
    }

    /// Starts the server again on the same port, with these `name=value` settings.
    pub fn restart(&mut self, settings: &[&str]) -> Result<()> {
        self.crash();
        let port = format!("--port={}", self.port);

        let mut server = self.command("postgres");
        server.args(["-D", "data", &port, "--listen_addresses=127.0.0.1", "--unix_socket_directories="]);
        server.args(settings.iter().map(|setting| format!("--{setting}")));

        let mut probe = self.command("pg_isready");
        probe.args(["--quiet", "--host=127.0.0.1", "--username=postgres", &port]);
        let is_ready = || probe.status().is_ok_and(|status| status.success());

        self.sandbox.start(&mut server, is_ready)
    }

    /// Writes a file that only the server can read.
    pub fn write(&self, name: &str, content: &[u8]) -> Result<PathBuf> {
        let path = self.sandbox.folder().join(name);
        std::fs::write(&path, content)?;
        self.set_owner_and_mode(&path, 0o600)?;
        Ok(path)
    }

    /// Builds a command that runs one of PostgreSQL's programs in the cluster's folder, as its owner.
    pub fn command(&self, program: &str) -> Command {
        let mut command = Command::new(self.bin_folder.join(program));
        command.current_dir(self.sandbox.folder());
        if let Some(owner) = &self.owner {
            command.uid(owner.uid.as_raw()).gid(owner.gid.as_raw());
        }
        command
    }

    fn set_owner_and_mode(&self, path: &Path, mode: u32) -> Result<()> {
        std::fs::set_permissions(path, PermissionsExt::from_mode(mode))?;

        let uid = self.owner.as_ref().map(|user| user.uid.as_raw());
        let gid = self.owner.as_ref().map(|user| user.gid.as_raw());
        chown(path, uid, gid)?;
        Ok(())
    }
}

/// Looks for the server's programs on the `PATH`, and then in Debian's folders.
fn find_bin_folder() -> Result<PathBuf> {
    let path_variable = std::env::var_os("PATH").unwrap_or_default();
    let mut candidates = std::env::split_paths(&path_variable).chain(debian_bin_folders());

    candidates.find(|folder| has_server_programs(folder)).context(
        "PostgreSQL's server is not installed: install version 15 or newer, or put initdb on the PATH",
    )
}

/// Debian does not put the server's programs on the `PATH`. It has a folder for each major version.
/// The newest version comes first in the result.
fn debian_bin_folders() -> Vec<PathBuf> {
    let Ok(entries) = std::fs::read_dir("/usr/lib/postgresql") else {
        return Vec::new();
    };

    let mut versions: Vec<_> = entries.filter_map(Result::ok).collect();
    versions.sort_by_key(|version| version.file_name().to_string_lossy().parse::<u32>().ok());
    versions.iter().rev().map(|version| version.path().join("bin")).collect()
}

fn has_server_programs(folder: &Path) -> bool {
    ["initdb", "postgres", "pg_isready"].iter().all(|program| folder.join(program).is_file())
}
