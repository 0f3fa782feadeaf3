//! Seeded damage to suites and journals: the readers accept it or refuse it, and never panic.

use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{Rng, SeedableRng};
use stabcheck::internal::{read_journal, read_suite};

use crate::harness::{Folder, REMARK3};
use crate::manual::blocks;

const SPLINTERS: [&str; 12] = ["[", "{", "\"", "\n", "=", ",", "-1", "0", "99999999999999999999", "é", "null", "\0"];

/// How many of the damaged copies were accepted, and how many refused.
fn damage(original: &str, read: fn(&[u8]) -> Result<usize, stabcheck::Error>) -> (usize, usize) {
    assert!(read(original.as_bytes()).unwrap() > 0);
    let is_accepted = |seed: &u64| {
        let mut random = ChaCha8Rng::seed_from_u64(*seed);
        let mut bytes = original.as_bytes().to_vec();
        let mut below = |bound: usize| random.next_u32() as usize % bound;
        for _ in 0..=below(3) {
            let at = below(bytes.len());
            let end = bytes.len().min(at + below(6));
            bytes.splice(at..end, SPLINTERS[below(SPLINTERS.len())].bytes());
        }
        std::panic::catch_unwind(|| read(&bytes).is_ok()).unwrap_or_else(|_| panic!("seed {seed}"))
    };
    let accepted = (0..2000).filter(is_accepted).count();
    (accepted, 2000 - accepted)
}

#[test]
fn damaged_suites() {
    let (accepted, refused) = damage(&blocks(include_str!("../../docs/suites.md"), "toml")[0], read_suite);
    assert!(accepted > 20 && refused > 20, "{accepted} {refused}");
    assert!(read_suite(format!("a = {}", "[".repeat(100_000)).as_bytes()).is_err());
    assert!(read_suite(format!("{}b = 1", "a.".repeat(100_000)).as_bytes()).is_err());
}

#[test]
fn damaged_journals() {
    let folder = Folder::new();
    folder.run(&format!("sweep {REMARK3} --up-to 4 --threads 1 --journal j")).exits(1);
    let (accepted, refused) = damage(&folder.read("j"), read_journal);
    assert!(accepted > 20 && refused > 20, "{accepted} {refused}");
    assert!(read_journal(format!("{}\n", "[".repeat(100_000)).as_bytes()).is_err());
}
