//! Claims with their expected results.

mod claim;
mod format;
mod keys;
mod largest;
mod number;
mod trial;
mod values;

use std::path::PathBuf;
use std::sync::Mutex;
use std::time::Instant;

use stabcheck_lang::Source;

use self::format::Claim;
pub use self::format::read;
use crate::error::did_you_mean;
use crate::files::read_text;
use stabcheck_decide::MIB;
use stabcheck_decide::{Error, Result};
use stabcheck_decide::{Resources, lock};

const LARGEST_FILE: u64 = 4 * MIB;

pub struct Suite {
    name: String,
    claims: Vec<Claim>,
    /// Those of the first claims.
    results: Mutex<Vec<stabcheck_results::Claim>>,
    started: Instant,
}

impl Suite {
    /// Where there are several files, a claim's name begins with its file's.
    pub fn load(paths: &[PathBuf]) -> Result<Self> {
        let mut names = Vec::new();
        let mut claims = Vec::new();
        for path in paths {
            let text = read_text(path, LARGEST_FILE).map_err(|cause| Error::file("read", path, cause))?;
            let mut file = read(&Source::new(path.to_string_lossy(), text))?;
            let stem = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
            if paths.len() > 1 {
                file.claims.iter_mut().for_each(|claim| claim.name = format!("{stem}: {}", claim.name));
            }
            names.push(file.title.filter(|_| paths.len() == 1).unwrap_or(stem));
            claims.extend(file.claims);
        }
        Ok(Self { name: names.join(", "), claims, results: Mutex::default(), started: Instant::now() })
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.claims.iter().map(|claim| claim.name.as_str())
    }

    /// The claims whose names contain one of the texts, or all if there is none.
    pub fn only(mut self, texts: &[String]) -> Result<Self> {
        let is_chosen = |name: &str, text: &String| name.to_lowercase().contains(&text.to_lowercase());
        if let Some(text) = texts.iter().find(|text| !self.names().any(|name| is_chosen(name, text))) {
            let hint = did_you_mean(text, self.names());
            return Err(Error::input(format!("no claim's name contains `{text}`{hint}")).note("`--list` shows them."));
        }
        self.claims.retain(|claim| texts.is_empty() || texts.iter().any(|text| is_chosen(&claim.name, text)));
        Ok(self)
    }

    /// Tells the caller of each claim that is done.
    pub fn run(&self, resources: &Resources, done: impl Fn(&stabcheck_results::Claim)) {
        for claim in &self.claims {
            let result = claim::run(claim, resources);
            done(&result);
            lock(&self.results).push(result);
        }
    }

    /// The results so far. Another thread may take them while a claim is still running.
    pub fn take_report(&self) -> stabcheck_results::Suite {
        let mut claims = std::mem::take(&mut *lock(&self.results));
        claims.extend(self.claims[claims.len()..].iter().map(claim::unstarted));
        stabcheck_results::Suite { name: self.name.clone(), claims, seconds: self.started.elapsed().as_secs_f64() }
    }
}
