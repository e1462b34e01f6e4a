//! Events in the words of the model, or of the logs that they come from.

use super::{Letter, Session};
use crate::model::{Action, Event, Lifelines, Model};

pub(crate) trait Spelling {
    fn event(&self, event: &Event) -> String;
    fn lifelines(&self, lifelines: Lifelines) -> String;
    /// Without what differs among sessions: values, and the names of replicas.
    fn shape(&self, event: &Event) -> String;
    /// The numbers of the arrows that it can be an end of.
    fn arrows(&self, event: &Event) -> Vec<u32>;
}

impl Spelling for Model {
    fn event(&self, event: &Event) -> String {
        self.signature.show(event)
    }

    fn lifelines(&self, lifelines: Lifelines) -> String {
        self.signature.show_lifelines(lifelines)
    }

    fn shape(&self, event: &Event) -> String {
        self.signature.show(event)
    }

    fn arrows(&self, event: &Event) -> Vec<u32> {
        let action = event.actions()[0];
        let arrows = self.interaction.arrows().into_iter().zip(0..);
        let own = arrows.filter(|(arrow, _)| {
            arrow.name == action.message() && arrow.actors(action.is_emission()).contains(action.lifeline())
        });
        own.map(|(_, number)| number).collect()
    }
}

fn quoted(name: &str) -> String {
    if name.is_empty() || name.contains([' ', '!', '?', ',']) { format!("\"{name}\"") } else { name.to_owned() }
}

impl Session<'_> {
    fn letter(&self, action: Action) -> &Letter {
        &self.sessions.casts[self.model].alphabet.letters[action.message()]
    }

    /// The participants that a lifeline can be.
    fn plays(&self, lifeline: usize) -> Lifelines {
        let mut replicas = self.sessions.casts[self.model].replicas.iter();
        let roles = replicas.find(|&&(own, _)| own == lifeline).map_or(Lifelines::NONE, |&(_, roles)| roles);
        roles | (Lifelines::only(lifeline) & self.sessions.model.signature.all_lifelines())
    }

    fn host(&self, lifeline: usize) -> String {
        quoted(match self.outline.hosts.iter().find(|&&(_, own)| own == lifeline) {
            Some(&(word, _)) => self.sessions.journal.words.name(word),
            None => self.sessions.model.signature.lifelines.name(lifeline),
        })
    }

    /// As in `client!get(7)→server`. A value that the session does not show is `_`.
    fn action(&self, action: Action) -> String {
        let letter = self.letter(action);
        let meaning = &self.sessions.vocabulary.meanings[letter.meaning];
        let value = |(&parameter, &number): (&usize, &u32)| {
            let word = number.checked_sub(1).and_then(|index| self.outline.values[parameter].get(index as usize));
            word.map(|&word| self.sessions.journal.words.name(word as usize))
        };
        let values: Vec<Option<&str>> = meaning.parameters.iter().zip(&letter.values).map(value).collect();
        let (sign, pointer) = if letter.is_emission { ('!', '→') } else { ('?', '←') };
        let mut text = format!("{}{sign}{}", self.host(letter.lifeline), quoted(&meaning.text));
        if values.iter().any(Option::is_some) {
            text += &format!("({})", values.iter().map(|value| value.unwrap_or("_")).collect::<Vec<_>>().join(","));
        }
        text.extend(letter.peer.map(|peer| format!("{pointer}{}", self.host(peer))));
        text
    }

    fn action_shape(&self, action: Action) -> String {
        let letter = self.letter(action);
        let vocabulary = &self.sessions.vocabulary;
        let meaning = &vocabulary.meanings[letter.meaning];
        let plays = self.plays(letter.lifeline);
        let drawn = meaning
            .arrows
            .iter()
            .flat_map(|&arrow| (vocabulary.arrows[arrow].actors(letter.is_emission) & plays).iter());
        let participant = drawn.chain(plays.iter()).next().expect("a lifeline is a participant or a replica");
        let who = quoted(self.sessions.model.signature.lifelines.name(participant));
        format!("{who}{}{}", if letter.is_emission { '!' } else { '?' }, quoted(&meaning.text))
    }

    fn each_action(&self, event: &Event, show: fn(&Self, Action) -> String) -> String {
        match event.actions() {
            _ if self.sessions.is_plain => self.sessions.model.event(event),
            &[action] => show(self, action),
            actions => {
                format!("{{{}}}", actions.iter().map(|&action| show(self, action)).collect::<Vec<_>>().join(","))
            }
        }
    }
}

impl Spelling for Session<'_> {
    fn event(&self, event: &Event) -> String {
        self.each_action(event, Self::action)
    }

    fn lifelines(&self, lifelines: Lifelines) -> String {
        lifelines.iter().map(|lifeline| self.host(lifeline)).collect::<Vec<_>>().join(",")
    }

    fn shape(&self, event: &Event) -> String {
        self.each_action(event, Self::action_shape)
    }

    fn arrows(&self, event: &Event) -> Vec<u32> {
        if self.sessions.is_plain {
            return self.sessions.model.arrows(event);
        }
        let letter = self.letter(event.actions()[0]);
        let vocabulary = &self.sessions.vocabulary;
        let named = &vocabulary.meanings[letter.meaning].arrows;
        let is_own =
            |arrow: usize| vocabulary.arrows[arrow].actors(letter.is_emission).meets(self.plays(letter.lifeline));
        // An event at the wrong lifeline is shown where it should have been.
        let has_own = named.iter().any(|&arrow| is_own(arrow));
        named.iter().filter(|&&arrow| !has_own || is_own(arrow)).map(|&arrow| arrow as u32).collect()
    }
}
