//! A verb's options as flags. They are made from the description that the options give of themselves, and read into
//! the JSON that a link would hold.

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser, ValueParser};
use clap::error::ErrorKind;
use clap::parser::ValueSource;
use clap::{Arg, ArgAction, ArgMatches, Args, Command, FromArgMatches, value_parser};
use serde::de::DeserializeOwned;
use serde_json::Value;
use smallscope_verb::{Description, Flag, OptionValue, Origin, Shape, Verb};

/// To be flattened into the arguments of a verb that has more than its options.
pub struct Flags<V: Verb> {
    pub options: V::Options,
    matches: ArgMatches,
}

impl<V: Verb> Flags<V> {
    pub fn is_given(&self, long: &str) -> bool {
        is_given(&self.matches, long)
    }
}

impl<V: Verb<Options: DeserializeOwned>> FromArgMatches for Flags<V> {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let options = serde_json::from_value(read(&Description::of::<V>(), matches));
        let options = options.map_err(|error| clap::Error::raw(ErrorKind::InvalidValue, error))?;
        Ok(Self { options, matches: matches.clone() })
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|flags| *self = flags)
    }
}

impl<V: Verb<Options: DeserializeOwned>> Args for Flags<V> {
    fn augment_args(command: Command) -> Command {
        add(&Description::of::<V>(), command)
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

fn offered(description: &Description) -> impl Iterator<Item = Flag> {
    description.flags().into_iter().filter(|flag| flag.origin == Origin::Flag)
}

fn is_given(matches: &ArgMatches, long: &str) -> bool {
    matches.value_source(long) == Some(ValueSource::CommandLine)
}

pub fn add(description: &Description, mut command: Command) -> Command {
    for flag in offered(description) {
        command = command.arg(argument(&flag));
        if let Some((long, help)) = flag.field.opposite {
            let opposite = Arg::new(long).long(long).help(help).action(ArgAction::SetTrue);
            let may_override = flag.field.conflicts != Some(long);
            command = command.arg(opposite.overrides_with_all(may_override.then_some(flag.long)));
        }
    }
    command
}

fn argument(flag: &Flag) -> Arg {
    let field = flag.field;
    let mut arg = Arg::new(flag.long.clone())
        .long(flag.long.clone())
        .short(field.short)
        .help(field.help)
        .required(field.is_required)
        .conflicts_with_all(field.conflicts);
    if let Some(other) = field.requires {
        arg = arg.requires(other);
    }
    let Some(value_name) = flag.value_name() else { return arg.action(ArgAction::SetTrue) };
    arg = arg.value_name(value_name).value_parser(parser(flag)).default_values(flag.stated_default());
    if let Shape::List(_) = field.shape {
        arg = arg.action(ArgAction::Append).value_delimiter((!field.is_repeated).then_some(','));
    }
    match field.bare {
        Some(bare) => arg.num_args(0..=1).require_equals(true).default_missing_value(bare),
        // Text that must be there cannot be mistaken for the next flag.
        None => arg.allow_hyphen_values(field.is_required && matches!(field.shape, Shape::Text)),
    }
}

/// Reads one word as JSON.
fn parser(flag: &Flag) -> ValueParser {
    let (least, most) = flag.field.range;
    match flag.item() {
        Shape::Number => value_parser!(u32).range(i64::from(least)..=i64::from(most)).map(Value::from).into(),
        shape @ Shape::Choice(_) => names_of(shape).map(Value::from).into(),
        Shape::Custom { parse, .. } => parse.into(),
        _ => clap::builder::StringValueParser::new().map(Value::from).into(),
    }
}

fn names_of(choice: Shape) -> PossibleValuesParser {
    let Shape::Choice(choices) = choice else { unreachable!("only a choice has names") };
    PossibleValuesParser::new(choices().into_iter().map(|(name, help)| match help {
        "" => PossibleValue::new(name),
        _ => PossibleValue::new(name).help(help),
    }))
}

/// Reads a choice for a flag that is the command line's own.
pub fn choice<T: OptionValue + DeserializeOwned + Clone + Send + Sync + 'static>() -> impl TypedValueParser<Value = T> {
    names_of(T::SHAPE).try_map(|name| serde_json::from_value(name.into()))
}

/// The options: their defaults, but for the flags that were given.
pub fn read(description: &Description, matches: &ArgMatches) -> Value {
    let mut options = description.defaults();
    for flag in offered(description) {
        let slot = options.pointer_mut(&flag.pointer).expect("a flag points into the defaults");
        if flag.field.opposite.is_some_and(|(opposite, _)| is_given(matches, opposite)) {
            *slot = false.into();
        } else if is_given(matches, &flag.long) {
            *slot = given_value(&flag, matches);
        }
    }
    options
}

fn given_value(flag: &Flag, matches: &ArgMatches) -> Value {
    if flag.value_name().is_none() {
        return (flag.default != true).into();
    }
    let mut words = matches.get_many::<Value>(&flag.long).into_iter().flatten().cloned();
    match flag.field.shape {
        Shape::List(Shape::Text) if !flag.field.is_repeated => {
            let names = words.filter_map(|word| Some(word.as_str()?.trim().to_owned()));
            names.filter(|name| !name.is_empty()).collect()
        }
        Shape::List(_) => words.collect(),
        _ => words.next().unwrap_or_default(),
    }
}
