#![no_main]

furyd_fuzz::session_target!(furyd::harness::fuzz::Scripts);
