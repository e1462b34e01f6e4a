//! What every engine shares. Nothing here knows a language, a file system or a clock.

mod budget;
mod diagnostic;
mod edit;
mod order;
mod source;
mod workers;

pub use budget::{Budget, Stop};
pub use diagnostic::{Diagnostic, nearest_name};
pub use edit::{Edit, apply_edits};
pub use order::order_by;
pub use source::{FileId, Position, Source, Sources, Span};
pub use workers::{OneWorker, Workers, in_parallel};

/// How an engine reaches a file by its path: `None` if there is no such file, and the cause if it cannot be read.
pub type Files<'a> = &'a dyn Fn(&str) -> Option<Result<String, String>>;

/// The longest source text that any reader accepts.
pub const MAX_SOURCE_BYTES: usize = 16 << 20;

/// The deepest nesting that any reader accepts. A long flat list is not nesting.
pub const MAX_NESTING: usize = 500;

/// The stack that a thread needs to run an engine on input nested [`MAX_NESTING`] deep.
pub const STACK_BYTES: usize = 64 << 20;

/// Declares a `u32` index into one kind of vector.
#[macro_export]
macro_rules! id_type {
    ($(#[$attribute:meta])* $visibility:vis $name:ident) => {
        $(#[$attribute])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        $visibility struct $name(u32);

        impl $name {
            pub const fn from_index(index: usize) -> Self {
                Self(index as u32)
            }

            pub const fn index(self) -> usize {
                self.0 as usize
            }
        }
    };
}
