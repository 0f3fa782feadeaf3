//! A protocol with its network, as a test gets it.

use std::fmt;
use std::sync::Arc;

use stabcheck_lang::model::{Home, Source, StmtKind};
use stabcheck_lang::{Embedded, FaultModel, Instance, Protocol, Request, compile};
use stabcheck_network::Network;
use stabcheck_semantics::instantiate;

/// A protocol, and a network of its family that meets its `requires`. It may fail when it runs, or have no start.
#[derive(Clone, Debug)]
pub struct Case {
    pub seed: u64,
    pub source: Source,
    /// The files that it uses.
    pub parts: Vec<Source>,
    pub network: Network,
    /// For `--from`.
    pub from: Option<String>,
    pub fault_model: FaultModel,
    /// Whether it computes with integers near the limits of 64 bits, which other checkers may lack.
    pub nears_overflow: bool,
}

/// What a protocol has, so that a test can tell which checks and schedulers apply to it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Constructs {
    /// A `with`, a `uniform`, or a send that may lose its message.
    pub coins: bool,
    /// A `choose`, a Byzantine move, or a `receive` from an unordered channel.
    pub choices: bool,
    pub channels: bool,
    /// It needs the central scheduler.
    pub shared_variables: bool,
    pub byzantine_nodes: bool,
    pub stale_reads: bool,
}

impl Case {
    pub(crate) fn new(seed: u64, source: Source, network: Network) -> Self {
        let fault_model = FaultModel::default();
        Self { seed, source, parts: Vec::new(), network, from: None, fault_model, nears_overflow: false }
    }

    pub fn protocol(&self) -> Arc<Protocol> {
        let compiled = compile(&self.request(), &Embedded(&self.parts)).unwrap_or_else(|why| panic!("{why}\n{self}"));
        Arc::new(compiled.protocol)
    }

    pub fn instance(&self) -> Instance {
        instantiate(&self.protocol(), &self.network).unwrap_or_else(|why| panic!("{why}\n{self}"))
    }

    pub fn constructs(&self) -> Constructs {
        let protocol = self.protocol();
        let mut constructs = Constructs {
            channels: protocol.variables.iter().any(|variable| matches!(variable.home, Home::Channel { .. })),
            shared_variables: protocol.has_shared_variable(),
            byzantine_nodes: protocol.byzantine.is_some(),
            stale_reads: protocol.stale_reads.is_some(),
            ..Constructs::default()
        };
        for rule in &protocol.rules {
            // The `choose` of an indexed rule only names its item.
            let index = rule.index.as_ref().map(|index| index.local);
            for statement in &rule.body {
                statement.walk(&mut |inner| {
                    constructs.coins |= matches!(inner.kind, StmtKind::With { .. } | StmtKind::Draw(..));
                    constructs.choices |= matches!(inner.kind, StmtKind::Choose(local, _) if Some(local) != index);
                });
            }
        }
        constructs
    }

    pub fn request(&self) -> Request {
        Request { from: self.from.clone(), fault_model: self.fault_model.clone(), ..Request::new(self.source.clone()) }
    }
}

impl fmt::Display for Case {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "seed {}, from {:?}, {:?}, on {:?}", self.seed, self.from, self.fault_model, self.network)?;
        self.parts.iter().chain([&self.source]).try_for_each(|file| write!(f, "--- {}\n{}", file.name, file.text))
    }
}
