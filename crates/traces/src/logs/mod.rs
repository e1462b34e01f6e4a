//! Logs as programs write them. Nothing here knows a model.
//!
//! `records` cuts a file into rows with fields, by way of `table`, `json` or `spans`. The `mapper` makes an event of each
//! row, as a `mapping` says. The `journal` holds the events of all files.

mod format;
mod journal;
mod json;
mod mapper;
mod mapping;
mod records;
mod spans;
mod table;
mod time;

pub use format::LogFormat;
pub(crate) use journal::{Entry, Journal, Kind};
pub(crate) use mapper::{Mapped, Mapper, Output, direction_of};
pub(crate) use mapping::{Deadline, Written};
pub use mapping::{Mapping, read_mapping};
pub(crate) use records::{Row, read_rows};
pub(crate) use time::show_duration;
