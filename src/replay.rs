//! Confirming the counterexamples of a saved report with the reference interpreter alone.

use stabcheck_report::{Document, SavedCheck};
use stabcheck_semantics::Unconfirmed;

use stabcheck_decide::Question;
use stabcheck_decide::Resources;
use stabcheck_decide::{Error, Result};

pub const LARGEST_REPORT: u64 = 1024 * stabcheck_decide::MIB;

pub struct Replay {
    /// Which counterexample it is, as a phrase.
    pub subject: String,
    pub result: Result<(), Unconfirmed>,
}

pub fn replay(name: &str, bytes: &[u8], resources: &Resources) -> Result<Vec<Replay>> {
    let document = Document::read(bytes).map_err(|malformed| Error::input(format!("{name}: {malformed}")))?;
    let mut replays = Vec::new();
    for check in document.checks {
        replays.extend(replay_check(check, resources)?);
    }
    Ok(replays)
}

fn replay_check(check: SavedCheck, resources: &Resources) -> Result<Vec<Replay>> {
    let SavedCheck { setting, network, counterexamples, .. } = check;
    let model = &setting.model;
    let scheduler = setting.scheduler();
    let fairness = setting.fairness();
    let nodes = network.nodes();
    let context = format!("of {model} on {nodes} nodes ({scheduler}, {fairness})");
    let question = Question::new(setting, resources)?;
    resources.install(|budget| {
        let instance = match question.objection(&network)?.filter(|_| !question.setting.force) {
            Some(objection) => Err(Unconfirmed::Rejected(objection)),
            None => Ok(question.instantiate(&network)?),
        };
        let replays = counterexamples.iter().map(|saved| {
            let result = instance.as_ref().map_err(Clone::clone).and_then(|instance| {
                let resolved = saved.resolve(instance).map_err(|why| Unconfirmed::Rejected(why.to_string()));
                let (property, counterexample) = resolved?;
                stabcheck_reference::replay(instance, &question.task(), property, &counterexample, budget)
            });
            Replay { subject: format!("the counterexample to {} {context}", saved.property), result }
        });
        Ok(replays.collect())
    })
}
