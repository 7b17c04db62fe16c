//! Compares what the server said in two runs, leaving room for packing and resend timing.

use std::collections::BTreeSet;
use std::fmt;
use std::time::Duration;

use super::transcript::{ActorLog, MessageLog, Timeline};
use crate::base::Moment;
use crate::base::text::Escaped;

/// How much earlier or later the same thing may be said in the other run.
pub(super) const SLACK: Duration = Duration::from_millis(1500);
/// A value has settled once it has stood this long.
const SETTLED: Duration = Duration::from_millis(300);
/// What is said this near a connection's end may miss it in the other run.
pub(super) const TAIL: Duration = Duration::from_millis(250);
/// A lossy recording may end before calls that wait for each other's acks have all had their turn.
const LOSSY_TAIL: Duration = Duration::from_secs(4);

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub struct Difference {
    pub connection: u64,
    pub at: Moment,
    pub subject: String,
    /// The recorded one and the new one.
    pub values: [Option<String>; 2],
}

impl fmt::Display for Difference {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [recorded, now] =
            self.values.each_ref().map(|value| Escaped(value.as_deref().unwrap_or("(nothing)")));
        writeln!(
            out,
            "connection {}, at {:.3} s: {}",
            self.connection,
            self.at.elapsed().as_secs_f64(),
            Escaped(&self.subject)
        )?;
        write!(out, "  recorded: {recorded}\n  now:      {now}")
    }
}

/// Compares two runs that have both come to their end.
pub(super) fn first_difference(connection: u64, runs: [&MessageLog; 2]) -> Option<Difference> {
    let mut comparer = Comparer::new(connection, runs[0]);
    let (tails, active_until) =
        (comparer.tails, std::mem::replace(&mut comparer.end, runs[0].ends_at));
    comparer.in_order("control line", runs.map(|run| &run.lines), [Duration::ZERO, tails[1]]);
    comparer.end = active_until;
    for name in runs.iter().flat_map(|run| run.actors.keys()).collect::<BTreeSet<_>>() {
        match runs.map(|run| run.actors.get(name)) {
            [Some(recorded), Some(now)] => comparer.actor(name, [recorded, now]),
            actors => comparer.presence(
                name,
                actors.map(|actor| Some((actor?.opened_at, "opened".into()))),
                tails,
            ),
        }
    }
    comparer.first()
}

/// Compares what nothing later in the runs can bear on, and removes it from both.
pub(super) fn compare_and_prune(
    connection: u64,
    [recorded, now]: [&mut MessageLog; 2],
) -> Option<Difference> {
    let mut comparer = Comparer::new(connection, recorded);
    let until = comparer.end;
    recorded.compared_until = until;
    recorded.actors.retain(|name, recorded| {
        let Some(other) = now.actors.get_mut(name) else { return true };
        match (recorded.closed_at, other.closed_at) {
            (None, None) => comparer.prune(name, [recorded, other]),
            (Some(a), Some(b)) if a.max(b) + LOSSY_TAIL + SLACK < until => {
                comparer.actor(name, [recorded, other]);
                now.actors.remove(name);
                return false;
            }
            _ => {}
        }
        true
    });
    comparer.first()
}

struct Comparer {
    connection: u64,
    compared_until: Moment,
    end: Moment,
    tails: [Duration; 2],
    found: Vec<Difference>,
}

impl Comparer {
    fn new(connection: u64, recorded: &MessageLog) -> Self {
        Self {
            connection,
            compared_until: recorded.compared_until,
            end: recorded.client_active_until,
            tails: [TAIL, if recorded.is_lossy { LOSSY_TAIL } else { TAIL }],
            found: Vec::new(),
        }
    }

    fn first(self) -> Option<Difference> {
        self.found.into_iter().min_by_key(|difference| difference.at)
    }

    fn differ(&mut self, subject: &str, at: Moment, values: [Option<String>; 2]) {
        self.found.push(Difference {
            connection: self.connection,
            at,
            subject: subject.into(),
            values,
        });
    }

    /// For something that only one run has.
    fn presence(
        &mut self,
        subject: &str,
        sides: [Option<(Moment, String)>; 2],
        tails: [Duration; 2],
    ) {
        let (at, tail) = match &sides {
            [Some((at, _)), None] => (*at, tails[0]),
            [None, Some((at, _))] => (*at, tails[1]),
            _ => return,
        };
        if at + tail <= self.end {
            self.differ(subject, at, sides.map(|side| Some(side?.1)));
        }
    }

