//! Unpacks zlib and LZO chunks into the plain image that all offsets refer to.

use flate2::{Decompress, FlushDecompress, Status};

use super::MAX_PACKAGE_BYTES;
use super::cursor::Cursor;
use super::error::{Fault, Located};
use super::summary::{MAGIC, Summary};

/// The engine's own blocks hold 128 KiB. The image grows a block at a time, so a lying size
/// costs at most this much before it is found out.
const MAX_BLOCK_BYTES: usize = 16 << 20;

#[derive(Clone, Copy)]
enum Method {
    Zlib,
    Lzo,
}

impl Method {
    fn fills(self, stored: &[u8], plain: &mut [u8]) -> bool {
        match self {
            Self::Lzo => lzokay::decompress::decompress(stored, plain).ok() == Some(plain.len()),
            Self::Zlib => {
                let mut stream = Decompress::new(true);
                let status = stream.decompress(stored, plain, FlushDecompress::Finish);
                matches!(status, Ok(Status::StreamEnd)) && stream.total_out() == plain.len() as u64
            }
        }
    }
}

/// Some files are one chunk, summary included, and do not record the method.
pub(super) fn unwrap_whole_file(file: Vec<u8>) -> Result<Vec<u8>, Located> {
    let mut cursor = Cursor::from(&file, 0);
    if !matches!((cursor.u32(), cursor.u32()), (Ok(MAGIC), Ok(MAGIC | 0x20000 | 0x10000))) {
        return Ok(file);
    }
    let unpack = |method| {
        let mut image = Vec::new();
        unpack_chunk(&mut Cursor::from(&file, 0), method, &mut image).map(|()| image)
    };
    // The method that got further is the file's own, so its error names the damaged block.
    unpack(Method::Zlib).or_else(|zlib| {
        unpack(Method::Lzo).map_err(|lzo| if zlib.offset > lzo.offset { zlib } else { lzo })
    })
}

pub(super) fn plain_image(file: Vec<u8>, summary: &Summary) -> Result<Vec<u8>, Located> {
    if summary.chunks.is_empty() {
        return Ok(file);
    }
    let method = match summary.compression & 0xF {
        1 => Method::Zlib,
        2 => Method::Lzo,
        other => return Err(Fault::Compression(other).at(summary.length)),
    };
    let mut chunks = summary.chunks.clone();
    chunks.sort_by_key(|chunk| chunk.plain_offset);
    // Gaps and stored bytes are each paid for once, so a small file cannot ask for a huge image.
    let (mut image, mut gaps_left, mut stored_left) = (Vec::new(), file.len(), file.len());
    for chunk in chunks {
        let gap = chunk.plain_offset.checked_sub(image.len()).filter(|&gap| gap <= gaps_left);
        let Some(gap) = gap else {
            let (what, value) = ("a chunk's plain offset", chunk.plain_offset as i64);
            return Err(Fault::OutOfRange { what, value }.at(chunk.stored_offset));
        };
        gaps_left -= gap;
        image.resize(chunk.plain_offset, 0);
        let mut cursor = Cursor::from(&file, chunk.stored_offset);
        unpack_chunk(&mut cursor, method, &mut image)?;
        stored_left = stored_left
            .checked_sub(cursor.offset() - chunk.stored_offset)
            .ok_or(Fault::Overlap { what: "the chunks" }.at(chunk.stored_offset))?;
        if image.len() != chunk.plain_offset + chunk.plain_size {
            return Err(Fault::BadBlock(chunk.plain_size).at(chunk.stored_offset));
        }
    }
    Ok(image)
}

fn unpack_chunk(cursor: &mut Cursor, method: Method, image: &mut Vec<u8>) -> Result<(), Located> {
    // The magic, a block size that older files get wrong, and the stored total.
    cursor.skip(12)?;
    let mut unlisted = cursor.size("a chunk's size")?;
    if image.len() + unlisted > MAX_PACKAGE_BYTES {
        return Err(Fault::TooLarge.at(cursor.offset()));
    }
    let mut blocks = Vec::new();
    while unlisted > 0 {
        let stored = cursor.size("a block's stored size")?;
        let plain = cursor.up_to(unlisted.min(MAX_BLOCK_BYTES), "a block's size")?;
        blocks.push((stored, plain));
        unlisted -= plain;
    }
    for (stored, plain) in blocks {
        let (offset, stored, start) = (cursor.offset(), cursor.bytes(stored)?, image.len());
        image.resize(start + plain, 0);
        if !method.fills(stored, &mut image[start..]) {
            return Err(Fault::BadBlock(plain).at(offset));
        }
    }
    Ok(())
}
