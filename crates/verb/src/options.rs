//! Options that describe themselves. Flags, shell lines and the manual's tables are made from the description.

use std::ops::RangeInclusive;

use serde::Serialize;
use serde_json::Value;

/// A type that an option can have. A struct gets this from `#[derive(Options)]`, and an enum from `#[derive(Choice)]`.
pub trait OptionValue {
    const SHAPE: Shape;
}

/// How a value is written on a command line. In a link it is written as serde writes it.
#[derive(Clone, Copy, Debug)]
pub enum Shape {
    /// The flag takes no value, and turns the default round: `--NAME`, or `--no-NAME` if the default is on.
    Switch,
    Number,
    Text,
    /// One of these names, each with its help.
    Choice(fn() -> Vec<(String, &'static str)>),
    /// A notation of the type's own.
    Custom {
        parse: fn(&str) -> Result<Value, String>,
        print: fn(&Value) -> String,
    },
    Optional(&'static Shape),
    /// Separated by commas, unless the field is [repeated](Field::repeated).
    List(&'static Shape),
    /// Its fields have flags of their own.
    Group(&'static [Field]),
    Opaque,
}

impl OptionValue for bool {
    const SHAPE: Shape = Shape::Switch;
}

impl OptionValue for u32 {
    const SHAPE: Shape = Shape::Number;
}

impl OptionValue for String {
    const SHAPE: Shape = Shape::Text;
}

impl<T: OptionValue> OptionValue for Option<T> {
    const SHAPE: Shape = Shape::Optional(&T::SHAPE);
}

impl<T: OptionValue> OptionValue for Vec<T> {
    const SHAPE: Shape = Shape::List(&T::SHAPE);
}

impl OptionValue for () {
    const SHAPE: Shape = Shape::Group(&[]);
}

/// The name that a variant has in JSON.
pub fn name_of(variant: &impl Serialize) -> String {
    let json = serde_json::to_string(variant).expect("a variant is plain data");
    json.trim_matches('"').to_owned()
}

/// Where a command line gets a field from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    Flag,
    /// From the words that are no flags.
    Operand,
    /// Nowhere: a job that sets it has no command line.
    LinkOnly,
    /// Each front end makes its own choice, which changes no verdict.
    Incidental,
}

/// What kind of path a field holds, if it holds any.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PathKind {
    File,
    Folder,
}

/// One option. Each method is a key of `#[option(...)]`, whose only other key is `default`.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Field {
    pub name: &'static str,
    /// Its doc comment.
    pub help: &'static str,
    pub shape: Shape,
    pub origin: Origin,
    pub long: Option<&'static str>,
    pub short: Option<char>,
    pub value_name: Option<&'static str>,
    pub range: (u32, u32),
    pub path: Option<PathKind>,
    pub is_required: bool,
    pub is_repeated: bool,
    pub bare: Option<&'static str>,
    pub opposite: Option<(&'static str, &'static str)>,
    pub requires: Option<&'static str>,
    pub conflicts: Option<&'static str>,
}

impl Field {
    pub const fn new(name: &'static str, help: &'static str, shape: Shape) -> Self {
        Self {
            name,
            help,
            shape,
            origin: Origin::Flag,
            long: None,
            short: None,
            value_name: None,
            range: (0, u32::MAX),
            path: None,
            is_required: false,
            is_repeated: false,
            bare: None,
            opposite: None,
            requires: None,
            conflicts: None,
        }
    }

    /// The flag's name, if it is not made from the field's.
    pub const fn long(self, name: &'static str) -> Self {
        Self { long: Some(name), ..self }
    }

    pub const fn short(self, letter: char) -> Self {
        Self { short: Some(letter), ..self }
    }

    /// What the help calls the value. By default that is `N` for a number, and else `NAME`.
    pub const fn value(self, name: &'static str) -> Self {
        Self { value_name: Some(name), ..self }
    }

    pub const fn range(self, range: RangeInclusive<u32>) -> Self {
        Self { range: (*range.start(), *range.end()), ..self }
    }

    pub const fn positive(self) -> Self {
        self.range(1..=u32::MAX)
    }

    /// Its texts name files that the job reads, so a link carries them.
    pub const fn file(self) -> Self {
        Self { path: Some(PathKind::File), ..self }
    }

    pub const fn folder(self) -> Self {
        Self { path: Some(PathKind::Folder), ..self }
    }

    pub const fn required(self) -> Self {
        Self { is_required: true, ..self }
    }

    /// The flag is given once for each item of the list, so that an item may have a comma.
    pub const fn repeated(self) -> Self {
        Self { is_repeated: true, ..self }
    }

    /// The value that the flag alone stands for. Any other then follows an `=`.
    pub const fn bare(self, value: &'static str) -> Self {
        Self { bare: Some(value), ..self }
    }

    /// The name and the help of the flag that turns an optional switch off.
    pub const fn opposite(self, flag: (&'static str, &'static str)) -> Self {
        Self { opposite: Some(flag), ..self }
    }

    /// A flag without which it means nothing.
    pub const fn requires(self, flag: &'static str) -> Self {
        Self { requires: Some(flag), ..self }
    }

    pub const fn conflicts(self, flag: &'static str) -> Self {
        Self { conflicts: Some(flag), ..self }
    }

    pub const fn operand(self) -> Self {
        Self { origin: Origin::Operand, ..self }
    }

    pub const fn link_only(self) -> Self {
        Self { origin: Origin::LinkOnly, ..self }
    }

    pub const fn incidental(self) -> Self {
        Self { origin: Origin::Incidental, ..self }
    }
}
