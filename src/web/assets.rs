//! Serves a page's files. They hold no data, so they need no token.

use axum::Router;
use axum::http::{HeaderMap, StatusCode, header};
use axum::response::IntoResponse;
use axum::routing::get;

/// The name and the text of each of these files, in the folder `page` beside the caller.
macro_rules! page_files {
    ($($name:literal),* $(,)?) => { &[$(($name, include_str!(concat!("page/", $name)))),*] };
}
pub(super) use page_files;

pub type Files = &'static [(&'static str, &'static str)];

/// Each page has an `api.js` of its own, which these import.
const SHARED: Files = page_files![
    "abilities.js",
    "controls.js",
    "dom.js",
    "effects.js",
    "elements.js",
    "fight.css",
    "fighters.js",
    "hotbar.js",
    "icon.svg",
    "input-queue.js",
    "objectives.js",
    "page.css",
    "pawn.js",
    "play.css",
    "player.js",
    "plot.css",
    "plot.js",
    "score.js"
];

pub fn router<S: Clone + Send + Sync + 'static>(own: Files) -> Router<S> {
    own.iter().chain(SHARED).fold(Router::new(), |router, &(name, text)| {
        let tag = format!("\"{:08x}\"", crc32fast::hash(text.as_bytes()));
        let kind = match name.rsplit('.').next() {
            Some("html") => "text/html; charset=utf-8",
            Some("css") => "text/css; charset=utf-8",
            Some("svg") => "image/svg+xml",
            _ => "text/javascript; charset=utf-8",
        };
        // The page's own address may hold the token, which must not end up in a cache.
        let (path, caching) =
            if name == "index.html" { ("", "no-store") } else { (name, "no-cache") };
        let send = move |asked: HeaderMap| async move {
            let headers = [(header::ETAG, tag.as_str()), (header::CACHE_CONTROL, caching)];
            if asked.get(header::IF_NONE_MATCH).is_some_and(|known| *known == tag) {
                (StatusCode::NOT_MODIFIED, headers).into_response()
            } else {
                (headers, [(header::CONTENT_TYPE, kind)], text).into_response()
            }
        };
        router.route(&format!("/{path}"), get(send))
    })
}
