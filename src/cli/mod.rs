//! The command line: one file a subcommand.

mod backup;
mod check;
mod checksums;
mod client;
mod decode;
mod demo;
mod doctor;
mod drain;
mod fields;
mod find;
mod first_run;
mod gates;
mod geometry;
mod import;
mod init;
mod inspect;
mod invite;
mod kick;
mod library;
mod map_source;
mod maps;
mod members;
mod notices;
mod options;
mod play;
mod reload;
mod remote;
mod replay;
mod report;
mod reserve;
mod restore;
mod restrict;
mod script;
mod serve;
mod status;
mod tables;
mod terms;
mod trace;

use std::io::{self, ErrorKind, IsTerminal, Write};
use std::process::ExitCode;
use std::time::Duration;

use clap::{CommandFactory, Parser, Subcommand};

use crate::connection::RestrictionKind;
use crate::runtime::process;

/// A scheduled task has a window of its own too, and must come to an end.
const WINDOW_TIMEOUT: Duration = Duration::from_secs(120);

/// A revival server for Fury (Auran, 2007).
#[derive(Debug, Parser)]
#[command(name = "furyd", version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Debug, Subcommand)]
enum Command {
    /// Host matches
    Serve(serve::Args),
    /// Watch headless clients join, walk and fight a duel, with no game files
    Demo(demo::Args),
    /// Join a server with headless clients
    Client(client::Args),
    /// Wait for your party's match in a lobby, and start the game for it
    Play(play::Args),
    /// Show a running server's matches and connections
    Status(status::Args),
    /// Reserve seats on a running server, and print the lines that claim them
    Reserve(reserve::Args),
    /// Disconnect or ban a player on a running server
    Kick(kick::Args),
    /// Keep a player, an address or a range out of a running server, or list the bans
    Ban(restrict::AddArgs),
    /// Lift a ban
    Unban(restrict::LiftArgs),
    /// Keep a player, an address or a range from chatting, or list the mutes
    Mute(restrict::AddArgs),
    /// Lift a mute
    Unmute(restrict::LiftArgs),
    /// Let a running server's fights finish, and then stop it
    Drain(drain::Args),
    /// Print a link with which people become members of a running server's lobby
    Invite(invite::Args),
    /// List a running server's members, revoke their sign-ins, or give one a new link
    Members(members::Args),
    /// Copy the database, whether or not the server is running
    Backup(backup::Args),
    /// Put a backup in the database's place, while the server is stopped
    Restore(restore::Args),
    /// Have a running server reread its config, profile, avatars and rules
    Reload(reload::Args),
    /// Write a commented furyd.ron, or a starter adapter
    Init(init::Args),
    /// Validate the config, profile, avatars, maps and rules without starting
    Check(check::Args),
    /// Print a capture as a readable conversation
    Decode(decode::Args),
    /// Run captures against this server, and stop at the first difference
    Replay(replay::Args),
    /// Try the retail client for the first time: check the install, search for settings, write a report
    FirstRun(first_run::Args),
    /// Check an install against what is known of the retail game
    Doctor(doctor::Args),
    /// Pack the doctor's output, a recording and the log into one zip file to send
    Report(report::Args),
    /// Write an install's game description, which can stand in for it and be mended by hand
    Import(import::Args),
    /// Show one package or map
    Inspect(inspect::Args),
    /// List a game's maps, with their seats, their likely modes and their checks
    Maps(maps::Args),
    /// Show what blocks in a map and how it fares in its checks, or draw it
    Geometry(geometry::Args),
    /// Search a game's classes, fields, functions, types and tables by name
    Find(find::Args),
    /// Show a class's handles, other fields, defaults, ancestors and heirs
    Fields(fields::Args),
    /// Print a function, a state or a class as UnrealScript, list who uses a name, or what stands before a server call
    Script(script::Args),
    /// Run a game's script offline, and print what it spawns, replicates and calls
    Trace(trace::Args),
    /// List a game's data tables, or print one
    Tables(tables::Args),
    /// List the checksums that clients have reported
    Checksums(checksums::Args),
    /// Print a completion script for a shell
    Completions { shell: clap_complete::Shell },
}

/// Runs furyd with this process's arguments.
pub fn run() -> ExitCode {
    let code = match Cli::try_parse() {
        Ok(cli) => run_command(cli.command),
        Err(usage) => {
            let _ = usage.print();
            ExitCode::from(usage.exit_code() as u8)
        }
    };
    if code != ExitCode::SUCCESS && process::has_own_window() && io::stdin().is_terminal() {
        hold_window();
    }
    code
}

/// Lets someone who has double-clicked furyd read why it ends.
fn hold_window() {
    let _ = writeln!(io::stderr(), "\nPress Enter to close this window.");
    let (pressed, is_pressed) = std::sync::mpsc::channel();
    std::thread::spawn(move || pressed.send(io::stdin().read_line(&mut String::new())));
    let _ = is_pressed.recv_timeout(WINDOW_TIMEOUT);
}

fn run_command(command: Command) -> ExitCode {
    let outcome = match command {
        Command::Serve(args) => serve::run(args),
        Command::Demo(args) => demo::run(args),
        Command::Client(args) => client::run(args),
        Command::Status(args) => status::run(args),
        Command::Reserve(args) => reserve::run(args),
        Command::Kick(args) => kick::run(args),
        Command::Ban(args) => restrict::add(RestrictionKind::Ban, args),
        Command::Unban(args) => restrict::lift(RestrictionKind::Ban, args),
        Command::Mute(args) => restrict::add(RestrictionKind::Mute, args),
        Command::Unmute(args) => restrict::lift(RestrictionKind::Mute, args),
        Command::Drain(args) => drain::run(args),
        Command::Play(args) => play::run(args),
        Command::Invite(args) => invite::run(args),
        Command::Members(args) => members::run(args),
        Command::Backup(args) => backup::run(args),
        Command::Restore(args) => restore::run(args),
        Command::Reload(args) => reload::run(args),
        Command::Init(args) => init::run(args),
        Command::Check(args) => check::run(args),
        Command::Decode(args) => decode::run(args),
        Command::Replay(args) => replay::run(args),
        Command::FirstRun(args) => first_run::run(args),
        Command::Doctor(args) => doctor::run(args),
        Command::Report(args) => report::run(args),
        Command::Import(args) => import::run(args),
        Command::Inspect(args) => inspect::run(args),
        Command::Maps(args) => maps::run(args),
        Command::Geometry(args) => geometry::run(args),
        Command::Find(args) => find::run(args),
        Command::Script(args) => script::run(args),
        Command::Trace(args) => trace::run(args),
        Command::Tables(args) => tables::run(args),
        Command::Fields(args) => fields::run(args),
        Command::Checksums(args) => checksums::run(args),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "furyd", &mut script);
            io::stdout().write_all(&script).map_err(Into::into)
        }
    };
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        // The reader has seen enough, as with `| head`.
        Err(error)
            if error
                .downcast_ref::<io::Error>()
                .is_some_and(|it| it.kind() == ErrorKind::BrokenPipe) =>
        {
            ExitCode::SUCCESS
        }
        Err(error) => {
            let _ = writeln!(io::stderr(), "error: {error:#}");
            ExitCode::FAILURE
        }
    }
}
