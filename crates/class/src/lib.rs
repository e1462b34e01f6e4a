//! What a class has handed in: folders, zips, class lists, links and sources. The command line and the playground each
//! lend their files as [`Entry`]s; a [`Collector`] finds a [`Submission`] for each student; and each judged one becomes a
//! [`Row`] of the table.

mod documents;
mod entry;
mod links;
mod list;
mod submissions;
mod table;
mod zip;

pub use documents::{exercise_in, has_link, is_source};
pub use entry::{Entry, Text};
pub use submissions::{Collector, Submission};
pub use table::{Outcome, Row, csv, inert};
