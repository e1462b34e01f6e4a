//! JSON that borrows from its text, which is quick, and tells where a string stands.

use std::borrow::Cow;
use std::fmt;

use nom::Offset;
use serde::de::{Deserialize, Deserializer, MapAccess, SeqAccess, Visitor};

#[derive(Debug)]
pub(super) enum Json<'a> {
    Null,
    /// A string, or how a number or a truth value is written.
    Text(Cow<'a, str>),
    List(Vec<Json<'a>>),
    Object(Vec<(Json<'a>, Json<'a>)>),
}

pub(super) fn same_name(first: &str, second: &str) -> bool {
    let first = first.trim();
    first.eq_ignore_ascii_case(second) || !first.is_ascii() && first.to_lowercase() == second.to_lowercase()
}

impl<'a> Json<'a> {
    /// Empty unless it is `Text`.
    pub fn text(&self) -> &str {
        if let Self::Text(text) = self { text } else { "" }
    }

    pub fn items(&self) -> &[Self] {
        if let Self::List(items) = self { items } else { &[] }
    }

    pub fn members(&self) -> &[(Self, Self)] {
        if let Self::Object(members) = self { members } else { &[] }
    }

    pub fn is_null(&self) -> bool {
        matches!(self, Self::Null)
    }

    /// What lies at a path such as `request.headers.0`, or `Null`. A key may have dots of its own.
    pub fn at(&self, path: &str) -> &Self {
        if let Self::List(items) = self {
            let (index, rest) = path.split_once('.').map_or((path, None), |(index, rest)| (index, Some(rest)));
            let item = index.parse().ok().and_then(|index: usize| items.get(index)).unwrap_or(&Json::Null);
            return rest.map_or(item, |rest| item.at(rest));
        }
        let mut below = self.members().iter().map(|(key, value)| match path.split_at_checked(key.text().len()) {
            _ if same_name(key.text(), path) => value,
            Some((start, rest)) if rest.starts_with('.') && same_name(key.text(), start) => value.at(&rest[1..]),
            _ => &Json::Null,
        });
        below.find(|found| !found.is_null()).unwrap_or(&Json::Null)
    }

    /// As the value of a field. Equal lists and objects give equal texts.
    pub fn field(&self) -> Cow<'_, str> {
        match self {
            Self::Null | Self::Text(_) => self.text().trim().into(),
            Self::List(items) => format!("[{}]", items.iter().map(Self::field).collect::<Vec<_>>().join(",")).into(),
            Self::Object(members) => {
                let mut members: Vec<_> =
                    members.iter().map(|(key, own)| format!("{}:{}", key.text(), own.field())).collect();
                members.sort();
                format!("{{{}}}", members.join(",")).into()
            }
        }
    }

    /// The part of the text that it is, if it is a string without escapes.
    pub fn place(&self) -> Option<&'a str> {
        if let Self::Text(Cow::Borrowed(text)) = self { Some(text) } else { None }
    }
}

/// Each value of `text` with its part of the text. An error comes with the rest of the text.
pub(super) fn values(text: &str) -> impl Iterator<Item = (&str, serde_json::Result<Json<'_>>)> {
    let mut stream = serde_json::Deserializer::from_str(text).into_iter();
    std::iter::from_fn(move || {
        let rest = text[stream.byte_offset()..].trim_start();
        let value = stream.next()?;
        Some((if value.is_ok() { &text[text.offset(rest)..stream.byte_offset()] } else { rest }, value))
    })
}

struct JsonVisitor;

impl<'a> Visitor<'a> for JsonVisitor {
    type Value = Json<'a>;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("JSON")
    }

    fn visit_unit<E>(self) -> Result<Json<'a>, E> {
        Ok(Json::Null)
    }

    fn visit_bool<E>(self, value: bool) -> Result<Json<'a>, E> {
        Ok(Json::Text(value.to_string().into()))
    }

    fn visit_i64<E>(self, value: i64) -> Result<Json<'a>, E> {
        Ok(Json::Text(value.to_string().into()))
    }

    fn visit_u64<E>(self, value: u64) -> Result<Json<'a>, E> {
        Ok(Json::Text(value.to_string().into()))
    }

    fn visit_f64<E>(self, value: f64) -> Result<Json<'a>, E> {
        Ok(Json::Text(serde_json::Value::from(value).to_string().into()))
    }

    fn visit_borrowed_str<E>(self, value: &'a str) -> Result<Json<'a>, E> {
        Ok(Json::Text(value.into()))
    }

    fn visit_str<E>(self, value: &str) -> Result<Json<'a>, E> {
        Ok(Json::Text(value.to_owned().into()))
    }

    fn visit_seq<A: SeqAccess<'a>>(self, mut access: A) -> Result<Json<'a>, A::Error> {
        std::iter::from_fn(|| access.next_element().transpose()).collect::<Result<_, _>>().map(Json::List)
    }

    fn visit_map<A: MapAccess<'a>>(self, mut access: A) -> Result<Json<'a>, A::Error> {
        let mut members = Vec::with_capacity(8);
        while let Some(member) = access.next_entry()? {
            members.push(member);
        }
        Ok(Json::Object(members))
    }
}

impl<'a> Deserialize<'a> for Json<'a> {
    fn deserialize<D: Deserializer<'a>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(JsonVisitor)
    }
}
