//! JSON, compressed and cut into pieces that each fit one Kubernetes object.

use std::io::{BufWriter, Read};

use base64::prelude::{BASE64_STANDARD, Engine};
use flate2::Compression;
use flate2::read::GzDecoder;
use flate2::write::GzEncoder;
use serde::Serialize;
use serde::de::DeserializeOwned;

/// An object holds 1 MiB, and a record's first one holds its summary too.
const PIECE_BYTES: usize = 768 << 10;
/// Whoever can edit a record must not be able to exhaust another user's memory.
const MOST_UNPACKED_BYTES: u64 = 512 << 20;

/// At least one piece, each in base64.
pub(super) fn pack(value: &impl Serialize) -> std::io::Result<Vec<String>> {
    let mut writer = BufWriter::with_capacity(64 << 10, GzEncoder::new(Vec::new(), Compression::fast()));
    serde_json::to_writer(&mut writer, value)?;
    let packed = writer.into_inner()?.finish()?;
    Ok(packed.chunks(PIECE_BYTES).map(|piece| BASE64_STANDARD.encode(piece)).collect())
}

/// The error never quotes the content, which may be secret.
pub(super) fn unpack<'a, T: DeserializeOwned>(pieces: impl IntoIterator<Item = &'a str>) -> Result<T, String> {
    let mut packed = Vec::new();
    for piece in pieces {
        BASE64_STANDARD.decode_vec(piece, &mut packed).map_err(|_| "it is not base64")?;
    }
    let mut json = Vec::new();
    GzDecoder::new(packed.as_slice())
        .take(MOST_UNPACKED_BYTES)
        .read_to_end(&mut json)
        .map_err(|error| format!("it does not decompress ({error})"))?;
    serde_json::from_slice(&json).map_err(|error| format!("its JSON is not as expected at byte {}", error.column()))
}
