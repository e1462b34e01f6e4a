//! An engine's subcommands. Each listed verb has one, which takes files, its options and the common ones. A verb that
//! needs more of the command line, such as a place to write to, has a [`Front`] of its own.

use std::marker::PhantomData;
use std::path::PathBuf;

use clap::{Arg, ArgMatches, Args, Command, FromArgMatches, Subcommand, value_parser};
use serde_json::json;
use smallscope_jobs::{Listing, VERBS};
use smallscope_native::args::Common;
use smallscope_native::work::Work;

use crate::each_file::EachFile;
use crate::flags;
use crate::present::View;

pub trait Engine {
    const NAME: &str;
    /// Shows the results of a link, and of a verb without a front.
    const VIEW: &dyn View;
    const FRONTS: &[Front];

    /// The files that the operands stand for.
    fn expand(paths: Vec<PathBuf>) -> Result<Vec<PathBuf>, String> {
        Ok(paths)
    }
}

/// The arguments of a subcommand.
pub trait Arguments: Args {
    /// Fails with a mistake of usage.
    fn into_work(self) -> Result<Work, String>;
}

pub struct Front {
    name: &'static str,
    /// The help and the examples of a subcommand that is no verb of the list.
    help: Option<(&'static str, &'static str)>,
    alias: Option<&'static str>,
    add_arguments: fn(Command) -> Command,
    work: fn(&ArgMatches) -> Result<Work, String>,
}

impl Front {
    pub const fn of<A: Arguments>(name: &'static str) -> Self {
        Self {
            name,
            help: None,
            alias: None,
            add_arguments: A::augment_args,
            work: |matches| A::from_arg_matches(matches).map_err(|error| error.to_string())?.into_work(),
        }
    }

    pub const fn unlisted(self, about: &'static str, examples: &'static str) -> Self {
        Self { help: Some((about, examples)), ..self }
    }

    pub const fn alias(self, alias: &'static str) -> Self {
        Self { alias: Some(alias), ..self }
    }

    /// Its arguments are made only if it is chosen, which saves most of a short run's time.
    fn command(&self) -> Command {
        Command::new(self.name).aliases(self.alias).defer(self.add_arguments)
    }
}

/// The subcommand that was chosen.
pub struct Chosen<E> {
    verb: String,
    matches: ArgMatches,
    engine: PhantomData<E>,
}

impl<E: Engine> Chosen<E> {
    fn listings() -> impl Iterator<Item = &'static Listing> {
        VERBS.iter().filter(|listing| listing.engine == E::NAME && listing.is_offered())
    }

    fn front(verb: &str) -> Option<&'static Front> {
        E::FRONTS.iter().find(|front| front.name == verb)
    }

    pub fn into_work(self) -> Result<Work, String> {
        if let Some(front) = Self::front(&self.verb) {
            return (front.work)(&self.matches);
        }
        let listing = Self::listings().find(|listing| listing.verb() == self.verb).expect("it was parsed as a verb");
        let options = flags::read(&listing.description, &self.matches);
        let task = serde_json::from_value(json!({ "engine": E::NAME, "verb": self.verb, "options": options }));
        let paths = self.matches.get_many::<PathBuf>("files").into_iter().flatten().cloned();
        EachFile {
            task: task.map_err(|error| error.to_string())?,
            paths: E::expand(paths.collect())?,
            common: Common::from_arg_matches(&self.matches).map_err(|error| error.to_string())?,
            destination: None,
            view: E::VIEW,
        }
        .into_work()
    }
}

fn plain_command(listing: &Listing) -> Command {
    let files = Arg::new("files").required(true).num_args(1..).value_name("FILE").value_parser(value_parser!(PathBuf));
    let command = Command::new(listing.verb()).arg(files.help(listing.description.usage.files));
    Common::augment_args(flags::add(&listing.description, command))
}

impl<E: Engine> Subcommand for Chosen<E> {
    fn augment_subcommands(engine: Command) -> Command {
        let listed = Self::listings().map(|listing| {
            let usage = listing.description.usage;
            let command = Self::front(&listing.verb()).map_or_else(|| plain_command(listing), Front::command);
            command.about(usage.about).after_help(usage.examples)
        });
        let unlisted = E::FRONTS.iter().filter_map(|front| {
            let (about, examples) = front.help?;
            Some(front.command().about(about).after_help(examples))
        });
        engine.subcommands(listed.chain(unlisted)).subcommand_value_name("VERB").subcommand_help_heading("Verbs")
    }

    fn augment_subcommands_for_update(engine: Command) -> Command {
        Self::augment_subcommands(engine)
    }

    fn has_subcommand(name: &str) -> bool {
        Self::front(name).is_some() || Self::listings().any(|listing| listing.verb() == name)
    }
}

impl<E> FromArgMatches for Chosen<E> {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let (verb, matches) =
            matches.subcommand().ok_or(clap::Error::new(clap::error::ErrorKind::MissingSubcommand))?;
        Ok(Self { verb: verb.to_owned(), matches: matches.clone(), engine: PhantomData })
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|chosen| *self = chosen)
    }
}
