//! `furyd decode --diagnose`

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::io::{self, Write};
use std::rc::Rc;

use anyhow::Result;

use super::source::Source;
use crate::base::text::Escaped;
use crate::capture::{DecodeContext, StallFinder};
use crate::connection::{Diagnosis, Stage, Symptom};
use crate::probe::{fits, listed_guesses};

/// The output closes with how far this many connections got. Stalls are shown for all.
const MAX_LISTED: usize = 100;
/// Other settings are tried on the bits of this many connections.
const MAX_SOLVED: usize = 4;
const SUGGESTIONS: usize = 8;

#[derive(Default)]
struct Watched {
    finder: StallFinder,
    stalls: usize,
    was_refused: bool,
    has_unreadable_call: bool,
}

pub fn diagnose(source: &mut Source, out: &mut impl Write) -> Result<()> {
    let (mut listed, timeout) = (BTreeMap::new(), source.stall_timeout);
    source.walk(|context, captured, shared: &mut Rc<RefCell<Watched>>| {
        if listed.len() < MAX_LISTED {
            listed.entry(captured.connection).or_insert_with(|| shared.clone());
        }
        let (watched, seconds) = (&mut *shared.borrow_mut(), captured.at.elapsed().as_secs_f64());
        let say = |out: &mut dyn Write, text: &str| {
            writeln!(
                out,
                "connection {} ({}), at {seconds:.1} s, {}",
                captured.connection,
                captured.client,
                Escaped(text)
            )
        };
        for diagnosis in watched.finder.receive(context, captured, timeout) {
            watched.stalls += 1;
            watched.has_unreadable_call |= diagnosis.symptom() == Some(Symptom::Unreadable);
            say(out, &diagnosis.finding())?;
            suggest(&diagnosis, context, out)?;
        }
        let Some(reason) = watched.finder.take_refusal() else { return Ok(()) };
        watched.was_refused = true;
        say(out, &format!("was sent FAILURE {reason}"))
    })?;

    for (connection, watched) in
        listed.iter().filter(|(_, it)| it.borrow().has_unreadable_call).take(MAX_SOLVED)
    {
        solve(*connection, &watched.borrow().finder, &source.contexts.current, out)?;
    }
    for (connection, watched) in listed {
        let watched = watched.borrow();
        let stage = watched.finder.progress().stage();
        let outcome = match watched.stalls {
            0 if stage == Stage::Walking => "no stall".into(),
            0 if watched.was_refused => "it was sent away before it moved".into(),
            0 => "the capture has no move of it, and no sign of why".into(),
            stalls => format!("{stalls} stall(s), see above"),
        };
        writeln!(
            out,
            "connection {connection} got as far as: {}; {outcome}",
            format!("{stage:?}").to_lowercase()
        )?;
    }
    Ok(())
}

fn suggest(diagnosis: &Diagnosis, context: &DecodeContext, out: &mut impl Write) -> io::Result<()> {
    let symptom = diagnosis.symptom().filter(|&it| it != Symptom::Unreadable);
    let guesses = symptom.map(|it| listed_guesses(it, &context.profile)).unwrap_or_default();
    if !guesses.is_empty() {
        writeln!(out, "  Or try these profiles yourself, one at a time, the likeliest first:")?;
    }
    guesses.iter().take(SUGGESTIONS).try_for_each(|guess| writeln!(out, "    {}", guess.changes))
}

fn solve(
    connection: u64,
    finder: &StallFinder,
    context: &DecodeContext,
    out: &mut impl Write,
) -> io::Result<()> {
    let Some((class, payloads)) = finder.samples() else { return Ok(()) };
    let fits = fits(&context.profile, context.game(), &class.path, payloads);
    let Some(best) = fits.first() else {
        let name = Escaped(class.name());
        return writeln!(
            out,
            "connection {connection}: no one shift of handles and no other coding reads its calls. Compare `furyd decode --bits` with: furyd fields {name}"
        );
    };
    let outcome = match (best.tally.calls, best.tally.unreadable_bunches) {
        (calls, 0) => format!("all {calls} calls parse"),
        (calls, bunches) => format!("{calls} calls parse, and {bunches} bunch(es) do not"),
    };
    writeln!(
        out,
        "connection {connection}: with {}, {outcome}. Put this in the profile:",
        Escaped(&best.description)
    )?;
    writeln!(out, "    {}", Escaped(&best.changes.to_string()))?;
    let rivals = fits[1..].iter().filter(|it| it.cost == best.cost);
    if rivals.clone().next().is_some() {
        writeln!(
            out,
            "  The bits fit each of these just as well. To let the client decide, run: furyd serve --probe"
        )?;
    }
    for rival in rivals {
        writeln!(out, "    {}", Escaped(&rival.changes.to_string()))?;
    }
    Ok(())
}
