//! The whole process over loopback, in duels, beside a bare UDP loop with the same datagrams.
//!
//! `load [PLAYERS…]`. The bare loop lets datagrams gather for 2 ms as furyd does, and both receives
//! and sends 64 for one system call.

use std::collections::HashSet;
use std::io::{IoSlice, IoSliceMut};
use std::net::{SocketAddr, UdpSocket};
use std::os::fd::AsRawFd;
use std::process::Command;
use std::time::{Duration, Instant};

use furyd::harness::socket;
use furyd_benches::{Players, Process, furyd};
use nix::sys::socket::{MsgFlags, MultiHeaders, SockaddrStorage, recvmmsg, sendmmsg};

const SPAN: Duration = Duration::from_secs(8);
const TICK: Duration = Duration::from_micros(33_333);
const BATCHING_DELAY: Duration = Duration::from_millis(2);
const BATCH: usize = 64;
const SHIFTS: usize = 8;

fn main() {
    let args: Vec<String> = std::env::args().skip(1).collect();
    if let [flag, size] = &args[..]
        && flag == "--bare"
    {
        return bare_loop(size.parse().expect("a size"));
    }
    let counts: Vec<usize> =
        args.iter().map(|arg| arg.parse().expect("a number of players")).collect();
    for players in if counts.is_empty() { vec![100, 1000] } else { counts } {
        let (own, sizes) = measure_furyd(players);
        let floor = measure_bare(players, sizes);
        println!(
            "    bare loop: {:.1}% of a core; furyd takes {:.2} times that",
            floor * 100.0,
            own / floor
        );
    }
}

/// The share of a core that `process` uses while `frame` is called over and over.
fn cpu_share(process: &Process, mut frame: impl FnMut()) -> f64 {
    let (began, before) = (Instant::now(), process.cpu());
    while began.elapsed() < SPAN {
        frame();
    }
    (process.cpu() - before).as_secs_f64() / began.elapsed().as_secs_f64()
}

/// Returns its share of a core, and the mean size of a datagram in and out.
fn measure_furyd(count: usize) -> (f64, [usize; 2]) {
    let server = Process::serve(Command::new(furyd()), &[]);
    let sample = || METRICS.map(|name| server.metric(name));
    let (_, empty_kib) = (sample(), server.peak_kib());
    let mut players = Players::join(server.address, count);
    let (began, before) = (Instant::now(), sample());
    let share = cpu_share(&server, || players.frame());
    let (after, seconds) = (sample(), began.elapsed().as_secs_f64());
    let [ticks, late, received, sent, bytes_in, bytes_out] =
        std::array::from_fn(|n| after[n] - before[n]);
    assert_eq!(players.corrections(), 0);
    println!(
        "{count} players: {:.0} datagrams a second in, {:.0} out",
        received / seconds,
        sent / seconds
    );
    println!(
        "    furyd: {:.1}% of a core, {:.0} µs a second and {:.1} KiB a player; {:.2}% of ticks on time; {:.2}% of moves acked within two ticks",
        share * 100.0,
        share * 1e6 / count as f64,
        (server.peak_kib() - empty_kib) as f64 / count as f64,
        100.0 * (1.0 - late / ticks),
        players.acked_in_time(),
    );
    (share, [(bytes_in / received) as usize, (bytes_out / sent) as usize])
}

const METRICS: [&str; 6] = [
    "furyd_ticks_total",
    "furyd_late_ticks_total",
    "furyd_datagrams_in_total",
    "furyd_datagrams_out_total",
    "furyd_bytes_in_total",
    "furyd_bytes_out_total",
];

fn measure_bare(count: usize, [size_in, size_out]: [usize; 2]) -> f64 {
    let mut command = Command::new(std::env::current_exe().expect("its own path"));
    command.args(["--bare", &size_out.to_string()]);
    let server = Process::start(command);
    let connect = |_| {
        let socket = UdpSocket::bind("127.0.0.1:0").expect("a socket");
        socket
            .connect(server.address)
            .and_then(|()| socket.set_nonblocking(true))
            .expect("loopback");
        socket
    };
    let sockets: Vec<_> = (0..count).map(connect).collect();
    let (mut next, mut buffer, mut replies) = (Instant::now(), [0; 512], 0);
    let mut frame = || {
        for shift in 0..SHIFTS {
            next += TICK / 2 / SHIFTS as u32;
            std::thread::sleep(next.saturating_duration_since(Instant::now()));
            for socket in sockets.iter().skip(shift).step_by(SHIFTS) {
                replies += std::iter::from_fn(|| socket.recv(&mut buffer).ok()).count();
                socket.send(&buffer[..size_in]).expect("loopback");
            }
        }
    };
    (0..90).for_each(|_| frame());
    let share = cpu_share(&server, frame);
    assert!(replies as f64 > count as f64 * 29.0 * SPAN.as_secs_f64(), "the bare loop fell behind");
    share
}

/// Learns its peers in its first second, and from then on only receives and sends.
fn bare_loop(size: usize) {
    let socket = socket::bind(SocketAddr::from(([127, 0, 0, 1], 0))).expect("loopback");
    println!("listening on UDP {}", socket.local_addr().expect("bound"));
    let (began, mut known, mut peers) = (Instant::now(), HashSet::new(), Vec::new());
    let (mut buffers, reply) = ([[0; 513]; BATCH], vec![0; size]);
    let [mut incoming, mut outgoing] =
        [(); 2].map(|()| MultiHeaders::<SockaddrStorage>::preallocate(BATCH, None));
    let (descriptor, flags, mut next_tick) = (socket.as_raw_fd(), MsgFlags::MSG_DONTWAIT, began);
    while began.elapsed() < SPAN * 4 {
        std::thread::sleep(BATCHING_DELAY.min(next_tick.saturating_duration_since(Instant::now())));
        if began.elapsed() < Duration::from_secs(1) {
            while let Ok((_, peer)) = socket.recv_from(&mut buffers[0]) {
                peers.extend(known.insert(peer).then(|| Some(SockaddrStorage::from(peer))));
            }
        } else {
            let mut receive = || {
                let mut slices = buffers.each_mut().map(|it| [IoSliceMut::new(it)]);
                recvmmsg(descriptor, &mut incoming, &mut slices, flags, None).is_ok()
            };
            while receive() {}
        }
        if Instant::now() >= next_tick {
            next_tick += TICK;
            for peers in peers.chunks(BATCH) {
                let slices = &[[IoSlice::new(&reply)]; BATCH][..peers.len()];
                sendmmsg(descriptor, &mut outgoing, slices, peers, [], flags).expect("loopback");
            }
        }
    }
}
