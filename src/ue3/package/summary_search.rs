//! Works out the layout of a summary that does not fit the expected one.
//!
//! Many layouts end where the names begin. An uncompressed file cannot tell them apart, as it has
//! only zeros where the chunks are listed. So each is judged on all files of the same version.

use std::cmp::Reverse;
use std::collections::HashSet;

use super::cursor::Cursor;
use super::error::{Fault, Located};
use super::findings::{Findings, LayoutHints};
use super::layout::{ExtraBytes, Layout, ObjectKind, Position, tried_sizes};
use super::summary::{MAGIC, Summary};
use crate::base::text::same;

const KIND: ObjectKind = ObjectKind::Summary;
/// A summary is searched for in so much of its file, which bounds the cost of each attempt.
const MAX_SEARCHED_BYTES: usize = 1 << 15;
const MAX_FIRST_NAME_BYTES: i32 = 1025;

/// How well a layout serves some files. Fields count files, and the earlier ones weigh more.
#[derive(Default, PartialEq, Eq, PartialOrd, Ord)]
struct Merit {
    fitting: usize,
    counting_their_exports: usize,
    with_chunks: usize,
    with_published_id: usize,
    simplicity: Reverse<usize>,
    /// Values that are seldom zero, and are not.
    signs: usize,
    /// An id is random, and unknown words seldom are.
    distinct_id_bytes: usize,
}

pub(super) fn find_summary(
    file: &[u8],
    layout: &Layout,
    hints: &LayoutHints,
    findings: &mut Findings,
) -> Result<Summary, Located> {
    let expected = Summary::read(file, layout);
    if let Err(Located { fault: Fault::NotAPackage | Fault::Version(_), .. }) = expected {
        return expected;
    }
    for differences in [Some(&[][..]), hints.earlier.of(KIND)].into_iter().flatten() {
        let summary = read_exactly(file, &layout.with(differences));
        if let Some(summary) = summary.filter(Summary::counts_its_exports) {
            findings.add(KIND, differences.into());
            return Ok(summary);
        }
    }
    let head = &file[..file.len().min(MAX_SEARCHED_BYTES)];
    let is_peer = |other: &&[u8]| {
        Summary::versions_in(other) == Summary::versions_in(head) && !head.starts_with(other)
    };
    let peers = hints.heads.iter().map(Vec::as_slice).filter(is_peer);
    let heads: Vec<_> = peers.chain([head]).collect();
    let judged = candidates(head, layout).map(|(differences, summary)| {
        (merit(&heads, layout, &differences, hints), differences, summary)
    });
    let best = judged.reduce(|best, other| if other.0 > best.0 { other } else { best });
    let Some((merit, differences, summary)) = best else { return expected };
    let is_among_zeros = |difference: &ExtraBytes| difference.at > Position::AfterId;
    let is_guess = merit.fitting == 1 && merit.with_chunks == 0;
    if is_guess && differences.iter().any(is_among_zeros) {
        findings.leave_open(KIND);
    }
    findings.add(KIND, differences);
    Ok(summary)
}

/// Up to two differences inside the summary, and the one at its end that follows from them.
fn candidates(head: &[u8], layout: &Layout) -> impl Iterator<Item = (Vec<ExtraBytes>, Summary)> {
    let singles = KIND.differences().map(|difference| vec![difference]);
    let sets = [Vec::new()].into_iter().chain(singles);
    let sets = sets.chain(KIND.pairs_of_differences().map(Vec::from));
    let inside = sets.filter(|set| set.iter().all(|difference| difference.at != Position::End));
    inside.filter_map(move |mut differences| {
        let gap = Summary::read(head, &layout.with(&differences)).ok()?.gap();
        if gap != 0 {
            let bytes = tried_sizes().find(|&bytes| isize::from(bytes) == gap)?;
            differences.push(ExtraBytes { of: KIND, at: Position::End, bytes });
        }
        let summary = read_exactly(head, &layout.with(&differences))?;
        Some((differences, summary))
    })
}

/// The summary, if it ends where a name or a chunk begins, as it says that one does.
fn read_exactly(file: &[u8], layout: &Layout) -> Option<Summary> {
    let summary = Summary::read(file, layout).ok().filter(|summary| summary.gap() == 0)?;
    let next_word = Cursor::from(file, summary.length).i32().ok()?;
    let is_followed_well = if summary.chunks.is_empty() {
        (-MAX_FIRST_NAME_BYTES..=MAX_FIRST_NAME_BYTES).contains(&next_word)
    } else {
        next_word as u32 == MAGIC
    };
    is_followed_well.then_some(summary)
}

fn merit(
    heads: &[&[u8]],
    layout: &Layout,
    differences: &[ExtraBytes],
    hints: &LayoutHints,
) -> Merit {
    let layout = layout.with(differences);
    let mut merit = Merit { simplicity: Reverse(differences.len()), ..Merit::default() };
    for summary in heads.iter().filter_map(|head| read_exactly(head, &layout)) {
        let has_known_method = matches!(summary.compression & 0xF, 1 | 2);
        let is_published = hints.published_ids.iter().any(|id| same(id, &summary.id));
        let signs = [
            summary.exports_end > summary.exports.offset,
            summary.flags != 0,
            summary.engine_version != 0,
        ];
        merit.fitting += 1;
        merit.counting_their_exports += usize::from(summary.counts_its_exports());
        merit.with_chunks += usize::from(has_known_method && !summary.chunks.is_empty());
        merit.with_published_id += usize::from(is_published);
        merit.signs += signs.into_iter().filter(|&holds| holds).count();
        merit.distinct_id_bytes += summary.id.as_bytes().chunks(2).collect::<HashSet<_>>().len();
    }
    merit
}
