use std::path::{Path, PathBuf};
use std::process::Command;

/// Creates a self-signed certificate for 127.0.0.1, in one file with its key.
pub fn create_certificate(folder: &Path, name: &str) -> PathBuf {
    let mut openssl = Command::new("openssl");
    openssl.args(["req", "-x509", "-newkey", "rsa:2048", "-nodes"]);
    openssl.args(["-addext", "subjectAltName=IP:127.0.0.1", "-subj", &format!("/CN={name}")]);
    openssl.args(["-keyout", "-", "-out", "-"]);
    let output = openssl.output().unwrap();
    assert!(output.status.success(), "{output:?}");

    let path = folder.join(name);
    std::fs::write(&path, output.stdout).unwrap();
    path
}
