//! The reason and the end of a ban, a mute or a suspension.

use serde::{Deserialize, Serialize};

use crate::base::Seconds;
use crate::web::error::{ApiError, ApiResult};
use crate::web::extract::short_text;

pub const MAX_TEXT_LETTERS: usize = 200;

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Terms {
    pub reason: Option<String>,
    pub seconds: Option<Seconds>,
}

impl Terms {
    pub fn reason(&self) -> ApiResult<Option<String>> {
        short_text("reason", self.reason.clone(), MAX_TEXT_LETTERS)
    }

    /// In seconds since 1970.
    pub fn until(&self) -> ApiResult<Option<i64>> {
        if self.seconds.is_some_and(|span| span.0.is_zero()) {
            return Err(ApiError::invalid("`seconds` must be above 0; leave it out for no end"));
        }
        let now = jiff::Timestamp::now().as_second();
        Ok(self.seconds.map(|span| now + span.0.as_secs_f64().ceil() as i64))
    }
}
