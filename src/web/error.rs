//! A refused request: a status, and `{"error": "why"}`.

use std::fmt::Display;

use axum::extract::DefaultBodyLimit;
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::{Json, Router};
use serde_json::json;

use crate::lobby::LobbyError;
use crate::mirror::CommandError;
use crate::store::{Refusal, StoreError};

pub const MAX_BODY_BYTES: usize = 64 * 1024;

pub type ApiResult<T = Response> = Result<T, ApiError>;

#[derive(Debug, thiserror::Error)]
#[error("{reason}")]
pub struct ApiError {
    status: StatusCode,
    reason: String,
}

impl ApiError {
    pub fn new(status: StatusCode, reason: impl ToString) -> Self {
        Self { status, reason: reason.to_string() }
    }

    pub fn invalid(reason: impl ToString) -> Self {
        Self::new(StatusCode::BAD_REQUEST, reason)
    }

    pub fn forbidden(reason: impl ToString) -> Self {
        Self::new(StatusCode::FORBIDDEN, reason)
    }

    pub fn conflict(reason: impl ToString) -> Self {
        Self::new(StatusCode::CONFLICT, reason)
    }

    pub fn not_found(reason: impl ToString) -> Self {
        Self::new(StatusCode::NOT_FOUND, reason)
    }

    /// Of a change that has been made, and is written as soon as it can be.
    pub fn unstored(cause: impl Display) -> Self {
        Self::new(
            StatusCode::SERVICE_UNAVAILABLE,
            format!("that is done, but not yet stored: {cause}"),
        )
    }

    pub fn too_slow() -> Self {
        Self::new(StatusCode::REQUEST_TIMEOUT, "the request took too long")
    }

    pub fn internal(reason: impl ToString) -> Self {
        Self::new(StatusCode::INTERNAL_SERVER_ERROR, reason)
    }
}

impl From<CommandError> for ApiError {
    fn from(error: CommandError) -> Self {
        match error {
            CommandError::NotFound(reason) => Self::not_found(reason),
            CommandError::Conflict(reason) => Self::conflict(reason),
            CommandError::Invalid(reason) => Self::invalid(reason),
        }
    }
}

impl From<StoreError> for ApiError {
    fn from(error: StoreError) -> Self {
        let status = match error {
            StoreError::Refused(Refusal::NotFound(_)) => StatusCode::NOT_FOUND,
            StoreError::Refused(Refusal::BadInvitation) => StatusCode::FORBIDDEN,
            StoreError::Refused(_) => StatusCode::CONFLICT,
            _ => StatusCode::SERVICE_UNAVAILABLE,
        };
        Self::new(status, error)
    }
}

impl From<LobbyError> for ApiError {
    fn from(error: LobbyError) -> Self {
        match error {
            LobbyError::NotLeader => Self::forbidden(error),
            LobbyError::NotFound(_) => Self::not_found(error),
            LobbyError::Conflict(_)
            | LobbyError::PartyFull
            | LobbyError::Unplayable(_)
            | LobbyError::HeldBack(_) => Self::conflict(error),
        }
    }
}

impl IntoResponse for ApiError {
    fn into_response(self) -> Response {
        let advice = (self.status == StatusCode::UNAUTHORIZED)
            .then_some([(header::WWW_AUTHENTICATE, "Bearer")]);
        (self.status, advice, Json(json!({ "error": self.reason }))).into_response()
    }
}

/// Refuses in JSON what no route takes, and bodies that are too large.
pub fn with_refusals<S: Clone + Send + Sync + 'static>(routes: Router<S>) -> Router<S> {
    routes
        .fallback(async || ApiError::not_found("there is no such route"))
        .method_not_allowed_fallback(async || {
            ApiError::new(StatusCode::METHOD_NOT_ALLOWED, "this route does not take that method")
        })
        .layer(DefaultBodyLimit::max(MAX_BODY_BYTES))
}
