//! The page's files. They hold no data, so they need no token.

use axum::Router;
use axum::http::{HeaderMap, StatusCode, header};
use axum::response::IntoResponse;
use axum::routing::get;

const SCRIPT: &str = "text/javascript; charset=utf-8";
const STYLE: &str = "text/css; charset=utf-8";

const FILES: [(&str, &str, &str); 26] = [
    ("/", "text/html; charset=utf-8", include_str!("page/index.html")),
    ("/icon.svg", "image/svg+xml", include_str!("page/icon.svg")),
    ("/fight.css", STYLE, include_str!("page/fight.css")),
    ("/inspector.css", STYLE, include_str!("page/inspector.css")),
    ("/page.css", STYLE, include_str!("page/page.css")),
    ("/play.css", STYLE, include_str!("page/play.css")),
    ("/plot.css", STYLE, include_str!("page/plot.css")),
    ("/api.js", SCRIPT, include_str!("page/api.js")),
    ("/call.js", SCRIPT, include_str!("page/call.js")),
    ("/controls.js", SCRIPT, include_str!("page/controls.js")),
    ("/dom.js", SCRIPT, include_str!("page/dom.js")),
    ("/effects.js", SCRIPT, include_str!("page/effects.js")),
    ("/fighters.js", SCRIPT, include_str!("page/fighters.js")),
    ("/hotbar.js", SCRIPT, include_str!("page/hotbar.js")),
    ("/inspector.js", SCRIPT, include_str!("page/inspector.js")),
    ("/main.js", SCRIPT, include_str!("page/main.js")),
    ("/matches.js", SCRIPT, include_str!("page/matches.js")),
    ("/panels.js", SCRIPT, include_str!("page/panels.js")),
    ("/pawn.js", SCRIPT, include_str!("page/pawn.js")),
    ("/play.js", SCRIPT, include_str!("page/play.js")),
    ("/plot.js", SCRIPT, include_str!("page/plot.js")),
    ("/reload.js", SCRIPT, include_str!("page/reload.js")),
    ("/reserve.js", SCRIPT, include_str!("page/reserve.js")),
    ("/score.js", SCRIPT, include_str!("page/score.js")),
    ("/values.js", SCRIPT, include_str!("page/values.js")),
    ("/watch.js", SCRIPT, include_str!("page/watch.js")),
];

pub fn router<S: Clone + Send + Sync + 'static>() -> Router<S> {
    FILES.into_iter().fold(Router::new(), |router, (path, kind, text)| {
        let tag = format!("\"{:08x}\"", crc32fast::hash(text.as_bytes()));
        // The page's own address may hold the token, which must not end up in a cache.
        let caching = if path == "/" { "no-store" } else { "no-cache" };
        let send = move |asked: HeaderMap| async move {
            let headers = [(header::ETAG, tag.as_str()), (header::CACHE_CONTROL, caching)];
            if asked.get(header::IF_NONE_MATCH).is_some_and(|known| *known == tag) {
                (StatusCode::NOT_MODIFIED, headers).into_response()
            } else {
                (headers, [(header::CONTENT_TYPE, kind)], text).into_response()
            }
        };
        router.route(path, get(send))
    })
}
