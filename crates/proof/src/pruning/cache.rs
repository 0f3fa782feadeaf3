//! The tables of moves that the instances of a sweep have in common.

use std::sync::{Arc, Mutex, MutexGuard};

use hashbrown::HashMap;
use rayon::prelude::*;
use stabcheck_ground::{Op, Term, Terms};
use stabcheck_sat::meter::{Limited, Meter};

use super::program::{Idling, Neighborhood, NeighborhoodReader, NodeTerms};
use super::table::LocalMoves;

const BYTES_FOR_A_TERM: usize = 256;

/// What proofs keep for later ones. It holds nothing that depends on a model's name or a network,
/// so any proofs may share one, and it changes no result.
#[derive(Debug)]
pub struct Cache {
    allowed: usize,
    contents: Mutex<Contents>,
}

#[derive(Default)]
struct Contents {
    /// By the sizes of a program's digits. Equal programs have equal terms in one store.
    stores: HashMap<Vec<u64>, Arc<Mutex<Store>>>,
    bytes: usize,
}

struct Store {
    terms: Terms,
    tables: HashMap<NodeTerms, Arc<LocalMoves>>,
}

/// A table that has yet to be made.
struct Missing {
    store: Arc<Mutex<Store>>,
    sizes: Vec<u64>,
    program: NodeTerms,
    ops: Vec<(Term, Op)>,
}

/// Where a neighbourhood's table comes from.
enum TableOrigin {
    Cached(Arc<LocalMoves>),
    /// A position among the missing tables.
    Missing(usize),
}

impl std::fmt::Debug for Contents {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} bytes", self.bytes)
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().expect("no thread panics while it holds the cache")
}

impl Cache {
    /// It starts afresh whenever it has grown to this many bytes.
    pub fn new(bytes: u64) -> Self {
        Self { allowed: usize::try_from(bytes).unwrap_or(usize::MAX), contents: Mutex::default() }
    }

    /// The table of each neighbourhood. Those that are new are made in parallel, each once.
    pub(super) fn tables(
        &self,
        reader: &NeighborhoodReader<'_>,
        neighborhoods: &[Neighborhood],
        idling: Idling,
        meter: &Meter<'_>,
    ) -> Limited<Vec<Arc<LocalMoves>>> {
        let mut missing: Vec<Missing> = Vec::new();
        let mut sources = Vec::new();
        for neighborhood in neighborhoods {
            meter.check_cancelled()?;
            let sizes = neighborhood.sizes();
            let shared = self.store(&sizes);
            let mut store = lock(&shared);
            let terms_before = store.terms.count();
            let program = reader.program(neighborhood, idling, &mut store.terms);
            self.count((store.terms.count() - terms_before) * BYTES_FOR_A_TERM);
            let is_same = |other: &Missing| Arc::ptr_eq(&other.store, &shared) && other.program == program;
            if let Some(table) = store.tables.get(&program) {
                sources.push(TableOrigin::Cached(table.clone()));
            } else if let Some(position) = missing.iter().position(is_same) {
                sources.push(TableOrigin::Missing(position));
            } else {
                sources.push(TableOrigin::Missing(missing.len()));
                let order = store.terms.below(&program.roots(), |_| true);
                let ops = order.into_iter().map(|term| (term, store.terms.op(term).clone())).collect();
                missing.push(Missing { store: shared.clone(), sizes, program, ops });
            }
        }
        let made = missing.into_par_iter().map(|missing| self.make(missing, meter)).collect::<Limited<Vec<_>>>()?;
        let table = |source| match source {
            TableOrigin::Cached(table) => table,
            TableOrigin::Missing(position) => made[position].clone(),
        };
        Ok(sources.into_iter().map(table).collect())
    }

    fn make(&self, missing: Missing, meter: &Meter<'_>) -> Limited<Arc<LocalMoves>> {
        let table = Arc::new(LocalMoves::new(&missing.program, &missing.sizes, &missing.ops, meter)?);
        lock(&missing.store).tables.insert(missing.program, table.clone());
        self.count(table.bytes());
        Ok(table)
    }

    fn store(&self, sizes: &[u64]) -> Arc<Mutex<Store>> {
        let new = || Arc::new(Mutex::new(Store { terms: Terms::new(sizes.to_vec()), tables: HashMap::new() }));
        lock(&self.contents).stores.entry_ref(sizes).or_insert_with(new).clone()
    }

    fn count(&self, bytes: usize) {
        let mut contents = lock(&self.contents);
        contents.bytes += bytes;
        if contents.bytes > self.allowed {
            *contents = Contents::default();
        }
    }
}
