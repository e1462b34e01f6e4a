//! The runs so far, one JSON object a line, appended as each ends. It is what `--resume` carries on from.

use std::collections::HashMap;
use std::fs::File;
use std::io;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::table::Cell;
use crate::journal::{self, Entry};

/// All that decides a run. One that differs in any of it is made again.
#[derive(Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Run {
    pub program: String,
    pub source: String,
    /// The checker's entry, as JSON.
    pub checker: String,
    pub timeout_ms: u64,
}

#[derive(Serialize, Deserialize)]
struct Line {
    version: u32,
    #[serde(flatten)]
    run: Run,
    #[serde(flatten)]
    cell: Cell,
}

impl Entry for Line {
    const VERSION: u32 = 1;
    const FILE: &str = "journal of `go compare`";
}

pub struct Journal {
    file: journal::Journal,
    earlier: HashMap<Run, Cell>,
}

impl Journal {
    pub fn open(path: &Path, resumes: bool) -> io::Result<Self> {
        if !resumes {
            File::create(path)?;
        }
        let mut earlier = HashMap::new();
        let (file, _) = journal::Journal::open(path, |line: Line, _| {
            earlier.insert(line.run, line.cell);
            Ok(())
        })?;
        Ok(Self { file, earlier })
    }

    pub fn earlier(&self, run: &Run) -> Option<Cell> {
        self.earlier.get(run).cloned()
    }

    pub fn add(&self, run: Run, cell: Cell) -> io::Result<()> {
        self.file.add(&Line { version: Line::VERSION, run, cell })
    }
}
