//! Secrets: made at random, and stored as hashes.

use sha2::{Digest, Sha256};

/// 128 bits, as 32 hexadecimal digits.
pub fn random_secret() -> String {
    let mut bytes = [0; 16];
    getrandom::fill(&mut bytes).expect("every supported system has random numbers");
    hex::encode(bytes)
}

/// No person chose the secret, so there is nothing to guess, and a plain hash is enough.
pub(super) fn hash_of(secret: &str) -> Vec<u8> {
    Sha256::digest(secret.trim()).to_vec()
}
