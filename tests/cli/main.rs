//! The product as a user meets it: through the binary, its exit codes and its files.

mod api;
mod assumptions;
mod budgets;
mod caveats;
mod faults;
mod graph_files;
mod harness;
mod hunts;
mod inputs;
mod instances;
mod journals;
mod manual;
mod measures;
mod pitfalls;
mod proofs;
mod readers;
mod released;
mod released_api;
mod replays;
mod simulations;
mod starts;
mod suites;
mod sweeps;
mod tables;
mod unbounded;
mod usage;
