//! Feeds libFuzzer's inputs to one session after another.
//!
//! libFuzzer keeps only the last input of a failure. So all of the current session's are kept in a
//! file, one a line in hex, for a test to feed to a new session.

use std::fs::File;
use std::io::Write;
use std::path::PathBuf;
use std::sync::LazyLock;

use furyd::harness::fuzz::Session;

static LOG: LazyLock<PathBuf> = LazyLock::new(|| {
    let path = std::env::temp_dir().join(format!("furyd-fuzz-{}.hex", std::process::id()));
    eprintln!("The current session's inputs are in {}", path.display());
    path
});

#[macro_export]
macro_rules! session_target {
    ($session:ty) => {
        thread_local!(static RUN: std::cell::RefCell<Option<$crate::Run<$session>>> = Default::default());

        libfuzzer_sys::fuzz_target!(|input: &[u8]| {
            RUN.with_borrow_mut(|run| $crate::feed(run, input))
        });
    };
}

pub struct Run<S> {
    session: S,
    inputs: usize,
    log: File,
}

pub fn feed<S: Session>(run: &mut Option<Run<S>>, input: &[u8]) {
    run.take_if(|it| it.inputs == S::INPUTS || it.session.is_spent());
    let Run { session, inputs, log } = run.get_or_insert_with(|| Run {
        session: S::start(),
        inputs: 0,
        log: File::create(&*LOG).expect("a scratch file"),
    });
    *inputs += 1;
    log.write_all((hex::encode(input) + "\n").as_bytes()).expect("room on the disk");
    session.feed(input);
}
