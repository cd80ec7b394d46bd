//! Every way of saving a table gives the same reviews or an error, and no damage makes a reader panic.

mod delimited;
mod formats;
mod layout;
#[path = "../mutation/mod.rs"]
mod mutation;
mod round_trip;
mod support;
mod workbooks;
mod writers;
