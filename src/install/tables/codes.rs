//! Works out what the unpublished type codes stand for.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::file::{Cell, TableError, TableFile};
use super::naming::StructShapes;

const PUBLISHED: [(u8, Cell); 2] = [(2, Cell::Byte), (8, Cell::Int)];
/// Each has one code, and a bool's width is unknown too.
const UNPUBLISHED: [&[Cell]; 4] =
    [&[Cell::Bool, Cell::WideBool], &[Cell::Float], &[Cell::Text], &[Cell::WideText]];
/// The codes in the most tables. Four are real, and a damaged table may add some.
const MAX_CODES: usize = 6;
/// Each code is judged on this many of the smallest tables that have it, or on fewer once they hold this many bytes.
const SAMPLE_TABLES: usize = 12;
const SAMPLE_BYTES: usize = 1 << 18;

type Choice = BTreeMap<u8, Cell>;

/// How many tables read to their last byte, then agree with their index, and then with a struct.
type Score = [usize; 3];

#[derive(Debug)]
pub(super) struct Codes {
    /// All that fit equally well. The first is used.
    best: Vec<Choice>,
}

impl Codes {
    pub fn solve(files: &[TableFile], shapes: &StructShapes) -> Self {
        let mut by_size: Vec<_> = files.iter().enumerate().collect();
        by_size.sort_by_key(|(_, file)| file.size);
        let with_code =
            |code: u8| by_size.iter().filter(move |(_, file)| file.codes.contains(&code));
        let mut codes: Vec<_> = (0..=u8::MAX)
            .filter(|code| {
                PUBLISHED.iter().all(|it| it.0 != *code) && with_code(*code).next().is_some()
            })
            .collect();
        codes.sort_by_key(|&code| Reverse(with_code(code).count()));
        codes.truncate(MAX_CODES);

        let mut sample = BTreeSet::new();
        for &code in &codes {
            let mut bytes = 0;
            for (position, file) in
                with_code(code).filter(|(_, file)| file.has_rows()).take(SAMPLE_TABLES)
            {
                sample.extend((bytes < SAMPLE_BYTES).then_some(*position));
                bytes += file.size;
            }
        }
        let mut known = HashMap::new();
        let mut score = |choice: &Choice| -> Score {
            let scores = sample.iter().filter_map(|&position| {
                let cells = cells_under(choice, &files[position]).ok()?;
                *known.entry((position, cells.clone())).or_insert_with(|| {
                    let agrees = files[position].agrees_with_index(&cells)?;
                    Some([
                        1,
                        agrees.into(),
                        shapes.has_struct_for(files[position].name, &cells).into(),
                    ])
                })
            });
            scores.fold([0; 3], |sum, it: Score| [0, 1, 2].map(|part| sum[part] + it[part]))
        };
        let scored: Vec<_> = choices(&codes)
            .into_iter()
            .map(|choice| ((score(&choice), choice.len()), choice))
            .collect();
        let highest = scored.iter().map(|(score, _)| *score).max();
        Self {
            best: scored
                .into_iter()
                .filter(|(score, _)| Some(*score) == highest)
                .map(|(_, choice)| choice)
                .collect(),
        }
    }

    pub fn cells_of(&self, file: &TableFile) -> Result<Vec<Cell>, TableError> {
        cells_under(&self.best[0], file)
    }

    pub fn doubts_about(&self, file: &TableFile) -> Vec<String> {
        let doubt = |code: &u8| {
            let cells: BTreeSet<_> =
                self.best.iter().filter_map(|choice| choice.get(code)).collect();
            let others: Vec<_> = cells
                .into_iter()
                .filter(|it| Some(*it) != self.best[0].get(code))
                .map(|it| it.describe())
                .collect();
            let taken = self.best[0].get(code).filter(|_| !others.is_empty())?.describe();
            Some(format!(
                "type code {code} is ambiguous: it is read as {taken}, and could be {}",
                others.join(" or ")
            ))
        };
        file.codes.iter().collect::<BTreeSet<_>>().into_iter().filter_map(doubt).collect()
    }
}

fn cells_under(choice: &Choice, file: &TableFile) -> Result<Vec<Cell>, TableError> {
    file.codes
        .iter()
        .map(|code| choice.get(code).copied().ok_or(TableError::UnknownCode(*code)))
        .collect()
}

/// Every way to give each unpublished type one of `codes`, or none. There is at least one.
fn choices(codes: &[u8]) -> Vec<Choice> {
    UNPUBLISHED.iter().fold(vec![Choice::from(PUBLISHED)], |choices, cells| {
        let extended = |choice: &Choice| -> Vec<Choice> {
            let pairs = codes
                .iter()
                .filter(|code| !choice.contains_key(code))
                .flat_map(|&code| cells.iter().map(move |&cell| (code, cell)));
            pairs
                .map(|pair| choice.clone().into_iter().chain([pair]).collect())
                .chain([choice.clone()])
                .collect()
        };
        choices.iter().flat_map(extended).collect()
    })
}
