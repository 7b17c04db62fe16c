//! The ways to ask a server to stop. Each gives its reason, for the log.

use std::io;

use tokio::runtime::Builder;
use tokio::sync::oneshot;

pub enum Stop {
    /// Ctrl-C, SIGTERM, or the terminal closing.
    OnSignal,
    When(oneshot::Receiver<()>),
    OnSignalOrWhen(oneshot::Receiver<()>),
}

impl Stop {
    /// Waits on a thread of its own. A signal is caught from the moment that this returns.
    pub(super) fn watch(self) -> io::Result<oneshot::Receiver<&'static str>> {
        let runtime = Builder::new_current_thread().enable_all().build()?;
        let signal = {
            let _context = runtime.enter();
            (!matches!(self, Self::When(_))).then(listen).transpose()?
        };
        let told = match self {
            Self::OnSignal => None,
            Self::When(told) | Self::OnSignalOrWhen(told) => Some(told),
        };
        let (mut sender, receiver) = oneshot::channel();
        let wait = async move {
            let reason = tokio::select! {
                Some(reason) = async { Some(signal?.await) } => reason,
                Some(_) = async { Some(told?.await) } => "it is no longer needed",
                () = sender.closed() => return,
            };
            let _ = sender.send(reason);
        };
        std::thread::Builder::new().name("signals".into()).spawn(move || runtime.block_on(wait))?;
        Ok(receiver)
    }
}

#[cfg(unix)]
fn listen() -> io::Result<impl Future<Output = &'static str>> {
    use tokio::signal::unix::{SignalKind, signal};
    let (mut interrupt, mut terminate) =
        (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
    let mut hangup =
        (!super::process::ignores_hangup()).then(|| signal(SignalKind::hangup())).transpose()?;
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => "Ctrl-C (SIGINT)",
            _ = terminate.recv() => "it was told to stop (SIGTERM)",
            Some(()) = async { hangup.as_mut()?.recv().await } => "its terminal has closed (SIGHUP)",
        }
    })
}

#[cfg(windows)]
fn listen() -> io::Result<impl Future<Output = &'static str>> {
    use tokio::signal::windows::{ctrl_break, ctrl_c, ctrl_close, ctrl_shutdown};
    let (mut interrupt, mut pause) = (ctrl_c()?, ctrl_break()?);
    let (mut close, mut shutdown) = (ctrl_close()?, ctrl_shutdown()?);
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => "Ctrl-C",
            _ = pause.recv() => "Ctrl-Break",
            _ = close.recv() => "its window has closed",
            _ = shutdown.recv() => "Windows is shutting down",
        }
    })
}
