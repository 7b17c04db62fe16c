//! The client's side of the handshake.

use super::{Client, ClientEvent, Failure, State};
use crate::base::Moment;
use crate::base::text::same;
use crate::connection::HEADLESS_FOLDER;
use crate::ue3::handshake::{Line, Url, uses_line};
use crate::ue3::schema::PackageEntry;

impl Client {
    pub(super) fn handle_line(&mut self, now: Moment, text: String) {
        let line = Line::parse(&text);
        self.note(ClientEvent::Line(text.clone()));
        match (&self.state, line) {
            (_, Line::Failure(reason)) => self.fail(Failure::Refused(reason)),
            (State::Greeting, Line::Challenge) => {
                self.send(&Line::NetSpeed(self.options.netspeed));
                self.send(&Line::Login(Url::new(format!(
                    "entry.fmap{}",
                    self.options.url_options
                ))));
                self.state = State::LoggingIn;
            }
            (State::LoggingIn | State::Joined, Line::Uses { id, package }) => {
                let (profile, game) = (&self.assets.profile, &self.assets.catalog.description);
                let is_as_due = |own: &&PackageEntry| {
                    let is_listed = game.map(&package).is_some()
                        || profile.package_order(game).iter().any(|it| same(it, &package));
                    !self.options.is_silent
                        || (is_listed && uses_line(&profile.uses_line, own) == text)
                };
                let Some(own) = game.package_with_id(&package, &id).filter(is_as_due) else {
                    return self.fail(if self.options.is_silent {
                        Failure::HungUp
                    } else {
                        Failure::WrongPackage(package)
                    });
                };
                self.send(&Line::Have { id, generation: own.generations });
                self.packages.push(package);
                if self.state == State::Joined {
                    self.world.packages =
                        self.assets.maps.get(&self.assets.catalog, &self.packages);
                }
            }
            (State::LoggingIn, Line::Welcome { map, .. }) => {
                self.movement.ground = self.assets.ground_of(&map);
                self.map = map;
                self.state = State::Loading { until: now + self.options.load_time };
            }
            _ => {}
        }
    }

    pub(super) fn join(&mut self) {
        let assets = self.assets.clone();
        let Some(map) =
            assets.maps.get(&assets.catalog, &self.packages).filter(|_| !self.packages.is_empty())
        else {
            return self.fail(Failure::NoPackages);
        };
        let folder = format!("{HEADLESS_FOLDER}{:08X}", assets.catalog.description.fingerprint());
        for package in
            map.packages().filter(|it| assets.catalog.description.map(&it.name).is_none())
        {
            self.send(&Line::Crc {
                file: format!("{folder}\\{}.u", package.name),
                checksum: package.crc32 as i32,
            });
        }
        self.send(&Line::Join);
        self.world.packages = Some(map);
        self.state = State::Joined;
    }
}
