//! Random runs on one network.

use std::time::Instant;

use stabcheck_decide::error::or_limit;
use stabcheck_decide::failure::explain;
use stabcheck_network::Network;
use stabcheck_reference::{End, Simulated};
use stabcheck_results::{Sample, SampleEnd, Simulation};

use stabcheck_decide::Question;
use stabcheck_decide::Result;

pub fn simulate(
    question: &Question,
    network: &Network,
    seed: u64,
    runs: u64,
    max_steps: Option<u64>,
) -> Result<Simulation> {
    let started = Instant::now();
    let limit = max_steps.unwrap_or_else(|| usual_step_limit(question, network));
    let asked = stabcheck_reference::Simulation { seed, runs, max_steps: limit, record: runs == 1 };
    question.resources.install(|budget| {
        let instance = question.instantiate(network)?;
        let simulated = stabcheck_reference::simulate(&instance, &question.task(), &asked, budget);
        let Simulated { samples, run, stopped } =
            or_limit(simulated.map_err(|why| explain(question, why, &instance, budget)))?
                .unwrap_or_else(|stopped| Simulated { stopped: Some(stopped), ..Simulated::default() });
        let setting = question.setting.clone();
        let samples = samples.into_iter().map(sample).collect();
        Ok(Simulation {
            setting,
            instance,
            seed,
            limit,
            samples,
            violation: None,
            run,
            stopped,
            seconds: started.elapsed().as_secs_f64(),
        })
    })
}

/// Without `legitimate` a run has no goal and may never end, so it is kept short enough to read.
fn usual_step_limit(question: &Question, network: &Network) -> u64 {
    if question.protocol.legitimate.is_some() { 100_000.max(1000 * network.nodes() as u64) } else { 100 }
}

fn sample(stabcheck_reference::Sample { steps, moves, rounds, end }: stabcheck_reference::Sample) -> Sample {
    let end = match end {
        End::Legitimate => SampleEnd::Legitimate,
        End::Terminal => SampleEnd::Terminal,
        End::StepLimit => SampleEnd::Limit,
    };
    Sample { steps, moves, rounds, end }
}
