//! Files of JSON lines that only grow, so that a kill or a full disk costs at most the line being written.
//!
//! Every line starts with the version of its format. A last line that was cut short is dropped before more are added.

use std::fs::{File, TryLockError};
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom, Write};
use std::path::Path;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

const OPENING: &[u8] = br#"{"version":"#;
const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();
/// A kill loses nothing that was written, and a power cut little. Syncing each line would take longer than most jobs.
const SYNC_INTERVAL: Duration = Duration::from_secs(1);

pub trait Entry: DeserializeOwned {
    const VERSION: u32;
    /// What a file of them is called.
    const FILE: &str;
}

/// The lines that were passed over.
#[derive(Default)]
pub struct Damage {
    /// The first that is whole but no entry, and how many there are.
    lines: Option<(usize, usize)>,
    /// Where a last line starts that was cut short.
    torn_at: Option<u64>,
}

impl Damage {
    pub fn remarks(&self, path: &Path) -> impl Iterator<Item = String> {
        let path = path.display();
        let lines = self.lines.map(|(first, count)| match count {
            1 => format!("{path}:{first}: this line is damaged, and is left out"),
            _ => format!("{path}:{first}: this line and {} more are damaged, and are left out", count - 1),
        });
        lines.into_iter().chain(self.torn_at.map(|_| format!("{path}: the last line is cut short, and is left out")))
    }
}

/// Calls `visit` with each entry and its text.
pub fn read<E: Entry>(file: impl Read, mut visit: impl FnMut(E, &[u8]) -> io::Result<()>) -> io::Result<Damage> {
    #[derive(Deserialize)]
    struct Header {
        version: u32,
    }
    let foreign = || io::Error::other(format!("it is not a {}", E::FILE));
    let mut reader = BufReader::with_capacity(1 << 16, file);
    let mut line = Vec::new();
    // Told early, since another kind of file may have no line break at all.
    if bare(reader.fill_buf()?).first().is_some_and(|first| *first != b'{') {
        return Err(foreign());
    }
    let mut damage = Damage::default();
    let mut start = 0;
    let mut has_entries = false;
    for number in 1.. {
        start += line.len() as u64;
        line.clear();
        if reader.read_until(b'\n', &mut line)? == 0 {
            break;
        }
        let text = bare(&line);
        let version = serde_json::from_slice(text).map(|header: Header| header.version).ok();
        if version.is_some_and(|version| version > E::VERSION) {
            return Err(io::Error::other(format!("line {number} is from a newer version of smallscope")));
        }
        let is_ours = has_entries || text.iter().zip(OPENING).all(|(byte, expected)| byte == expected);
        match serde_json::from_slice(text) {
            Ok(entry) if version == Some(E::VERSION) => {
                has_entries = true;
                visit(entry, text)?;
            }
            _ if text.is_empty() => {}
            _ if !is_ours || version.is_some() && !has_entries => return Err(foreign()),
            _ if version.is_none() && !line.ends_with(b"\n") => damage.torn_at = Some(start),
            _ => damage.lines.get_or_insert((number, 0)).1 += 1,
        }
    }
    Ok(damage)
}

fn bare(line: &[u8]) -> &[u8] {
    line.strip_prefix(BYTE_ORDER_MARK).unwrap_or(line).trim_ascii()
}

/// A file to which only this process adds.
pub struct Journal {
    /// With the time of the last sync. Absent after a failed write, since no line may follow a torn one.
    file: Mutex<Option<(File, Instant)>>,
}

impl Journal {
    /// Makes the file if need be, and reads it as [`read`] does.
    pub fn open<E: Entry>(path: &Path, visit: impl FnMut(E, &[u8]) -> io::Result<()>) -> io::Result<(Self, Damage)> {
        if path.exists() && !path.is_file() {
            return Err(io::Error::other("it is not a regular file"));
        }
        let mut file = File::options().read(true).write(true).create(true).truncate(false).open(path)?;
        // Some cluster file systems have no locks, which is no reason not to work.
        if let Err(TryLockError::WouldBlock) = file.try_lock() {
            return Err(io::Error::other("another smallscope is writing to it"));
        }
        let damage = read(&file, visit)?;
        let mut last = [b'\n'];
        damage.torn_at.map_or(Ok(()), |length| file.set_len(length))?;
        if file.seek(SeekFrom::End(0))? > 0 {
            file.seek(SeekFrom::End(-1))?;
            file.read_exact(&mut last)?;
        }
        if last != *b"\n" {
            file.write_all(b"\n")?;
        }
        Ok((Self { file: Mutex::new(Some((file, Instant::now()))) }, damage))
    }

    pub fn add(&self, entry: &impl Serialize) -> io::Result<()> {
        self.add_text(&serde_json::to_vec(entry)?)
    }

    pub fn add_text(&self, entry: &[u8]) -> io::Result<()> {
        let mut slot = self.file.lock().unwrap();
        let (mut file, mut synced) = slot.take().ok_or(io::Error::other("an earlier write failed"))?;
        file.write_all(&[entry, b"\n"].concat())?;
        if synced.elapsed() >= SYNC_INTERVAL {
            file.sync_data()?;
            synced = Instant::now();
        }
        *slot = Some((file, synced));
        Ok(())
    }

    pub fn close(self) -> io::Result<()> {
        self.file.into_inner().unwrap().map_or(Ok(()), |(file, _)| file.sync_data())
    }
}
