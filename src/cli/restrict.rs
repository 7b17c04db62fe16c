//! `furyd ban`, `unban`, `mute` and `unmute`.

use std::io::{self, Write};

use anyhow::{Context, Result, bail, ensure};

use super::members;
use super::remote::{Remote, ServerFlags, encoded, is_named};
use super::terms::{Terms, describe_terms};
use crate::base::text::{Escaped, in_brackets, list};
use crate::base::{AddressRange, is_this_machine};
use crate::connection::{Restriction, RestrictionKind};
use crate::server::ConnectionStatus;
use crate::store::MemberSummary;
use crate::web::admin::api::{self, Overview, Player, RestrictionBody};

#[derive(Debug, clap::Args)]
pub struct AddArgs {
    /// The name of a player or a member, a connection's id, an IP address, or a range such as 192.0.2.0/24. Without one, the list is shown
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

/// For the list of bans. A server without a lobby has none.
fn suspended(server: &Remote, kind: RestrictionKind) -> Result<Vec<MemberSummary>> {
    if kind == RestrictionKind::Mute || server.get::<Overview>("status")?.lobby.is_none() {
        return Ok(Vec::new());
    }
    let mut members: Vec<MemberSummary> = server.get("members")?;
    members.retain(|member| member.suspension.is_some());
    Ok(members)
}

pub fn add(kind: RestrictionKind, args: AddArgs) -> Result<()> {
    let server = args.server.find()?;
    let Some(who) = &args.who else { return print_list(&server, kind) };
    let player = match who.parse::<AddressRange>() {
        _ if who.parse::<u64>().is_ok() => player_at(&server, &server.connection(who)?)?,
        Ok(address) => return restrict(&server, kind, &Restriction::of(address), &args.terms),
        Err(slip) if is_meant_as_address(who) => bail!("{slip}"),
        Err(_) => player_named(&server, who)?,
    };
    restrict_player(&server, kind, player, &args.terms)
}

fn print_list(server: &Remote, kind: RestrictionKind) -> Result<()> {
    let mut lines: Vec<_> = listed(server, kind)?.iter().map(describe).collect();
    for MemberSummary { name, suspension, .. } in suspended(server, kind)? {
        let terms = suspension.map(|terms| describe_terms(terms.until, terms.reason.as_deref()));
        lines.push(format!("the member {}{}", Escaped(&name), terms.unwrap_or_default()));
    }
    let mut out = io::stdout().lock();
    lines.iter().try_for_each(|line| writeln!(out, "{line}"))?;
    Ok(writeln!(out, "{} {}", lines.len(), words(kind).1)?)
}

/// A connection that has no name yet is known by its address alone.
pub fn player_at(server: &Remote, connection: &ConnectionStatus) -> Result<Player> {
    let address = Some(connection.address.ip().to_canonical());
    let name = connection.name.clone().unwrap_or_default();
    let found = server.players(&name)?.into_iter().find(|player| player.address == address);
    Ok(found.unwrap_or(Player { name, address, is_connected: true, ..Player::default() }))
}

fn player_named(server: &Remote, name: &str) -> Result<Player> {
    let mut found = server.players(name)?;
    if found.iter().any(|player| player.is_connected) {
        return player_at(server, &server.connection(name)?);
    }
    found.dedup_by(|later, first| later.member.is_some() && later.member == first.member);
    let whom = |player: &Player| match (&player.member, player.address) {
        (Some(member), _) => format!("the member {}", Escaped(member)),
        (None, address) => list(address),
    };
    ensure!(
        found.len() < 2,
        "several have had that name; give an address, or use `furyd members suspend`: {}",
        list(found.iter().map(whom))
    );
    found.pop().with_context(|| {
        format!("{} is not connected, has not just left, and is no member", Escaped(name))
    })
}

/// A ban falls on the member, and also on the address unless all browser players share it.
/// A mute falls on the member's present character, wherever it plays from.
pub fn restrict_player(
    server: &Remote,
    kind: RestrictionKind,
    Player { name, address, member, character, .. }: Player,
    terms: &Terms,
) -> Result<()> {
    if character.is_some() && kind == RestrictionKind::Mute {
        let anywhere = Restriction { name: character, ..Restriction::of(AddressRange::ALL_IPV4) };
        return restrict(server, kind, &anywhere, terms);
    }
    if let Some(member) = member {
        writeln!(io::stdout(), "{}", members::suspend(server, &member, terms)?)?;
        if address.is_none_or(is_this_machine) {
            return Ok(());
        }
    }
    let address = address.with_context(|| format!("{} has no address", Escaped(&name)))?;
    let name = Some(name).filter(|name| !name.is_empty());
    let range = match kind {
        RestrictionKind::Ban => AddressRange::of_subscriber(address),
        RestrictionKind::Mute => address.into(),
    };
    restrict(server, kind, &Restriction { name, ..Restriction::of(range) }, terms)
}

fn restrict(
    server: &Remote,
    kind: RestrictionKind,
    target: &Restriction,
    terms: &Terms,
) -> Result<()> {
    let (route, state) = words(kind);
    let find = || -> Result<_> {
        let is_target =
            |entry: &Restriction| entry.address == target.address && entry.name == target.name;
        Ok(listed(server, kind)?.into_iter().find(is_target))
    };
    let before = find()?;
    let api::Terms { reason, seconds } = terms.body();
    let body =
        RestrictionBody { address: target.address, name: target.name.clone(), reason, seconds };
    server.post::<()>(route, &body)?;
    let mut out = io::stdout().lock();
    writeln!(out, "Now {state}: {}", describe(find()?.as_ref().unwrap_or(target)))?;
    Ok(before.iter().try_for_each(|old| writeln!(out, "That replaces: {}", describe(old)))?)
}

/// Returns whether the name, which may be a character's, was a suspended member's.
fn lift_suspension(server: &Remote, kind: RestrictionKind, name: &str) -> Result<bool> {
    let owners: Vec<_> =
        server.players(name)?.into_iter().filter_map(|player| player.member).collect();
    let found = suspended(server, kind)?.into_iter().find(|member| owners.contains(&member.name));
    if let Some(MemberSummary { name, .. }) = &found {
        server.delete(&format!("members/{}/suspension", encoded(name)))?;
        writeln!(io::stdout(), "Lifted for the member {}.", Escaped(name))?;
    }
    Ok(found.is_some())
}

/// One for each address. A member's mute is listed under their character's name.
fn listed_as(server: &Remote, kind: RestrictionKind, name: &str) -> Result<Vec<Restriction>> {
    let mut found = listed(server, kind)?;
    let mut names = vec![name.to_owned()];
    if kind == RestrictionKind::Mute && !found.iter().any(|mute| is_named(&mute.name, name)) {
        names.extend(server.players(name)?.into_iter().filter_map(|player| player.character));
    }
    found.retain(|entry| names.iter().any(|name| is_named(&entry.name, name)));
    found.dedup_by_key(|entry| entry.address);
    Ok(found)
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
            let was_suspended = lift_suspension(&server, kind, &args.who)?;
            match &listed_as(&server, kind, &args.who)?[..] {
                [only] => Restriction { name: only.name.clone(), ..Restriction::of(only.address) },
                [] if was_suspended => return Ok(()),
                [] => bail!("nobody named {} is {state}", Escaped(&args.who)),
                several => bail!(
                    "several have that name; give an address: {}",
                    list(several.iter().map(|it| it.address))
                ),
            }
        }
    };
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

fn describe(Restriction { address, name, reason, until, .. }: &Restriction) -> String {
    let name = in_brackets(name.as_deref());
    format!("{address}{name}{}", describe_terms(*until, reason.as_deref()))
}
