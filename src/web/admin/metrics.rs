//! `/metrics`. No label names a connection or a match, so the number of series stays small.

use std::sync::atomic::Ordering;

use axum::extract::State;
use axum::http::header;
use axum::response::IntoResponse;
use prometheus_client::encoding::text::encode;
use prometheus_client::metrics::counter::{ConstCounter, Counter};
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::{ConstGauge, Gauge};
use prometheus_client::registry::Registry;

use super::game_handle::Shared;
use crate::connection::Counters;
use crate::server::Status;
use crate::web::error::{ApiError, ApiResult};

const CONTENT_TYPE: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";

pub async fn scrape(State(game): Shared) -> ApiResult {
    let status = game.status().await?;
    let mut registry = Registry::with_prefix("furyd");
    add_gauges(&mut registry, &status, game.faults().len());
    add_counters(&mut registry, &status.counters, game.admin.late_ticks.load(Ordering::Relaxed));
    let mut text = String::new();
    encode(&mut text, &registry).map_err(ApiError::internal)?;
    Ok(([(header::CONTENT_TYPE, CONTENT_TYPE)], text).into_response())
}

fn add_gauges(registry: &mut Registry, status: &Status, faults: usize) {
    let phases = status.matches.iter().map(|game| &*game.phase);
    let family = tally("phase", &["waiting", "countdown", "live", "over"], phases);
    registry.register("matches", "Open matches", family);

    let controls = status.matches.iter().flat_map(|game| &game.seats).map(|seat| &*seat.control);
    let family = tally("control", &["placeholder", "arriving", "player", "bot"], controls);
    registry.register("seats", "Seats that are taken", family);

    let stages = status.connections.iter().map(|connection| connection.stage.name());
    let family = tally("stage", &["hello", "loading", "joined", "possessed", "walking"], stages);
    registry.register("connections", "Connections that the status lists", family);

    let stalled = status.connections.iter().filter(|it| it.diagnosis.is_some()).count();
    for (name, help, value) in [
        ("stalled_connections", "Connections that seem stuck", stalled as i64),
        ("handshakes", "Connections that are not admitted yet", status.handshakes as i64),
        ("bans", "Banned addresses", status.bans.addresses().len() as i64),
        ("faults", "Kinds of file that cannot be written", faults as i64),
        ("uptime_seconds", "Time since the start", status.uptime_seconds as i64),
    ] {
        registry.register(name, help, ConstGauge::new(value));
    }
}

/// The `known` values are there even at zero, so that their series have no gaps.
fn tally<'a>(
    label: &'static str,
    known: &[&'static str],
    values: impl Iterator<Item = &'a str>,
) -> Family<[(&'static str, String); 1], Gauge> {
    let family = Family::<_, Gauge>::default();
    for &value in known {
        family.get_or_create(&[(label, value.into())]).set(0);
    }
    for value in values {
        family.get_or_create(&[(label, value.into())]).inc();
    }
    family
}

fn add_counters(registry: &mut Registry, counters: &Counters, late_ticks: u64) {
    for (name, help, value) in [
        ("ticks", "Ticks run", counters.ticks),
        ("late_ticks", "Ticks that began more than half a period late", late_ticks),
        ("datagrams_in", "Datagrams received", counters.datagrams_in),
        ("datagrams_out", "Datagrams sent", counters.datagrams_out),
        ("bytes_in", "UDP payload received", counters.bytes_in),
        ("bytes_out", "UDP payload sent", counters.bytes_out),
        ("datagrams_dropped", "Datagrams that were not acted on", counters.datagrams_dropped),
        ("payloads_unreadable", "Bunches that did not decode", counters.payloads_unreadable),
        ("payloads_refused", "Bunches that tried what no client may", counters.payloads_refused),
        ("lines_out_of_turn", "Control lines at the wrong time", counters.lines_out_of_turn),
        ("moves", "Moves received", counters.moves),
        ("moves_against_map", "Moves that the map did not allow", counters.moves_against_map),
        ("joins", "Clients that joined", counters.joins),
        ("refusals", "Clients that were refused", counters.refusals),
    ] {
        registry.register(name, help, ConstCounter::new(value));
    }
    let unhandled = Family::<[(&str, String); 1], Counter>::default();
    for (function, &count) in &counters.calls_unhandled {
        unhandled.get_or_create(&[("function", function.clone())]).inc_by(count);
    }
    registry.register("calls_unhandled", "Calls that were decoded and skipped", unhandled);
}
