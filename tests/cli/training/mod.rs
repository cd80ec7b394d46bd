//! The tests that train models. They take minutes, so `cargo test-quick` leaves them out.

mod domains;
mod lab;
mod labeller;
mod methods;
mod recipes;
mod reproduce;
mod rereading;
mod runs;
mod tutorial;
