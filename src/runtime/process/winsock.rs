//! `WSARecvMsg`, which tells at which of this machine's addresses a datagram has arrived.

use std::io;
use std::net::UdpSocket;
use std::os::windows::io::AsRawSocket;
use std::ptr::{from_mut, from_ref, null_mut};

use socket2::SockAddr;
use windows_sys::Win32::Networking::WinSock::{
    LPFN_WSARECVMSG, SIO_GET_EXTENSION_FUNCTION_POINTER, SOCKET, WSABUF, WSAID_WSARECVMSG,
    WSAIoctl, WSAMSG, setsockopt,
};

pub struct Received {
    pub bytes: usize,
    pub control_bytes: usize,
    pub peer: SockAddr,
}

/// Windows hands the function out at run time.
#[derive(Debug)]
pub struct ReceiveMessage(LPFN_WSARECVMSG);

impl ReceiveMessage {
    pub fn of(socket: &UdpSocket) -> io::Result<Self> {
        let id = WSAID_WSARECVMSG;
        let mut function: LPFN_WSARECVMSG = None;
        // SAFETY: the call is told the sizes of `id`, which it reads, and of `function`, which it fills.
        check(unsafe {
            WSAIoctl(
                socket.as_raw_socket() as SOCKET,
                SIO_GET_EXTENSION_FUNCTION_POINTER,
                from_ref(&id).cast(),
                size_of_val(&id) as u32,
                from_mut(&mut function).cast(),
                size_of_val(&function) as u32,
                &mut 0,
                null_mut(),
                None,
            )
        })?;
        Ok(Self(function))
    }

    pub fn call(
        &self,
        socket: &UdpSocket,
        datagram: &mut [u8],
        control: &mut [u8],
    ) -> io::Result<Received> {
        let function = self.0.ok_or(io::ErrorKind::Unsupported)?;
        let lend = |bytes: &mut [u8]| WSABUF { len: bytes.len() as u32, buf: bytes.as_mut_ptr() };
        let mut buffer = lend(datagram);
        let mut message = WSAMSG {
            lpBuffers: &mut buffer,
            dwBufferCount: 1,
            Control: lend(control),
            ..WSAMSG::default()
        };
        let mut bytes = 0;
        // SAFETY: `message` has the size of each buffer that it points to, and all of them outlive
        // the call, which is not overlapped. On success it has filled in the address and its size.
        let ((), peer) = unsafe {
            SockAddr::try_init(|address, size| {
                message.name = address.cast();
                message.namelen = *size;
                let socket = socket.as_raw_socket() as SOCKET;
                check(function(socket, &mut message, &mut bytes, null_mut(), None))?;
                *size = message.namelen;
                Ok(())
            })?
        };
        Ok(Received { bytes: bytes as usize, control_bytes: message.Control.len as usize, peer })
    }
}

pub fn switch_on(socket: &UdpSocket, level: i32, option: i32) -> io::Result<()> {
    let on = 1_u32.to_ne_bytes();
    let socket = socket.as_raw_socket() as SOCKET;
    // SAFETY: the call reads no more bytes than it is told that there are.
    check(unsafe { setsockopt(socket, level, option, on.as_ptr(), on.len() as i32) })
}

fn check(status: i32) -> io::Result<()> {
    if status == 0 { Ok(()) } else { Err(io::Error::last_os_error()) }
}
