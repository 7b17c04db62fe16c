//! Feeds one captured connection to the same judge of stalls that the server uses.

use std::time::Duration;

use super::conversation::{Codebook, Item};
use super::flows::Passage;
use super::transcript::Listener;
use crate::base::Moment;
use crate::control::Line;
use crate::profile::Meaning;
use crate::server::{Progress, Stage, Verdict, read_client_call};
use crate::wire::{Bunch, ChannelId};

#[derive(Debug)]
pub struct Diagnosis {
    listener: Listener,
    case: Case,
}

#[derive(Debug)]
struct Case {
    progress: Progress,
    verdicts: Vec<Verdict>,
    refusal: Option<String>,
    heard_at: Moment,
    has_packages: bool,
    is_over: bool,
}

impl Default for Diagnosis {
    fn default() -> Self {
        let progress = Progress::new(Moment::START);
        let case = Case {
            progress,
            verdicts: Vec::new(),
            refusal: None,
            heard_at: Moment::START,
            has_packages: false,
            is_over: false,
        };
        Self { listener: Listener::default(), case }
    }
}

impl Diagnosis {
    pub fn stage(&self) -> Stage {
        self.case.progress.stage()
    }

    /// What the server's FAILURE line said, when it has just been seen.
    pub fn take_refusal(&mut self) -> Option<String> {
        self.case.refusal.take()
    }

    /// Returns the verdicts that this datagram, or the time until it, has led to.
    pub fn hear(&mut self, book: &Codebook, passage: &Passage, patience: Duration) -> Vec<Verdict> {
        let (case, now) = (&mut self.case, passage.at);
        if case.is_over {
            return Vec::new();
        }
        if passage.to_server {
            case.heard_at = now;
        }
        self.listener.hear(book, passage, |conversation, bunch| {
            let (channel, mut is_call) = (bunch.header.channel, false);
            if passage.to_server && channel != ChannelId::CONTROL {
                return case.hear_client(
                    book,
                    conversation.class_on(channel).map(|class| &**class),
                    bunch,
                    now,
                );
            }
            conversation.read(book, bunch, |piece| match piece.item {
                Item::Line(text) => case.hear_line(Line::parse(text), now, patience),
                Item::Field { field, .. } => {
                    is_call |= matches!(field, crate::schema::Field::Function(_))
                }
                _ => {}
            });
            if is_call {
                case.progress.reach(Stage::Possessed, now);
            }
            if passage.to_server && bunch.header.close {
                case.verdicts.extend(case.progress.finish());
                case.is_over = true;
            }
        });
        if !case.is_over {
            case.verdicts.extend(case.progress.check(now, now.since(case.heard_at), patience));
        }
        std::mem::take(&mut case.verdicts)
    }
}

impl Case {
    fn hear_line(&mut self, line: Line, now: Moment, patience: Duration) {
        match line {
            Line::Uses { package, .. } => {
                self.has_packages = true;
                self.progress.note_uses(&package);
            }
            Line::Have { .. } => self.progress.note_have(),
            Line::Welcome { .. } => self.progress.reach(Stage::Loading, now),
            Line::Join if self.progress.stage() == Stage::Hello => {}
            Line::Join if self.has_packages => self.progress.note_spawned(now),
            Line::Join => self.progress.reach(Stage::Joined, now),
            Line::Failure(reason) => {
                if now.since(self.heard_at) >= patience {
                    self.verdicts.extend(self.progress.finish());
                }
                (self.refusal, self.is_over) = (Some(reason), true);
            }
            _ => {}
        }
    }

    fn hear_client(
        &mut self,
        book: &Codebook,
        class: Option<&crate::schema::Class>,
        mut bunch: Bunch,
        now: Moment,
    ) {
        let mut arguments = Vec::new();
        while !bunch.payload.is_empty() {
            let outcome = class.map(|class| {
                (
                    class,
                    read_client_call(class, &mut bunch.payload, &book.profile.wire, &mut arguments),
                )
            });
            if let Some((class, Ok(handle))) = outcome {
                self.progress.note_call(
                    class.field(handle).and_then(|it| book.profile.meaning_of(it.name())),
                    now,
                );
                continue;
            }
            self.progress.note_call(None::<&Meaning>, now);
            let verdict =
                outcome.and_then(|(class, outcome)| Verdict::of_trouble(outcome.err()?, class));
            self.verdicts.extend(verdict.and_then(|verdict| self.progress.report(verdict)));
            break;
        }
        if bunch.header.close {
            let class = class
                .map_or(format!("the actor on channel {}", bunch.header.channel), |class| {
                    class.path.clone()
                });
            self.verdicts.extend(self.progress.report(Verdict::ClosedChannel { class }));
        }
    }
}
