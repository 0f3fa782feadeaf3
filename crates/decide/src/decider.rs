//! The loop that gives the open properties of a finite instance to the cheapest method.
//!
//! A search is sure to decide, at a cost that can be estimated. A proof may be far quicker or may get stuck, so each
//! proof gets a share of that cost first. If the search then fails too, the proofs get all that a property is worth.

use std::sync::atomic::Ordering;

use stabcheck_lang::Instance;
use stabcheck_lang::model::Role;
use stabcheck_verdict::{Budget, Finding, NoAnswer, Reason, Task};

use crate::experience::{Experience, Venture};
use crate::findings::Findings;
use crate::methods::{self, Caches, Cost, Engine, Method, Problem, Prospect, Wanted};
use crate::policy::{
    self, FIRST_LOOK, FIRST_TRY, LONG_SEARCH, LONG_SHOT_FACTOR, PROVING_SHARE, RETRY_FACTOR, Rival, STAGES, UNLIMITED,
    UNSEEN_GROWTH,
};

#[derive(Clone, Copy)]
pub struct Decider<'a> {
    pub engine: Engine,
    pub task: Task,
    pub wanted: Wanted,
    pub caches: &'a Caches,
    /// Within a sweep.
    pub experience: Option<&'a Experience>,
    pub budget: &'a Budget,
}

impl Decider<'_> {
    pub fn problem<'a>(&'a self, instance: &'a Instance) -> Problem<'a> {
        let &Self { task, wanted, caches, experience, budget, .. } = self;
        Problem { instance, task, wanted, caches, experience, budget, derived: Default::default() }
    }

    pub fn decide(&self, instance: &Instance) -> Result<Findings, NoAnswer> {
        let problem = self.problem(instance);
        let mut contest = Contest::new(&problem, self.engine);
        contest.settle(|role| role != Role::Remark)?;
        contest.settle(|role| role == Role::Remark)?;
        contest.count()?;
        Ok(contest.findings)
    }
}

struct Contest<'a> {
    problem: &'a Problem<'a>,
    proofs: Vec<Contender<'a>>,
    /// The search or the reference checker, unless only proofs are allowed.
    search: Option<Contender<'a>>,
    findings: Findings,
}

struct Contender<'a> {
    method: Box<dyn Method + 'a>,
    /// For each property, the effort that is known not to be enough.
    tried: Vec<u64>,
    /// What its last stake was drawn for, so that no instance pays in twice.
    last_stake: Option<(Vec<usize>, u64)>,
}

/// One run of a method.
struct Turn {
    properties: Vec<usize>,
    effort: u64,
}

impl<'a> Contest<'a> {
    fn new(problem: &'a Problem<'a>, engine: Engine) -> Self {
        let properties = problem.instance.protocol.properties.len();
        let mut contest = Self { problem, proofs: Vec::new(), search: None, findings: Findings::open(properties) };
        for method in methods::all(problem).into_iter().filter(|method| engine.allows(method.engine())) {
            let mut tried = vec![0; properties];
            for (property, tried) in tried.iter_mut().enumerate() {
                if let Err(why) = method.supports(property) {
                    contest.findings.give_up(&[property], &why);
                    *tried = UNLIMITED;
                }
            }
            let contender = Contender { method, tried, last_stake: None };
            if contender.method.engine() == Engine::Proof {
                contest.proofs.push(contender);
            } else {
                contest.search = Some(contender);
            }
        }
        contest
    }

    /// Runs methods until the properties of these roles are decided, or no method is left to try.
    fn settle(&mut self, is_due: impl Fn(Role) -> bool) -> Result<(), NoAnswer> {
        loop {
            let mut open: Vec<_> = self.open().into_iter().filter(|&property| is_due(self.role(property))).collect();
            // What is proved of the probes is what the claims most often need.
            open.sort_by_key(|&property| self.role(property) == Role::Claim);
            if open.is_empty() {
                return Ok(());
            }
            if let Err(stopped) = self.problem.budget.check_cancelled() {
                self.findings.give_up(&open, &stopped);
                return Ok(());
            }
            let search = self.next_search(&open);
            let rival = search.as_ref().map(|(_, rival)| *rival).filter(|rival| rival.cost < UNLIMITED);
            if let Some((position, turn)) = self.next_proof(&open, rival) {
                self.prove(position, &turn, rival)?;
            } else if let Some((turn, _)) = search {
                self.search(&turn)?;
            } else {
                return Ok(());
            }
        }
    }

