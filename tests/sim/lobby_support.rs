//! Servers with a lobby and a store, and members who use them.

pub use furyd::harness::community::Community;
pub use furyd::harness::{Choice, LobbyError, MemberId, MemberView, Opponents, PartyRequest};
use furyd::harness::{PlayerRecord, ResultFilter};

pub use crate::fight_support::*;

/// Two seats, and a fight that a few blows decide.
pub const DUEL: &str = r#"mode: "PracticeElimination", seats: 2"#;
pub const TWO_A_SIDE: &str = r#"mode: "PracticeElimination", seats: 4"#;

pub fn community(config: &str) -> Community {
    let combat = r#"health: 15, settings: {"elimination.pause_seconds": 0.5}"#;
    Community::new(sources(config, combat, ""), 1).unwrap()
}

pub trait CommunityExt {
    fn it(&mut self) -> &mut Community;

    fn wait(&mut self, seconds: f64) {
        self.it().run(secs(seconds)).unwrap();
    }

    #[track_caller]
    fn until(&mut self, seconds: f64, is_done: impl Fn(&mut Community) -> bool) {
        let end = self.it().net.now() + secs(seconds);
        while !is_done(self.it()) {
            assert!(self.it().net.now() < end, "it did not happen in {seconds} s");
            self.wait(0.1);
        }
    }

    fn sees(&mut self, member: MemberId) -> MemberView {
        self.it().view(member).unwrap()
    }

    fn state(&mut self, member: MemberId) -> &'static str {
        self.sees(member).party.state
    }

    fn code(&mut self, member: MemberId) -> String {
        self.it().ask(member, PartyRequest::MakeLink).unwrap();
        self.sees(member).party.link.unwrap().split_once("#party=").unwrap().1.into()
    }

    /// New members, of whom the first leads.
    fn party<const N: usize>(&mut self, names: [&str; N], opponents: Opponents) -> [MemberId; N] {
        let members = names.map(|name| self.it().sign_up(name).unwrap());
        let code = self.code(members[0]);
        members
            .iter()
            .for_each(|&it| self.it().ask(it, PartyRequest::Join { code: code.clone() }).unwrap());
        self.it()
            .ask(members[0], PartyRequest::Choose(Choice { opponents, ..Choice::default() }))
            .unwrap();
        members
    }

    fn ready(&mut self, members: &[MemberId]) {
        members.iter().for_each(|&it| self.it().ask(it, PartyRequest::SetReady(true)).unwrap());
    }

    /// Waits for the member's line, and runs it.
    #[track_caller]
    fn enter(&mut self, member: MemberId, mode: MoveMode) -> SocketAddr {
        self.until(5.0, |it| it.sees(member).seat.is_some());
        let key = self.sees(member).seat.unwrap().key;
        let peer = self.it().net.start(options(&format!("?SessionKey={}", key.reveal()), mode));
        self.until(5.0, |it| it.net[peer].is_walking());
        peer
    }

    /// From the ready check to a live match.
    fn go_live<const N: usize>(
        &mut self,
        members: [MemberId; N],
        mode: MoveMode,
    ) -> [SocketAddr; N] {
        self.ready(&members);
        let peers = members.map(|it| self.enter(it, mode));
        self.until(5.0, |it| it.state(members[0]) == "live");
        peers
    }

    /// The players of each stored result, the newest first.
    fn results(&mut self, member: Option<MemberId>) -> Vec<Vec<PlayerRecord>> {
        let results = self.it().store.results(ResultFilter { member, ..Default::default() });
        let players = results.unwrap().into_iter().map(|result| result.record.players);
        players.map(|all| all.into_iter().map(|stored| stored.player).collect()).collect()
    }

    /// The names on each team of each match, with `*` for a bot.
    fn teams(&mut self) -> Vec<String> {
        let mut teams = std::collections::BTreeMap::<_, Vec<_>>::new();
        for seat in self.it().net.seats() {
            let name = if seat.control == "bot" { "*".into() } else { seat.name };
            teams.entry((seat.in_match, seat.team)).or_default().push(name);
        }
        teams.into_values().map(|names| names.join(" ")).collect()
    }
}

impl CommunityExt for Community {
    fn it(&mut self) -> &mut Community {
        self
    }
}
