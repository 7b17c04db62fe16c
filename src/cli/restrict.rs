//! `furyd ban`, `unban`, `mute` and `unmute`.

use std::io::{self, Write};
use std::time::Duration;

use anyhow::{Result, bail};
use jiff::{Span, SpanRelativeTo, Timestamp};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use super::remote::{Remote, ServerFlags, is_named};
use crate::base::AddressRange;
use crate::base::text::{Escaped, list};
use crate::connection::{Restriction, RestrictionKind};

#[derive(Debug, clap::Args)]
pub struct Terms {
    /// A note for yourself; the player is not shown it
    #[arg(long, value_name = "TEXT")]
    reason: Option<String>,
    /// How long it lasts, as in 30m, 12h, 7d or 2w [default: until it is lifted]
    #[arg(long = "for", value_name = "SPAN", value_parser = span)]
    lasts: Option<Duration>,
}

impl Terms {
    pub fn body(&self, address: AddressRange, name: Option<&str>) -> Value {
        let seconds = self.lasts.map(|it| it.as_secs_f64());
        json!({ "address": address, "name": name, "reason": self.reason, "seconds": seconds })
    }
}

fn span(text: &str) -> Result<Duration, &'static str> {
    let read = || {
        let span: Span = text.trim().parse().ok()?;
        Duration::try_from(span.to_duration(SpanRelativeTo::days_are_24_hours()).ok()?).ok()
    };
    read()
        .filter(|it| !it.is_zero())
        .ok_or("give minutes, hours, days or weeks, as in 30m, 12h, 7d or 2w")
}

#[derive(Debug, clap::Args)]
pub struct AddArgs {
    /// A connected player's name or id, an IP address, or a range such as 192.0.2.0/24. Without one, the list is shown
    #[arg(value_name = "WHO")]
    who: Option<String>,
    #[command(flatten)]
    terms: Terms,
    #[command(flatten)]
    server: ServerFlags,
}

#[derive(Debug, clap::Args)]
pub struct LiftArgs {
    /// A name, an IP address or a range, as the list has it
    #[arg(value_name = "WHO")]
    who: String,
    #[command(flatten)]
    server: ServerFlags,
}

/// Its route, and what someone is who has one.
fn words(kind: RestrictionKind) -> (&'static str, &'static str) {
    match kind {
        RestrictionKind::Ban => ("bans", "banned"),
        RestrictionKind::Mute => ("mutes", "muted"),
    }
}

fn listed(server: &Remote, kind: RestrictionKind) -> Result<Vec<Restriction>> {
    server.get(&format!("{}?details=true", words(kind).0))
}

pub fn add(kind: RestrictionKind, args: AddArgs) -> Result<()> {
    let (server, (route, state), mut out) = (args.server.find()?, words(kind), io::stdout().lock());
    let Some(who) = &args.who else {
        let all = listed(&server, kind)?;
        all.iter().try_for_each(|it| writeln!(out, "{}", describe(it)))?;
        return Ok(writeln!(out, "{} {state}", all.len())?);
    };
    let is_id = who.parse::<u64>().is_ok();
    let target = match who.parse::<AddressRange>() {
        Ok(address) if !is_id => Restriction::of(address),
        Err(slip) if !is_id && is_meant_as_address(who) => bail!("{slip}"),
        _ => {
            let found = server.connection(who)?;
            Restriction { name: found.name, ..Restriction::of(found.address.ip().into()) }
        }
    };
    let find = || -> Result<_> {
        Ok(listed(&server, kind)?
            .into_iter()
            .find(|it| (it.address, &it.name) == (target.address, &target.name)))
    };
    let before = find()?;
    server.post::<()>(route, &args.terms.body(target.address, target.name.as_deref()))?;
    writeln!(out, "Now {state}: {}", describe(find()?.as_ref().unwrap_or(&target)))?;
    Ok(before.iter().try_for_each(|it| writeln!(out, "That replaces: {}", describe(it)))?)
}

fn is_meant_as_address(who: &str) -> bool {
    let address = who.split('/').next().unwrap_or(who);
    address.parse::<AddressRange>().is_ok()
        || (address.contains('.')
            && address.chars().all(|it| it.is_ascii_digit() || ".*:-".contains(it)))
}

pub fn lift(kind: RestrictionKind, args: LiftArgs) -> Result<()> {
    let (server, (route, state)) = (args.server.find()?, words(kind));
    let target = match args.who.parse() {
        Ok(address) => Restriction::of(address),
        Err(_) => {
            let all = listed(&server, kind)?;
            match all.iter().filter(|it| is_named(&it.name, &args.who)).collect::<Vec<_>>()[..] {
                [only] => Restriction { name: only.name.clone(), ..Restriction::of(only.address) },
                [] => bail!("nobody named {} is {state}", Escaped(&args.who)),
                ref several => bail!(
                    "several have that name; give an address: {}",
                    list(several.iter().map(|it| it.address))
                ),
            }
        }
    };
    let encoded = |text: &str| utf8_percent_encode(text, NON_ALPHANUMERIC).to_string();
    let name =
        target.name.as_deref().map(|it| format!("?name={}", encoded(it))).unwrap_or_default();
    server.delete(&format!("{route}/{}{name}", encoded(&target.address.to_string())))?;
    writeln!(io::stdout(), "Lifted for {}.", describe(&target))?;
    let still_holds = |it: &Restriction| {
        let is_for_them =
            kind == RestrictionKind::Ban || it.name.is_none() || it.name == target.name;
        is_for_them && target.address.and_wider().any(|range| range == it.address)
    };
    for other in listed(&server, kind)?.into_iter().filter(still_holds) {
        writeln!(io::stdout(), "Still {state}: {}", describe(&other))?;
    }
    Ok(())
}

fn describe(Restriction { address, name, reason, until }: &Restriction) -> String {
    let until = until.and_then(|it| Timestamp::from_second(it).ok());
    let parts = [
        name.as_ref().map(|name| format!(" ({})", Escaped(name))),
        until.map(|end| format!(", until {}", end.strftime("%F %R UTC"))),
        reason.as_ref().map(|reason| format!(": {}", Escaped(reason))),
    ];
    parts.into_iter().flatten().fold(address.to_string(), |text, part| text + &part)
}
