//! Extractors that refuse in JSON, where axum's own refuse in plain text.

use std::time::Duration;

use axum::body::Bytes;
use axum::extract::{FromRequest, FromRequestParts, Path, Query, Request};
use axum::http::StatusCode;
use axum::http::request::Parts;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::error::{ApiError, ApiResult, MAX_BODY_BYTES};
use super::json;

const BODY_TIMEOUT: Duration = Duration::from_secs(10);

/// The variable parts of the path.
pub struct PathParams<T>(pub T);

impl<T: DeserializeOwned + Send, S: Sync + Send> FromRequestParts<S> for PathParams<T> {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> ApiResult<Self> {
        let path = Path::from_request_parts(parts, state).await;
        path.map(|Path(names)| Self(names)).map_err(|error| ApiError::invalid(error.body_text()))
    }
}

/// What follows the `?`.
pub struct QueryParams<T>(pub T);

impl<T: DeserializeOwned, S: Sync> FromRequestParts<S> for QueryParams<T> {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> ApiResult<Self> {
        let query = Query::try_from_uri(&parts.uri);
        query
            .map(|Query(options)| Self(options))
            .map_err(|error| ApiError::invalid(error.body_text()))
    }
}

/// A JSON object, whatever the content type says, so that `curl -d` works. No body means `{}`.
pub struct JsonBody<T>(pub T);

impl<T: DeserializeOwned, S: Sync + Send> FromRequest<S> for JsonBody<T> {
    type Rejection = ApiError;

    async fn from_request(request: Request, state: &S) -> ApiResult<Self> {
        let body = tokio::time::timeout(BODY_TIMEOUT, Bytes::from_request(request, state)).await;
        let bytes = body.map_err(|_| ApiError::too_slow())?.map_err(|error| {
            let reason = match error.status() {
                StatusCode::PAYLOAD_TOO_LARGE => format!("a body may have {MAX_BODY_BYTES} bytes"),
                _ => error.body_text(),
            };
            ApiError::new(error.status(), reason)
        })?;
        let text = match bytes.trim_ascii() {
            [] => b"{}",
            text @ [b'{', ..] => text,
            // Serde would fill a struct from an array, by position.
            _ => return Err(ApiError::invalid("the body must be a JSON object")),
        };
        json::from_bytes(text).map(Self)
    }
}

/// The body of a route that takes no keys.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct EmptyBody {}

/// A person's own words, such as a label or a reason. `None` if nothing is left of them.
pub fn short_text(key: &str, text: Option<String>, most: usize) -> ApiResult<Option<String>> {
    match text.as_deref().map(str::trim) {
        Some(text) if text.chars().count() > most => {
            Err(ApiError::invalid(format!("`{key}` may have {most} letters")))
        }
        text => Ok(text.filter(|text| !text.is_empty()).map(String::from)),
    }
}

/// The body of a route that takes a name and nothing else.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct NameBody {
    pub name: String,
}
