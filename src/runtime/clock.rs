//! Real time, in the core's terms.

use std::time::{Duration, Instant, SystemTime};

use crate::base::Moment;

#[derive(Clone, Copy, Debug)]
pub struct Clock {
    started: Instant,
    /// Since 1970, in whole microseconds.
    pub started_on_the_wall: Duration,
}

impl Clock {
    pub fn start() -> Self {
        let wall = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
        Self {
            started: Instant::now(),
            started_on_the_wall: Duration::from_micros(wall.as_micros() as u64),
        }
    }

    pub fn now(&self) -> Moment {
        Moment::START + self.started.elapsed()
    }
}
