//! A refused request: a status, and `{"error": "why"}`.

use axum::Json;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use serde_json::json;

use crate::server::OrderError;

pub type Answer<T = Response> = Result<T, Fault>;

#[derive(Debug)]
pub struct Fault {
    status: StatusCode,
    reason: String,
}

impl Fault {
    pub fn new(status: StatusCode, reason: impl ToString) -> Self {
        Self { status, reason: reason.to_string() }
    }

    pub fn invalid(reason: impl ToString) -> Self {
        Self::new(StatusCode::BAD_REQUEST, reason)
    }

    pub fn not_found(reason: impl ToString) -> Self {
        Self::new(StatusCode::NOT_FOUND, reason)
    }

    pub fn internal(reason: impl ToString) -> Self {
        Self::new(StatusCode::INTERNAL_SERVER_ERROR, reason)
    }
}

impl From<OrderError> for Fault {
    fn from(error: OrderError) -> Self {
        match error {
            OrderError::NotFound(reason) => Self::not_found(reason),
            OrderError::Conflict(reason) => Self::new(StatusCode::CONFLICT, reason),
            OrderError::Invalid(reason) => Self::invalid(reason),
        }
    }
}

impl IntoResponse for Fault {
    fn into_response(self) -> Response {
        (self.status, Json(json!({ "error": self.reason }))).into_response()
    }
}
