//! Everything that reaches the screen. Text from a user's file gets there only through [`text`].

mod console;
pub mod diagnostic;
mod json;
mod progress;
pub mod style;
pub mod text;
pub mod transcript;

pub use console::{Console, Output};
pub use json::json_line;
pub use progress::Activity;
pub use transcript::Record;