    /// What the search would do for these properties, and what it is taken to cost.
    fn next_search(&mut self, open: &[usize]) -> Option<(Turn, Rival)> {
        let has_proof = self.proofs.iter().any(|proof| open.iter().any(|&property| proof.tried[property] < UNLIMITED));
        let tried = &self.search.as_ref()?.tried;
        let worth_of = |property: usize| policy::search_worth(self.role(property));
        let due: Vec<_> = open.iter().copied().filter(|&property| tried[property] < worth_of(property)).collect();
        let worth = due.iter().map(|&property| worth_of(property)).max()?;
        let spent = due.iter().map(|&property| tried[property]).max()?;
        // One search answers all that is open for little more than the price of one property.
        let properties: Vec<_> = self.open().into_iter().filter(|&property| tried[property] < worth).collect();
        if !has_proof && worth == UNLIMITED {
            return Some((Turn { properties, effort: UNLIMITED }, Rival { cost: UNLIMITED, is_presumed: false }));
        }

        let Cost { least, most } = self.search.as_mut()?.method.cost(&properties)?;
        if least > worth {
            return None;
        }
        let known_cost = least.max(spent);
        let stage = STAGES.iter().find(|stage| stage.effort > known_cost).unwrap_or(&STAGES[STAGES.len() - 1]);
        let believable = if spent == 0 { least.saturating_mul(UNSEEN_GROWTH).max(FIRST_LOOK) } else { UNLIMITED };
        let cost = stage.presumed_cost.min(believable).clamp(least, most);
        let limit = stage.effort.min(worth);
        let effort = if least == most || most <= limit { UNLIMITED } else { limit };
        Some((Turn { properties, effort }, Rival { cost, is_presumed: cost > least.max(FIRST_LOOK) }))
    }

    /// Of the proofs that are worth a try beside this search, the one that has had the least so far.
    fn next_proof(&mut self, open: &[usize], rival: Option<Rival>) -> Option<(usize, Turn)> {
        if rival.is_some_and(|rival| rival.cost < policy::least_rival(self.problem.experience.is_some())) {
            return None;
        }
        let spent = |proof: &Contender| open.iter().map(|&property| proof.tried[property]).min();
        let mut order = Vec::from_iter(0..self.proofs.len());
        order.sort_by_cached_key(|&position| {
            let proof = &self.proofs[position];
            (spent(proof), proof.method.prospect(open))
        });
        order.into_iter().find_map(|position| Some((position, self.turn_of_proof(position, open, rival)?)))
    }

    fn turn_of_proof(&mut self, position: usize, open: &[usize], rival: Option<Rival>) -> Option<Turn> {
        let worth_of = |property: usize| policy::proof_worth(self.role(property));
        let tried = &self.proofs[position].tried;
        let mut properties: Vec<_> = open.iter().copied().filter(|&at| tried[at] < worth_of(at)).collect();
        let worth = properties.iter().map(|&property| worth_of(property)).max()?;
        let spent = properties.iter().map(|&property| tried[property]).min()?;

        let mut effort = match rival {
            Some(rival) => self.stake(position, &properties, rival)?.min(worth),
            None => worth,
        };
        if spent < FIRST_TRY / RETRY_FACTOR {
            effort = effort.min(FIRST_TRY);
        }
        let tried = &self.proofs[position].tried;
        properties.retain(|&at| tried[at] < effort / RETRY_FACTOR && policy::proof_worth(self.role(at)) >= effort);
        (!properties.is_empty()).then_some(Turn { properties, effort })
    }

    fn stake(&mut self, position: usize, properties: &[usize], mut rival: Rival) -> Option<u64> {
        if self.proofs[position].method.prospect(properties) == Prospect::LongShot {
            rival.cost /= LONG_SHOT_FACTOR;
        }
        let Some(experience) = self.problem.experience else { return Some(rival.cost / PROVING_SHARE) };
        let drawn_for = Some((properties.to_vec(), rival.cost));
        if self.proofs[position].last_stake == drawn_for {
            return None;
        }
        self.proofs[position].last_stake = drawn_for;
        experience.stake(self.venture(position, properties), rival)
    }

