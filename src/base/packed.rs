//! Bulky data inside a text file.

use std::fmt;
use std::io::{Read, Write};
use std::sync::Arc;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use flate2::Compression;
use flate2::read::ZlibDecoder;
use flate2::write::ZlibEncoder;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

const MAX_UNPACKED_BYTES: u64 = 256 << 20;

/// A value in postcard's encoding, compressed with zlib. A file has it as Base64.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Packed(Arc<[u8]>);

impl Packed {
    pub fn of(value: &impl Serialize) -> Self {
        let plain = postcard::to_stdvec(value).expect("plain data has an encoding");
        let mut encoder = ZlibEncoder::new(Vec::new(), Compression::fast());
        let bytes = encoder.write_all(&plain).and_then(|()| encoder.finish());
        Self(bytes.expect("a vector takes every write").into())
    }

    pub fn unpack<T: DeserializeOwned>(&self) -> Result<T, String> {
        let damaged = |cause: &dyn fmt::Display| {
            format!("its packed data is damaged, or over {MAX_UNPACKED_BYTES} bytes: {cause}")
        };
        let mut plain = Vec::new();
        let mut decoder = ZlibDecoder::new(&self.0[..]).take(MAX_UNPACKED_BYTES);
        decoder.read_to_end(&mut plain).map_err(|error| damaged(&error))?;
        postcard::from_bytes(&plain).map_err(|error| damaged(&error))
    }
}

impl TryFrom<String> for Packed {
    type Error = base64::DecodeError;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        STANDARD.decode(text).map(|bytes| Self(bytes.into()))
    }
}

impl From<Packed> for String {
    fn from(packed: Packed) -> Self {
        STANDARD.encode(packed.0)
    }
}

impl fmt::Debug for Packed {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "Packed({} bytes)", self.0.len())
    }
}
