//! The lobby's certificate: the host's own, or one that is made once and kept in `state/`.

use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use rustls::ServerConfig;
use rustls::crypto::CryptoProvider;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use sha2::{Digest, Sha256};
use tokio_rustls::TlsAcceptor;

use super::files;
use crate::settings::config::LobbyConfig;

/// It holds the private key too.
const OWN_FILE: &str = "lobby-certificate.pem";

pub struct Certificate {
    pub acceptor: TlsAcceptor,
    /// Of one that furyd has made. No authority vouches for it, so `furyd play` goes by this.
    pub fingerprint: Option<String>,
}

/// The SHA-256 of a certificate in hexadecimal digits, as browsers show it.
pub fn fingerprint_of(certificate: &CertificateDer) -> String {
    hex::encode(Sha256::digest(certificate))
}

#[expect(
    deprecated,
    reason = "its successor needs more tools to build, and adds only post-quantum key exchange"
)]
pub fn crypto() -> CryptoProvider {
    rustls::crypto::ring::default_provider()
}

impl Certificate {
    /// `host_name` goes into one that has to be made.
    pub(super) fn open(config: &LobbyConfig, state: &Path, host_name: &str) -> Result<Self> {
        if config.certificate.is_none() && !state.join(OWN_FILE).exists() {
            make(&state.join(OWN_FILE), host_name)?;
        }
        Self::load(config, state)
    }

    /// Fails where [`Certificate::open`] would, and makes nothing.
    pub(super) fn check(config: &LobbyConfig, state: &Path) -> Result<()> {
        let is_there = config.certificate.is_some() || state.join(OWN_FILE).exists();
        if is_there { Self::load(config, state).map(drop) } else { Ok(()) }
    }

    fn load(config: &LobbyConfig, state: &Path) -> Result<Self> {
        if let (Some(chain), Some(key)) = (&config.certificate, &config.private_key) {
            return Ok(Self { fingerprint: None, ..Self::read(chain, key)? });
        }
        let own = state.join(OWN_FILE);
        files::keep_private(&own);
        Self::read(&own, &own).with_context(|| {
            format!("put a copy of {} back, or delete it to have a new one made", own.display())
        })
    }

    fn read(chain_file: &Path, key_file: &Path) -> Result<Self> {
        let text_of = |path: &Path| -> Result<String> {
            let bytes =
                std::fs::read(path).with_context(|| format!("cannot read {}", path.display()))?;
            Ok(encoding_rs::UTF_8.decode(&bytes).0.into())
        };
        let chain: Vec<_> = CertificateDer::pem_slice_iter(text_of(chain_file)?.as_bytes())
            .collect::<Result<_, _>>()
            .with_context(|| format!("the certificate in {} is damaged", chain_file.display()))?;
        ensure!(!chain.is_empty(), "{} holds no certificate in PEM form", chain_file.display());
        let key =
            PrivateKeyDer::from_pem_slice(text_of(key_file)?.as_bytes()).with_context(|| {
                format!(
                    "{} holds no private key in PEM form without a password",
                    key_file.display()
                )
            })?;
        let fingerprint = Some(fingerprint_of(&chain[0]));
        let settings = ServerConfig::builder_with_provider(Arc::new(crypto()))
            .with_safe_default_protocol_versions()?
            .with_no_client_auth()
            .with_single_cert(chain, key)
            .with_context(|| {
                format!("{} is not the key of {}", key_file.display(), chain_file.display())
            })?;
        Ok(Self { acceptor: Arc::new(settings).into(), fingerprint })
    }
}

fn make(path: &Path, host_name: &str) -> Result<()> {
    let key = rcgen::KeyPair::generate()?;
    let mut terms = rcgen::CertificateParams::new([host_name.into(), "localhost".into()])?;
    terms.distinguished_name.push(rcgen::DnType::CommonName, "furyd lobby");
    let certificate = terms.self_signed(&key)?;
    files::replace(path, &(certificate.pem() + &key.serialize_pem()))
}