    fn in_order(&mut self, subject: &str, [recorded, now]: [&Timeline; 2], tails: [Duration; 2]) {
        let agreed = recorded.iter().zip(now).take_while(|(a, b)| a.1 == b.1).count();
        match [recorded, now].map(|run| run.get(agreed).cloned()) {
            [Some((at, recorded)), Some((_, now))] => {
                self.differ(subject, at, [Some(recorded), Some(now)])
            }
            sides => self.presence(subject, sides, tails),
        }
    }

    fn actor(&mut self, name: &str, actors: [&ActorLog; 2]) {
        let (tails, connection_end) = (self.tails, self.end);
        self.presence(name, actors.map(|actor| Some((actor.closed_at?, "closed".into()))), tails);
        self.end = actors.iter().filter_map(|actor| actor.closed_at).fold(self.end, Moment::min);
        self.in_order(&format!("call on {name}"), actors.map(|actor| &actor.calls), tails);
        for key in actors.iter().flat_map(|actor| actor.values.keys()).collect::<BTreeSet<_>>() {
            let subject = format!("{key} of {name}");
            match actors.map(|actor| actor.values.get(key)) {
                [Some(recorded), Some(now)] => {
                    let runs = spans_of_both([recorded, now], actors[0].stale_from(), self.end);
                    self.settled(&subject, &runs, |_| true)
                }
                sides => self.presence(&subject, sides.map(|side| side?.first().cloned()), tails),
            }
        }
        self.end = connection_end;
    }

    /// For an actor that both runs still have.
    fn prune(&mut self, name: &str, [recorded, now]: [&mut ActorLog; 2]) {
        let agreed = recorded.calls.iter().zip(&now.calls).take_while(|(a, b)| a.1 == b.1).count();
        drop((recorded.calls.drain(..agreed), now.calls.drain(..agreed)));
        let (end, stale_from) = (self.end, recorded.stale_from());
        let is_complete = |span: &Span| span.end + SLACK < end;
        for (key, recorded) in &mut recorded.values {
            let Some(now) = now.values.get_mut(key).filter(|it| it.len() + recorded.len() > 2)
            else {
                continue;
            };
            let runs = spans_of_both([recorded, now], stale_from, end);
            self.settled(&format!("{key} of {name}"), &runs, is_complete);
            let first_open = runs.iter().filter_map(|run| run.iter().find(|it| !is_complete(it)));
            let needed_from = first_open.map(|it| it.start).min().unwrap_or(end);
            let [old_recorded, old_now] =
                runs.map(|run| run.partition_point(|it| it.end + SLACK < needed_from));
            drop((recorded.drain(..old_recorded), now.drain(..old_now)));
        }
    }

    /// Two runs differ where both have settled, and one on a value that the other never has
    /// around that time. A value in flux, such as a walking pawn's place, depends on timing.
    fn settled(&mut self, subject: &str, spans: &[Vec<Span>; 2], is_due: impl Fn(&Span) -> bool) {
        for (side, span) in (0..2).flat_map(|side| spans[side].iter().map(move |span| (side, span)))
        {
            if !span.is_settled || !is_due(span) || span.end + SLACK < self.compared_until {
                continue;
            }
            let others = &spans[1 - side];
            let from = others.partition_point(|other| other.end + SLACK < span.start);
            let nearby =
                || others[from..].iter().take_while(|other| other.start <= span.end + SLACK);
            let rival = nearby()
                .find(|other| other.is_settled && other.start < span.end && span.start < other.end);
            if let Some(rival) = rival.filter(|_| nearby().all(|other| other.text != span.text)) {
                let mut values = [span.text, rival.text].map(|text| Some(text.into()));
                values.rotate_left(side);
                return self.differ(subject, span.start.max(rival.start), values);
            }
        }
    }
}

struct Span<'a> {
    start: Moment,
    end: Moment,
    text: &'a str,
    is_settled: bool,
}

/// A value that changes in neither run cannot be stale.
fn spans_of_both(
    [recorded, now]: [&Timeline; 2],
    stale_from: Option<Moment>,
    horizon: Moment,
) -> [Vec<Span<'_>>; 2] {
    let stale_from = stale_from.filter(|_| recorded.len() + now.len() > 2);
    [spans(recorded, stale_from, horizon), spans(now, None, horizon)]
}

/// The last value stands until the recording's end, or a little past it if it comes later.
fn spans(run: &Timeline, stale_from: Option<Moment>, horizon: Moment) -> Vec<Span<'_>> {
    let ends = run.iter().skip(1).map(|(at, _)| Some(*at)).chain([None]);
    let spans = run.iter().zip(ends).map(|((start, text), end)| {
        let end = end.unwrap_or(horizon.max(*start));
        Span {
            start: *start,
            end,
            text,
            is_settled: stale_from != Some(*start)
                && (run.len() == 1 || end.min(horizon).since(*start) >= SETTLED),
        }
    });
    spans.collect()
}
