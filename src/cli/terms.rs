//! The flags that give a ban, a mute or a suspension its reason and its end.

use std::time::Duration;

use jiff::{Span, SpanRelativeTo, Timestamp};

use crate::base::Seconds;
use crate::base::text::Escaped;
use crate::web::admin::api;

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
    pub fn body(&self) -> api::Terms {
        api::Terms { reason: self.reason.clone(), seconds: self.lasts.map(Seconds) }
    }

    pub fn describe(&self) -> String {
        let until = self.lasts.map(|span| Timestamp::now().as_second() + span.as_secs() as i64);
        describe_terms(until, self.reason.as_deref())
    }
}

/// The end of a sentence, which is empty if there is neither.
pub fn describe_terms(until: Option<i64>, reason: Option<&str>) -> String {
    let until = until.and_then(|end| Timestamp::from_second(end).ok());
    let until = until.map(|end| format!(", until {}", end.strftime("%F %R UTC")));
    let reason = reason.map(|reason| format!(": {}", Escaped(reason)));
    until.into_iter().chain(reason).collect()
}

fn span(text: &str) -> Result<Duration, &'static str> {
    let read = || {
        let span: Span = text.trim().parse().ok()?;
        Duration::try_from(span.to_duration(SpanRelativeTo::days_are_24_hours()).ok()?).ok()
    };
    read()
        .filter(|span| !span.is_zero())
        .ok_or("give minutes, hours, days or weeks, as in 30m, 12h, 7d or 2w")
}
