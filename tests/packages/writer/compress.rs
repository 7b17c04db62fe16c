//! Turns a plain package into a compressed one.

use std::io::Write;

use super::{MAGIC, Writer, set_word, word_at};

const NAME_OFFSET_AT: usize = 29;

#[derive(Clone, Copy, Debug)]
pub enum Method {
    Zlib = 1,
    Lzo = 2,
}

fn words(numbers: &[usize]) -> Vec<u8> {
    numbers.iter().flat_map(|&number| (number as u32).to_le_bytes()).collect()
}

pub fn chunk(plain: &[u8], method: Method, block_bytes: usize) -> Vec<u8> {
    let (mut table, mut payloads) = (Vec::new(), Vec::new());
    for block in plain.chunks(block_bytes) {
        let stored = match method {
            Method::Lzo => lzokay::compress::compress(block).unwrap(),
            Method::Zlib => {
                let mut stream = flate2::write::ZlibEncoder::new(Vec::new(), Default::default());
                stream.write_all(block).unwrap();
                stream.finish().unwrap()
            }
        };
        table.extend(words(&[stored.len(), block.len()]));
        payloads.extend(stored);
    }
    [words(&[MAGIC as usize, 0x20000, payloads.len(), plain.len()]), table, payloads].concat()
}

impl Writer {
    /// Where the summary has the count of chunks, which the entries follow.
    pub fn chunk_count_at(&self) -> usize {
        word_at(&self.bytes(), NAME_OFFSET_AT)
            - self.after_summary
            - if self.version >= 482 { 8 } else { 4 }
    }

    pub fn compressed(&self, method: Method, chunk_bytes: usize, block_bytes: usize) -> Vec<u8> {
        let (plain, count_at) = (self.bytes(), self.chunk_count_at());
        let start = word_at(&plain, NAME_OFFSET_AT);
        let parts = plain[start..].chunks(chunk_bytes);
        let (count, mut entries, mut stored) = (parts.len(), Vec::new(), Vec::new());
        for (position, part) in parts.enumerate() {
            let (packed, at) =
                (chunk(part, method, block_bytes), start + 16 * count + stored.len());
            entries.extend(words(&[start + position * chunk_bytes, part.len(), at, packed.len()]));
            stored.extend(packed);
        }
        let source = &plain[count_at + 4..start];
        let mut file = [&plain[..count_at], &words(&[count]), &entries, source, &stored].concat();
        set_word(&mut file, count_at - 4, method as i32);
        file
    }
}
