//! The bytes of a data table.

/// Each row is given as the bytes of its cells. The first column is the key.
pub fn table(codes: &[u8], rows: &[&[&[u8]]]) -> Vec<u8> {
    let (mut index, mut data) = (Vec::new(), Vec::new());
    for row in rows {
        index.extend([row[0], &(data.len() as u32).to_le_bytes()].concat());
        data.extend(row.concat());
    }
    let schema_end = 14 + codes.len();
    let header =
        [schema_end, schema_end + index.len(), rows.len()].map(|it| (it as u32).to_le_bytes());
    [header.as_flattened(), &[1, codes.len() as u8], codes, &index, &data].concat()
}
