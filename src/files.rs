//! Reading a user's files, within a limit on their size.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use stabcheck_decide::{Error, MIB, Result};

/// The bytes of a file, or of standard input for `-`.
pub fn read_bytes(path: &Path, limit: u64) -> Result<Vec<u8>> {
    let read = if path == "-" { take(io::stdin(), limit) } else { read_file(path, limit) };
    read.map_err(|cause| Error::file("read", path, cause))
}

pub fn read_text(path: &Path, limit: u64) -> io::Result<String> {
    Ok(stabcheck_network::decode(&read_file(path, limit)?))
}

fn read_file(path: &Path, limit: u64) -> io::Result<Vec<u8>> {
    let file = File::open(path)?;
    if file.metadata()?.len() > limit { Err(too_large(limit)) } else { take(file, limit) }
}

fn take(reader: impl Read, limit: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    reader.take(limit + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > limit { Err(too_large(limit)) } else { Ok(bytes) }
}

fn too_large(limit: u64) -> io::Error {
    io::Error::other(format!("it is larger than the limit of {} MiB", limit / MIB))
}
