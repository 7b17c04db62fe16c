//! What someone without the admin token can ask, and can use up.

use std::io::{Read, Write};
use std::net::TcpStream;
use std::time::Duration;

use crate::server::TestServer;

fn connect(server: &TestServer, first_bytes: &str) -> TcpStream {
    let mut stream = TcpStream::connect(&server.admin).unwrap();
    stream.set_read_timeout(Some(Duration::from_secs(30))).unwrap();
    // The server may have closed it already.
    let _ = stream.write_all(first_bytes.as_bytes());
    stream
}

/// All that comes until the server closes the connection, which it must.
fn until_closed(mut stream: TcpStream) -> String {
    let mut bytes = Vec::new();
    let outcome = stream.read_to_end(&mut bytes).map_err(|it| it.kind());
    assert!(matches!(outcome, Ok(_) | Err(std::io::ErrorKind::ConnectionReset)), "{outcome:?}");
    String::from_utf8_lossy(&bytes).into()
}

#[cfg(unix)]
#[test]
fn idle_connections_neither_use_the_descriptors_up_nor_shut_the_host_out() {
    let home = crate::support::Home::new();
    let args = ["serve", "--bind", "127.0.0.1:0", "--admin", "127.0.0.1:0"];
    let process = home.start(home.command_after("ulimit -n 200", &args), "server.log");
    let game = process.game_address();
    let server = TestServer::of(home, process, game);
    let request =
        format!("GET /api/events?token={} HTTP/1.1\r\nHost: localhost\r\n\r\n", server.token);
    let mut events = connect(&server, &request);
    events.read_exact(&mut [0; 12]).unwrap();
    let idle: Vec<_> = (0..400).map(|_| connect(&server, "GET / HTTP/1.1\r\nX: ")).collect();
    server.post("/api/bans", serde_json::json!({ "address": "192.0.2.1" })).expect(204);
    drop(idle);
    let _client = server.walker(&["--say", "hello"]);
    let mut seen = String::new();
    while !seen.contains("event: call") {
        let mut buffer = [0; 4096];
        let length = events.read(&mut buffer).unwrap();
        assert!(length > 0, "the stream of events was closed");
        seen += &String::from_utf8_lossy(&buffer[..length]);
    }
}

#[test]
fn slow_and_large_requests_are_ended() {
    let server = TestServer::start(&[]);
    let post = format!("POST /api/bans?token={} HTTP/1.1\r\nHost: localhost\r\n", server.token);
    let [silent, unfinished, slow_body, large] = [
        String::new(),
        "GET / HTTP/1.1\r\nHost: loc".into(),
        format!("{post}Content-Length: 99\r\n\r\n{{"),
        format!("{post}X: {}\r\n\r\n", "x".repeat(20_000)),
    ]
    .map(|it| connect(&server, &it));
    assert!(!until_closed(large).contains(" 400 "));
    assert_eq!([silent, unfinished].map(until_closed), [""; 2]);
    assert!(until_closed(slow_body).contains("408"));
}

#[test]
fn health_needs_no_token_and_the_metrics_token_opens_only_metrics() {
    let server = TestServer::start(&[]);
    let health = server.raw("GET", "/health", &[("Host", "monitor.example")], "");
    assert_eq!(health.expect(200), serde_json::json!({ "status": "ok" }));
    let token = format!("Bearer {}", server.home.read("state/metrics-token"));
    let ask = |method, path| server.raw(method, path, &[("Authorization", &token)], "");
    assert!(ask("GET", "/metrics").text().contains("furyd_faults 0"));
    ask("GET", "/api/status").refused(403, "only /metrics");
    ask("POST", "/api/drain").refused(403, "only /metrics");
}