    fn prove(&mut self, position: usize, turn: &Turn, rival: Option<Rival>) -> Result<(), NoAnswer> {
        let lemmas = self.findings.holding().len();
        let is_proving = &self.problem.budget.progress.is_proving;
        is_proving.store(true, Ordering::Relaxed);
        let ran = self.proofs[position].run(turn, &mut self.findings);
        is_proving.store(false, Ordering::Relaxed);
        ran?;

        if let Some(experience) = self.problem.experience {
            let venture = self.venture(position, &turn.properties);
            if turn.properties.iter().any(|&property| self.findings.is_open(property)) {
                experience.record_failure(venture, turn.effort);
            } else {
                experience.record_success(venture, rival.map_or(LONG_SEARCH, |rival| rival.cost));
            }
        }
        if self.findings.holding().len() > lemmas {
            self.reconsider(Some(position));
        }
        Ok(())
    }

    fn search(&mut self, turn: &Turn) -> Result<(), NoAnswer> {
        let lemmas = self.findings.holding().len();
        if let Some(search) = &mut self.search {
            search.run(turn, &mut self.findings)?;
        }
        if self.findings.holding().len() > lemmas {
            self.reconsider(None);
        }
        Ok(())
    }

    /// A new lemma may be what a stuck proof lacked, so each gets another try, but for the one that found it.
    fn reconsider(&mut self, finder: Option<usize>) {
        for (position, proof) in self.proofs.iter_mut().enumerate() {
            for (property, tried) in proof.tried.iter_mut().enumerate() {
                if Some(position) != finder && *tried == UNLIMITED && proof.method.supports(property).is_ok() {
                    *tried = 0;
                }
            }
        }
    }

    /// A proof counts nothing, so the search adds the counts that are worth their cost.
    fn count(&mut self) -> Result<(), NoAnswer> {
        let worth = match self.problem.wanted {
            Wanted::Verdicts => return Ok(()),
            Wanted::Counterexamples => LONG_SEARCH,
            Wanted::Counts => UNLIMITED,
        };
        for (property, asked) in self.problem.instance.protocol.properties.iter().enumerate() {
            let lacks_count = match self.findings.properties[property].finding {
                Finding::Violated { violations: None, .. } => asked.role == Role::Claim,
                // A search of `closure` or `convergence` counts the legitimate configurations on its way.
                Finding::Holds => asked.of_legitimacy && self.findings.legitimate.is_none(),
                Finding::Violated { .. } | Finding::Undecided(_) => false,
            };
            let Some(search) = self.search.as_mut().filter(|search| lacks_count && search.tried[property] < worth)
            else {
                continue;
            };
            let Some(Cost { least, most }) = search.method.cost(&[property]) else { continue };
            if least < worth && self.problem.budget.check_cancelled().is_ok() {
                let effort = if most <= worth { UNLIMITED } else { worth };
                search.run(&Turn { properties: vec![property], effort }, &mut self.findings)?;
            }
        }
        Ok(())
    }

    fn open(&self) -> Vec<usize> {
        (0..self.findings.properties.len()).filter(|&property| self.findings.is_open(property)).collect()
    }

    fn role(&self, property: usize) -> Role {
        self.problem.instance.protocol.properties[property].role
    }

    fn venture(&self, method: usize, properties: &[usize]) -> Venture {
        let all = &self.problem.instance.protocol.properties;
        Venture { method, properties: properties.iter().map(|&property| all[property].name.clone()).collect() }
    }
}

impl Contender<'_> {
    fn run(&mut self, Turn { properties, effort }: &Turn, findings: &mut Findings) -> Result<(), NoAnswer> {
        let found = match self.method.run(properties, findings, *effort) {
            Ok(found) => found,
            Err(NoAnswer::ResourceLimit(why)) => Findings::undecided(properties.len(), why),
            Err(no_answer) => return Err(no_answer),
        };
        for (&property, known) in properties.iter().zip(&found.properties) {
            // With little effort a proof also looks less hard for a counterexample, so its being stuck is not final.
            let may_do_better = *effort < FIRST_TRY || known.finding == Finding::Undecided(Reason::OutOfEffort.into());
            self.tried[property] = if may_do_better { *effort } else { UNLIMITED };
        }
        findings.merge(properties, found);
        Ok(())
    }
}
