//! Secrets: made at random, and stored as hashes.

use crate::base::SecretHash;

/// 128 bits, as 32 hexadecimal digits.
pub fn random_secret() -> String {
    let mut bytes = [0; 16];
    getrandom::fill(&mut bytes).expect("every supported system has random numbers");
    hex::encode(bytes)
}

pub(super) fn hash_of(secret: &str) -> [u8; 32] {
    SecretHash::of(secret).0
}
