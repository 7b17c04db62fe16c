//! What is kept in a secret's place.

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

/// No person chose the secret, so there is nothing to guess, and a plain hash is enough.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct SecretHash(pub [u8; 32]);

impl SecretHash {
    pub fn of(secret: &str) -> Self {
        Self(Sha256::digest(secret.trim()).into())
    }
}
