#![no_main]

use furyd::harness::fuzz::{CaptureJob, captures};

libfuzzer_sys::fuzz_target!(|input: &[u8]| drop(captures(input, CaptureJob::for_input(input))));
