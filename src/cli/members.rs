//! `furyd members`

use std::io::{self, Write};

use anyhow::{Result, ensure};

use super::remote::{Remote, ServerFlags, encoded};
use super::terms::{Terms, describe_terms};
use crate::base::text::{Escaped, list};
use crate::store::MemberSummary;
use crate::web::admin::api::{EmptyBody, NameBody, SignInLink};

#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(subcommand)]
    action: Option<Action>,
    #[command(flatten)]
    server: ServerFlags,
}

#[derive(Debug, clap::Subcommand)]
enum Action {
    /// Print a new sign-in link for a member who has lost theirs
    Link { name: String },
    /// Sign a member out everywhere. They keep their characters, and come back only by a new link
    Revoke { name: String },
    /// Give a member another name, and so the character that is named like them
    Rename { name: String, new_name: String },
    /// Shut a member out
    Suspend {
        name: String,
        #[command(flatten)]
        terms: Terms,
    },
    /// Let a suspended member back in
    Unsuspend { name: String },
    /// Delete a member's account and characters for good
    Remove {
        name: String,
        /// Confirm it, as it cannot be undone
        #[arg(long)]
        yes: bool,
    },
}

pub fn run(args: Args) -> Result<()> {
    let server = args.server.find()?;
    let route = |name: &str, rest: &str| format!("members/{}{rest}", encoded(name));
    let report = match &args.action {
        Some(Action::Link { name }) => {
            let SignInLink { name, link, .. } =
                server.post(&route(name, "/sign-ins"), &EmptyBody {})?;
            format!("Whoever opens this is signed in as {}:\n  {}", Escaped(&name), Escaped(&link))
        }
        Some(Action::Revoke { name }) => {
            server.delete(&route(name, "/sign-ins"))?;
            format!("{} is signed out everywhere.", Escaped(name))
        }
        Some(Action::Rename { name, new_name }) => {
            let new: NameBody =
                server.put(&route(name, "/name"), &NameBody { name: new_name.clone() })?;
            format!("{} is now {}.", Escaped(name), Escaped(&new.name))
        }
        Some(Action::Suspend { name, terms }) => suspend(&server, name, terms)?,
        Some(Action::Unsuspend { name }) => {
            server.delete(&route(name, "/suspension"))?;
            format!("{} may come back.", Escaped(name))
        }
        Some(Action::Remove { name, yes }) => {
            ensure!(
                *yes,
                "this deletes {}'s account and characters for good; add --yes",
                Escaped(name)
            );
            server.delete(&route(name, ""))?;
            format!("The account of {} is deleted.", Escaped(name))
        }
        None => return print_list(&server),
    };
    Ok(writeln!(io::stdout(), "{report}")?)
}

/// Returns what to tell the host.
pub fn suspend(server: &Remote, name: &str, terms: &Terms) -> Result<String> {
    server.put::<()>(&format!("members/{}/suspension", encoded(name)), &terms.body())?;
    Ok(format!("Now suspended: the member {}{}", Escaped(name), terms.describe()))
}

fn print_list(server: &Remote) -> Result<()> {
    let members: Vec<MemberSummary> = server.get("members")?;
    let mut out = io::stdout().lock();
    for MemberSummary { name, joined, played, sign_ins, characters, suspension, .. } in &members {
        let day = jiff::Timestamp::from_second(*joined)?.strftime("%F");
        let characters = list(characters.iter().map(|character| Escaped(&character.name)));
        let suspended = suspension.as_ref().map(|terms| {
            format!("; suspended{}", describe_terms(terms.until, terms.reason.as_deref()))
        });
        writeln!(
            out,
            "{}: joined {day}, {played} match(es), {sign_ins} sign-in(s), plays as {characters}{}",
            Escaped(name),
            suspended.unwrap_or_default()
        )?;
    }
    Ok(writeln!(out, "{} member(s)", members.len())?)
}
