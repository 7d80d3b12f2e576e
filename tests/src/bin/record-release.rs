//! Writes `releases/VERSION/` from this checkout and from the binary that it builds.
#![allow(clippy::unwrap_used)]

use std::process::Command;

use system_tests::release::{Release, scenario};
use system_tests::repository_root;

#[tokio::main(flavor = "current_thread")]
async fn main() {
    let name = env!("CARGO_PKG_VERSION");
    let release = Release::named(name);
    assert!(!release.folder.exists(), "{name} is recorded already, and its files never change");

    let outcome = scenario::run().await;
    release.write_stored_data(&outcome.deployment);
    release.write_clickhouse(&outcome.deployment, &outcome.clickhouse).await;
    release.write_answers(&outcome.deployment, &outcome.api, &outcome.paths).await;
    outcome.surface.record();
    release.write("migrations.sha256", &migration_checksums());
    println!("Wrote {}", release.folder.display());
}

fn migration_checksums() -> String {
    let mut command = Command::new("sh");
    command.args(["-c", "sha256sum migrations/*"]).current_dir(repository_root());
    let output = command.output().unwrap();
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stdout).unwrap()
}
