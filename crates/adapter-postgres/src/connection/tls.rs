//! Sets up TLS from `sslmode` and `sslrootcert`, by the rules of libpq.

use std::error::Error;
use std::path::{Path, PathBuf};

use openssl::error::ErrorStack;
use openssl::ssl::{SslConnector, SslMethod, SslVerifyMode};
use openssl::x509::X509;
use openssl::x509::store::{X509Store, X509StoreBuilder};
use postgres_openssl::MakeTlsConnector;
use tokio_postgres::Config;
use tokio_postgres::config::{SslMode, SslNegotiation};

use super::BadUrl;

/// The root certificates that we trust.
enum Roots {
    System,
    File(PathBuf),
}

/// Sets the TLS mode in `config`, and returns the connector that verifies the server.
pub(super) fn configure(
    config: &mut Config,
    ssl_mode: Option<&str>,
    ssl_root_cert: Option<&str>,
) -> Result<MakeTlsConnector, BadUrl> {
    let roots = find_roots(ssl_root_cert);
    let default_mode = if matches!(roots, Some(Roots::System)) { "verify-full" } else { "prefer" };
    let ssl_mode = ssl_mode.unwrap_or(default_mode);
    let driver_mode = driver_mode(ssl_mode, roots.as_ref())?;
    config.ssl_mode(driver_mode);
    if config.get_ssl_negotiation() == SslNegotiation::Direct && driver_mode != SslMode::Require {
        return Err(BadUrl("sslnegotiation=direct needs sslmode=require, or a stricter mode".into()));
    }

    // Where TLS is optional, the server's certificate is not verified.
    let roots = if driver_mode == SslMode::Require { roots } else { None };
    let mut connector = connector(roots)?;
    let verify_hostname = ssl_mode == "verify-full";
    connector.set_callback(move |connection, _| {
        connection.set_verify_hostname(verify_hostname);
        Ok(())
    });
    Ok(connector)
}

fn find_roots(ssl_root_cert: Option<&str>) -> Option<Roots> {
    match ssl_root_cert {
        Some("system") => Some(Roots::System),
        Some(path) => Some(Roots::File(path.into())),
        None => {
            let default_path = std::env::home_dir()?.join(".postgresql/root.crt");
            default_path.exists().then_some(Roots::File(default_path))
        }
    }
}

/// The driver's mode only says whether to use TLS. The connector does the verification.
fn driver_mode(ssl_mode: &str, roots: Option<&Roots>) -> Result<SslMode, BadUrl> {
    if matches!(roots, Some(Roots::System)) && ssl_mode != "verify-full" {
        return Err(BadUrl("sslrootcert=system needs sslmode=verify-full".into()));
    }
    match ssl_mode {
        "verify-ca" | "verify-full" if roots.is_none() => {
            Err(BadUrl(format!("sslmode={ssl_mode} needs sslrootcert: a PEM file, or `system`")))
        }
        "require" | "verify-ca" | "verify-full" => Ok(SslMode::Require),
        "allow" | "prefer" => Ok(SslMode::Prefer),
        "disable" => Ok(SslMode::Disable),
        _ => Err(BadUrl("sslmode is one of disable, allow, prefer, require, verify-ca, verify-full".into())),
    }
}

/// Without `roots`, the connector accepts any certificate.
fn connector(roots: Option<Roots>) -> Result<MakeTlsConnector, BadUrl> {
    let bad_setup = |error: ErrorStack| BadUrl(error.to_string());
    let mut builder = SslConnector::builder(SslMethod::tls()).map_err(bad_setup)?;
    postgres_openssl::set_postgresql_alpn(&mut builder).map_err(bad_setup)?;
    match roots {
        None => builder.set_verify(SslVerifyMode::NONE),
        Some(Roots::System) if openssl_probe::has_ssl_cert_env_vars() => {}
        // A static OpenSSL only knows where the machine that has built it kept its certificates.
        Some(Roots::System) => {
            let found = openssl_probe::probe();
            for location in found.cert_dir {
                builder.load_verify_locations(None, Some(&location)).map_err(bad_setup)?;
            }
            if let Some(file) = found.cert_file {
                builder.set_ca_file(file).map_err(bad_setup)?;
            }
        }
        Some(Roots::File(path)) => {
            let certificates = read_certificates(&path)
                .map_err(|cause| BadUrl(format!("sslrootcert {}: {cause}", path.display())))?;
            // This replaces the system's roots, so only those in the file are trusted.
            builder.set_cert_store(certificates);
        }
    }
    Ok(MakeTlsConnector::new(builder.build()))
}

fn read_certificates(path: &Path) -> Result<X509Store, Box<dyn Error>> {
    let certificates = X509::stack_from_pem(&std::fs::read(path)?)?;
    if certificates.is_empty() {
        return Err("the file contains no PEM certificate".into());
    }
    let mut store = X509StoreBuilder::new()?;
    for certificate in certificates {
        store.add_cert(certificate)?;
    }
    Ok(store.build())
}
