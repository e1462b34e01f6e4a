//! The options of one verb as a flat list, each with its place in the JSON and the words that set it.

use serde_json::Value;

use crate::{Field, Origin, Shape};

/// A field that is no group.
#[derive(Clone, Debug)]
pub struct Flag {
    pub field: &'static Field,
    /// A JSON pointer into the verb's options.
    pub pointer: String,
    /// Without its dashes.
    pub long: String,
    pub default: Value,
    /// As the field says, unless the verb does not offer it.
    pub origin: Origin,
}

impl Flag {
    /// Adds those of a group whose default is `defaults`.
    pub(crate) fn collect(shape: Shape, pointer: &str, defaults: &Value, flags: &mut Vec<Self>) {
        let Shape::Group(fields) = shape else { return };
        for field in fields {
            // A group that the JSON lacks is one that serde has flattened.
            let Some(default) = defaults.get(field.name) else {
                Self::collect(field.shape, pointer, defaults, flags);
                continue;
            };
            let pointer = format!("{pointer}/{}", field.name);
            match field.shape {
                Shape::Group(_) => Self::collect(field.shape, &pointer, default, flags),
                _ => {
                    let usual =
                        || format!("{}{}", if *default == true { "no-" } else { "" }, field.name.replace('_', "-"));
                    let long = field.long.map_or_else(usual, str::to_owned);
                    flags.push(Self { field, pointer, long, default: default.clone(), origin: field.origin });
                }
            }
        }
    }

    /// The shape of one word after the flag.
    pub fn item(&self) -> Shape {
        match self.field.shape {
            Shape::Optional(item) | Shape::List(item) => *item,
            shape => shape,
        }
    }

    /// `None` for a switch.
    pub fn value_name(&self) -> Option<&'static str> {
        match self.item() {
            Shape::Switch => None,
            Shape::Number => self.field.value_name.or(Some("N")),
            _ => self.field.value_name.or(Some("NAME")),
        }
    }

    /// The values to type in order to get `value`: one for each time that the flag is given.
    pub fn texts(&self, value: &Value) -> Vec<String> {
        let text = |item: &Value| match (self.item(), item) {
            (Shape::Custom { print, .. }, _) => print(item),
            (_, Value::String(text)) => text.clone(),
            _ => item.to_string(),
        };
        match (self.field.shape, value) {
            (_, Value::Null) => Vec::new(),
            (Shape::List(_), Value::Array(items)) if self.field.is_repeated || items.is_empty() => {
                items.iter().map(text).collect()
            }
            (Shape::List(_), Value::Array(items)) => vec![items.iter().map(text).collect::<Vec<_>>().join(",")],
            _ => vec![text(value)],
        }
    }

    /// The default as it would be typed, if it is worth stating.
    pub fn stated_default(&self) -> Option<String> {
        let is_stated = self.value_name().is_some() && !self.field.is_required;
        self.texts(&self.default).into_iter().next().filter(|text| is_stated && !text.is_empty())
    }

    /// The words that give it a value other than its default.
    pub fn words(&self, value: &Value) -> Vec<String> {
        let long = &self.long;
        if self.value_name().is_none() {
            return match self.field.opposite {
                Some((opposite, _)) if *value == false => vec![format!("--{opposite}")],
                _ => vec![format!("--{long}")],
            };
        }
        let words = self.texts(value).into_iter().flat_map(|text| {
            if text.starts_with('-') || self.field.bare.is_some() {
                vec![format!("--{long}={text}")]
            } else {
                vec![format!("--{long}"), text]
            }
        });
        words.collect()
    }
}
