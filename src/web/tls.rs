//! What a port that speaks TLS says to a client that does not.

use axum::Router;
use axum::http::{HeaderMap, Uri};
use axum::response::{IntoResponse, Redirect};
use tokio::net::TcpStream;

use super::error::{ApiError, ApiResult};
use super::headers;
use crate::settings::config::SiteUrl;

/// The first byte of a TLS handshake, which no HTTP request begins with.
const HANDSHAKE_RECORD: u8 = 0x16;

pub async fn begins_handshake(stream: &TcpStream) -> std::io::Result<bool> {
    let mut first = [0];
    stream.peek(&mut first).await?;
    Ok(first == [HANDSHAKE_RECORD])
}

/// Sends a browser on to HTTPS. A program is refused, so that it stops sending its secret openly.
pub fn plain_http_router() -> Router {
    Router::new().fallback(async |uri: Uri, given: HeaderMap| -> ApiResult {
        let site = SiteUrl::try_from(format!("http://{}", headers::host(&given)));
        match site {
            Ok(site) if !uri.path().starts_with("/api/") => {
                Ok(Redirect::temporary(site.secured().text()).into_response())
            }
            _ => Err(ApiError::forbidden(
                "this lobby speaks only HTTPS; open it with https://, and get a new link there",
            )),
        }
    })
}
