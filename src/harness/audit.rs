//! Checks on a simulated network that hold whatever the network does.

use std::cell::RefCell;
use std::collections::HashMap;
use std::net::SocketAddr;
use std::rc::Rc;

use super::network::{Direction, Network, Observation};
use crate::base::{IVec3, Moment, TokenBucket, Vec3, whole_units};
use crate::client::State;
use crate::connection::ConnectionEvent;
use crate::matches::MatchEvent;
use crate::server::{Event, Server};
use crate::ue3::link::HEADER_BYTES;
use crate::ue3::wire::{Datagram, Record, Value};

/// The first thing that a joined client holds and the server does not. Bots never rest, so
/// where they are is left out.
pub fn disagreement(network: &Network) -> Option<String> {
    let (status, profile) = (network.server.status(), &network.assets.profile);
    network.clients().filter(|(_, it)| *it.state() == State::Joined).find_map(|(peer, client)| {
        let link = status.connections.iter().find(|it| it.address == peer);
        let game = status.matches.iter().find(|it| link.is_some_and(|l| l.in_match == Some(it.id)));
        let (Some(link), Some(game), true) = (link, game, client.is_walking()) else {
            return Some(format!("{peer} is not playing"));
        };
        let (held, due) = (client.world.actors.len(), 2 + 2 * game.seats.len());
        if held != due {
            return Some(format!("{peer} has {held} actors, not {due}"));
        }
        let players: Vec<_> = client.world.players(profile).collect();
        game.seats.iter().find_map(|seat| {
            let found = players.iter().find(|(name, _, pawn)| {
                let info = pawn.get("playerInfo").and_then(|it| client.world.follow(it));
                let id = info.and_then(|it| it.get("PlayerID"));
                *name == seat.name && id == Some(&Value::Int(seat.id.0 as i32))
            });
            let Some((_, _, pawn)) = found else {
                return Some(format!("{peer} lacks {}", seat.name));
            };
            let is_at = |place: Vec3| whole_units(place) == whole_units(seat.location);
            let agrees = if link.seat == Some(seat.id) {
                client.movement.location.is_some_and(is_at)
            } else {
                is_at(pawn.location(profile))
                    && pawn.get("Velocity") == Some(&Value::Vector(IVec3::ZERO))
                    && pawn.get("Rotation") == Some(&Value::Rotator([0, seat.yaw & 0xff00, 0]))
            };
            (!agrees && seat.control != "bot").then(|| format!("{peer} misplaces {}", seat.name))
        })
    })
}

#[derive(Default)]
struct Account {
    received: usize,
    sent: usize,
    has_acked: bool,
    rate: Option<TokenBucket>,
}

/// Watches from outside that an address is sent no more than it may be.
#[derive(Default)]
pub struct BudgetAudit {
    /// What each client will ask for. Others are held to the server's ceiling.
    pub netspeeds: HashMap<SocketAddr, u32>,
    pub breach: Option<String>,
    accounts: HashMap<SocketAddr, Account>,
}

impl BudgetAudit {
    /// Takes the network's tap.
    pub fn attach(network: &mut Network) -> Rc<RefCell<Self>> {
        let audit = Rc::new(RefCell::new(Self::default()));
        let shared = audit.clone();
        network.set_tap(move |server, observation| shared.borrow_mut().see(server, observation));
        audit
    }

    fn see(&mut self, server: &Server, observation: Observation) {
        let (config, wire) = (&server.settings().config, &server.settings().profile.wire);
        match observation {
            Observation::Event {
                event: Event::Connection(ConnectionEvent::Opened { peer }),
                ..
            } => {
                self.accounts.insert(*peer, Account::default());
            }
            Observation::Event {
                event: Event::Connection(ConnectionEvent::Removed { peer }),
                ..
            } => {
                self.accounts.remove(peer);
            }
            Observation::Event {
                at,
                event: Event::Match { event: MatchEvent::Seated { peer }, .. },
            } => {
                let asked = self.netspeeds.get(peer).copied().unwrap_or(u32::MAX);
                let rate = asked.clamp(config.limits.min_netspeed, config.limits.max_netspeed);
                // Two ticks saved up, and two datagrams: one saved, one overdrawn.
                let slack = 2.0 * rate as f32 * config.tick().as_secs_f32() + 1200.0;
                let account = self.accounts.entry(*peer).or_default();
                account.rate = Some(TokenBucket::new(rate as f32, slack, at));
            }
            Observation::Event { .. } => {}
            Observation::Datagram { peer, direction: Direction::ToServer, bytes, .. } => {
                let Some(account) = self.accounts.get_mut(&peer) else { return };
                account.received += bytes.len();
                account.has_acked = account.has_acked
                    || Datagram::parse(bytes, wire)
                        .is_ok_and(|it| it.records().any(|it| matches!(it, Record::Ack(_))));
            }
            Observation::Datagram { at, peer, direction: Direction::ToClient, bytes } => {
                let is_allowed = bytes.len() <= wire.max_datagram.into()
                    && self.accounts.get_mut(&peer).is_some_and(|it| it.pay(bytes.len(), at));
                if !is_allowed {
                    self.breach.get_or_insert(format!("{peer} was sent too much at {at:?}"));
                }
            }
        }
    }
}

impl Account {
    fn pay(&mut self, bytes: usize, now: Moment) -> bool {
        self.sent += bytes;
        if let Some(rate) = &mut self.rate {
            rate.spend((bytes + HEADER_BYTES) as f32, now);
        }
        (self.has_acked || self.sent <= 3 * self.received)
            && self.rate.is_none_or(|rate| rate.left(now) >= 0.0)
    }
}
