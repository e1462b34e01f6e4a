//! The Language Server Protocol on standard input and output. This crate converts values and holds no analysis.
//!
//! One thread reads messages, and one owns all state and answers what takes milliseconds. A search, or a question about
//! the whole workspace, gets a thread of its own and a copy of the open files.

mod actions;
mod client;
mod diagnostics;
mod files;
mod inspect;
mod navigation;
mod protocol;
mod searches;
mod server;
mod settings;
mod transport;

use std::sync::mpsc;
use std::{io, thread};

use smallscope_jobs::alloy::Instance;
use smallscope_jobs::{STACK_BYTES, Status};

use crate::server::{Event, Server};

/// What the program around the server lends it.
pub struct Surroundings {
    /// An instance as plain text, for editors that have no viewer.
    pub instance_text: fn(&Instance) -> String,
    /// The folders in which αProlog's `#use` looks.
    pub alpha_libraries: Vec<String>,
}

/// Serves one client until it leaves. That is a success if it asked for a shutdown first.
pub fn serve(surroundings: Surroundings) -> io::Result<Status> {
    let (sender, receiver) = mpsc::channel();
    let messages = sender.clone();
    thread::Builder::new().spawn(move || {
        let mut input = io::stdin().lock();
        while let Some(message) = transport::read(&mut input) {
            let _ = messages.send(message.map_or_else(Event::Malformed, Event::Message));
        }
        let _ = messages.send(Event::End);
    })?;
    let serving = thread::Builder::new().stack_size(STACK_BYTES);
    let serving = serving.spawn(move || Server::new(surroundings, sender).run(&receiver))?;
    Ok(serving.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
}
