//! One of several shares of some work, as `--part` and `--shard` name it.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::{OptionValue, Shape};

/// Share `index` of `count`, from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Portion {
    pub count: u32,
    pub index: u32,
}

impl FromStr for Portion {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let parse =
            |(index, count): (&str, &str)| Some(Self { index: index.parse().ok()?, count: count.parse().ok()? });
        let portion =
            text.split_once('/').and_then(parse).filter(|portion| (1..=portion.count).contains(&portion.index));
        portion.ok_or("expected I/N with I from 1 to N, such as 2/4")
    }
}

impl TryFrom<String> for Portion {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        text.parse()
    }
}

impl fmt::Display for Portion {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}/{}", self.index, self.count)
    }
}

impl From<Portion> for String {
    fn from(portion: Portion) -> Self {
        portion.to_string()
    }
}

impl OptionValue for Portion {
    const SHAPE: Shape = Shape::Custom {
        parse: |text| Ok(text.parse::<Self>()?.to_string().into()),
        print: |json| json.as_str().unwrap_or_default().to_owned(),
    };
}
