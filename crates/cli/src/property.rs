//! The value of `--property`.

use clap::builder::{PossibleValuesParser, TypedValueParser};
use smallscope_jobs::Property;

pub fn parser() -> impl TypedValueParser<Value = Property> {
    PossibleValuesParser::new(Property::ALL.map(Property::name)).map(|name| {
        Property::ALL.into_iter().find(|property| property.name() == name).expect("only these names are possible")
    })
}
