//! A zip as a folder. A file in it is unpacked only when it is read, and never to more than its stated size.

use std::rc::Rc;

use miniz_oxide::inflate::decompress_to_vec_with_limit;
use rawzip::{CompressionMethod, ZipArchive, ZipFileHeaderRecord, ZipSliceArchive, crc32};

use crate::Entry;

const MOST_BYTES: usize = 256 << 20;
const MOST_FILES: usize = 100_000;
const DAMAGED: &str = "the zip is cut off or damaged";

type Archive = ZipSliceArchive<Vec<u8>>;

pub fn open(zip: &Entry) -> Result<Entry, String> {
    let fault = |cause: &str| format!("{}: {cause}", zip.name);
    let archive = Rc::new(ZipArchive::from_slice(zip.bytes(MOST_BYTES)?).map_err(|_| fault(DAMAGED))?);
    let mut files = Vec::new();
    for record in archive.entries() {
        if files.len() == MOST_FILES {
            return Err(fault(&format!("the zip has more than {MOST_FILES} files")));
        }
        files.push(file(&archive, &record.map_err(|_| fault(DAMAGED))?));
    }
    Ok(Entry::folder(&zip.name, move || Ok(Entry::nested(files.clone()))))
}

fn file(archive: &Rc<Archive>, record: &ZipFileHeaderRecord<'_>) -> Entry {
    // Some of Windows' own tools write backslashes. Nothing is written to disk, so a path can lead nowhere.
    let path = String::from_utf8_lossy(record.file_path().as_ref()).replace('\\', "/");
    let parts = path.split_inclusive('/').filter(|part| !matches!(*part, "/" | "./" | "../"));
    let path: String = parts.collect();
    let archive = Rc::clone(archive);
    let place = record.wayfinder();
    let method = record.compression_method();
    let checksum = record.crc32();
    let is_encrypted = record.flags().is_encrypted();
    let size = usize::try_from(record.uncompressed_size_hint()).unwrap_or(usize::MAX);
    let mut entry = Entry::file(&path, &path, move |limit| {
        if is_encrypted {
            return Err("the file has a password".to_owned());
        }
        if size > limit {
            return Err(Entry::too_large(limit));
        }
        let packed = archive.get_entry(place).map_err(|_| DAMAGED)?.data();
        let bytes = match method {
            CompressionMethod::STORE => packed.get(..size).map(<[u8]>::to_vec),
            CompressionMethod::DEFLATE => decompress_to_vec_with_limit(packed, size).ok(),
            _ => return Err(format!("the file is packed by the method {method}; only deflate can be unpacked")),
        };
        Ok(bytes.filter(|bytes| crc32(bytes) == checksum).ok_or(DAMAGED)?)
    });
    entry.unpacked_size = Some(size);
    entry
}
