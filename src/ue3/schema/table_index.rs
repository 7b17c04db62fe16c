//! Finds a row of a data table by its first cells, which are its key.

use std::cmp::Ordering;

use super::{Literal, TableEntry};

/// The positions of a table's rows, in the order of their cells.
#[derive(Debug)]
pub(super) struct TableIndex(Vec<usize>);

impl TableIndex {
    pub fn of(table: &TableEntry) -> Self {
        let mut positions: Vec<_> = (0..table.rows.len()).collect();
        positions.sort_by(|&one, &other| compare(&table.rows[one], &table.rows[other]));
        Self(positions)
    }

    /// Of several rows that begin with `key`, it is the one whose further cells are lowest.
    pub fn find(&self, table: &TableEntry, key: &[Literal]) -> Option<usize> {
        let order = |position: usize| compare(&table.rows[position], key);
        let first = self.0.partition_point(|&position| order(position).is_lt());
        self.0.get(first).copied().filter(|&position| order(position).is_eq())
    }
}

/// Compares as many cells as the shorter has. A number goes before a text.
fn compare(one: &[Literal], other: &[Literal]) -> Ordering {
    let number = |cell: &Literal| match cell {
        Literal::Bool(set) => f64::from(*set),
        // Adding zero makes a negative zero positive.
        other => other.number().unwrap_or_default() + 0.0,
    };
    let order = |(one, other): (&Literal, &Literal)| {
        one.text().cmp(&other.text()).then(number(one).total_cmp(&number(other)))
    };
    one.iter().zip(other).map(order).find(|order| order.is_ne()).unwrap_or(Ordering::Equal)
}
