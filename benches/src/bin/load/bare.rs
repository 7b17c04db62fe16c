//! The floor: a loop that only receives and sends. It lets datagrams gather for 2 ms as furyd
//! does, and both receives and sends 64 for one system call.

use std::cell::Cell;
use std::collections::HashSet;
use std::io::{IoSlice, IoSliceMut};
use std::net::{SocketAddr, UdpSocket};
use std::os::fd::AsRawFd;
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use furyd::harness::socket;
use furyd_benches::{Process, TICK};
use nix::sys::socket::{MsgFlags, MultiHeaders, SockaddrStorage, recvmmsg, sendmmsg};

pub const SPAN: Duration = Duration::from_secs(8);
const BATCHING_DELAY: Duration = Duration::from_millis(2);
const BATCH: usize = 64;
const SHIFTS: usize = 8;

/// One direction of what furyd was measured under.
#[derive(Clone, Copy)]
pub struct Flow {
    pub mean_bytes: usize,
    pub datagrams_a_second: f64,
}

/// Its share of a core under the same traffic.
pub fn measure(count: usize, [inward, outward]: [Flow; 2]) -> Result<f64> {
    let mut command = Command::new(std::env::current_exe().expect("its own path"));
    command.args(["--bare", &outward.mean_bytes.to_string()]);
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
    let period = Duration::from_secs_f64(count as f64 / inward.datagrams_a_second);
    let (mut next, mut buffer, replies) = (Instant::now(), [0; 512], Cell::new(0));
    let mut frame = || {
        for shift in 0..SHIFTS {
            next += period / SHIFTS as u32;
            std::thread::sleep(next.saturating_duration_since(Instant::now()));
            for socket in sockets.iter().skip(shift).step_by(SHIFTS) {
                let received = std::iter::from_fn(|| socket.recv(&mut buffer).ok()).count();
                replies.set(replies.get() + received);
                socket.send(&buffer[..inward.mean_bytes]).expect("loopback");
            }
        }
    };
    (0..90).for_each(|_| frame());
    let (before, began) = (replies.get(), Instant::now());
    let share = server.cpu_share(SPAN, frame);
    let rate = (replies.get() - before) as f64 / began.elapsed().as_secs_f64();
    let is_same = (rate / outward.datagrams_a_second - 1.0).abs() < 0.03;
    ensure!(is_same, "the bare loop sent {rate:.0} datagrams a second, unlike furyd");
    Ok(share)
}

/// Learns its peers in its first second, and from then on only receives and sends.
pub fn serve(size: usize) {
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
