//! Feeds libFuzzer's inputs to one session after another.
//!
//! libFuzzer keeps only the last input of a crash. So a panic also prints all of its session's,
//! one a line in hex, for a test to feed to a new session.

use std::sync::{Mutex, Once};

use furyd::harness::fuzz::Session;

static INPUTS: Mutex<Vec<Vec<u8>>> = Mutex::new(Vec::new());

#[macro_export]
macro_rules! session_target {
    ($session:ty) => {
        thread_local!(static SESSION: std::cell::RefCell<Option<$session>> = Default::default());

        libfuzzer_sys::fuzz_target!(|input: &[u8]| {
            SESSION.with_borrow_mut(|session| $crate::feed(session, input))
        });
    };
}

pub fn feed<S: Session>(session: &mut Option<S>, input: &[u8]) {
    static HOOK: Once = Once::new();
    HOOK.call_once(print_inputs_at_panic);
    let mut inputs = INPUTS.lock().expect("a panic ends the process");
    if inputs.len() == S::INPUTS {
        (*session, *inputs) = (None, Vec::new());
    }
    inputs.push(input.into());
    drop(inputs);
    session.get_or_insert_with(S::start).feed(input);
}

fn print_inputs_at_panic() {
    let abort = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |info| {
        eprintln!("The session's inputs:");
        let inputs = INPUTS.lock().map(|it| it.clone()).unwrap_or_default();
        inputs.iter().for_each(|input| eprintln!("{}", hex::encode(input)));
        abort(info);
    }));
}
