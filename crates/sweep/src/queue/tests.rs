//! The queue against a plain loop, with made-up answers that arrive in random orders.

use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{Rng, SeedableRng};
use stabcheck_network::{Coverage, Family, Ports, Roles, instances};
use stabcheck_results::Verdict;

use super::*;
use crate::record::Verdicts;

fn entries() -> impl Iterator<Item = QueuedGraph> {
    let roles = Roles { root: false, ids: false, fakes: 0 };
    let coverage = Coverage { family: Family::Digraphs, roles, ports: Ports::All, visibility: None };
    let graphs = [2, 3, 3].into_iter().flat_map(|nodes| Family::Digraphs.graphs(nodes).unwrap());
    graphs.zip(0..).map(move |(graph, position)| QueuedGraph {
        record: GraphRecord::new(Place { position, nodes: graph.nodes(), hash: 0 }),
        instances: (position != 3).then(|| Box::new(instances(&graph, &coverage)) as InstanceStream),
        ends_size: position % 5 == 0,
    })
}

fn made_up(seed: u64, place: Place, index: u64, has_all_memory: bool) -> Result<Answer> {
    let answer = |verdict, stopped| Ok(Answer { verdicts: Verdicts(vec![verdict]), stopped, ..Answer::default() });
    let too_large = Some(ResourceLimit::Memory { needed: 2, allowed: 1 });
    match ChaCha8Rng::seed_from_u64(seed << 32 | place.position << 16 | index).next_u32() % 400 {
        0 => Err(Error::input(format!("instance {index} of graph {}", place.position))),
        1..4 => answer(Verdict::Violated, None),
        4..8 => answer(Verdict::Undecided, too_large),
        8..40 if !has_all_memory => answer(Verdict::Undecided, too_large),
        40..60 => Ok(Answer::excluded()),
        _ => answer(Verdict::Holds, None),
    }
}

fn empty_summary() -> Totals {
    Totals::new(["p".to_owned()].into_iter())
}

fn plain(seed: u64, keep_going: bool) -> Result<Totals> {
    let mut summary = empty_summary();
    for QueuedGraph { mut record, instances, .. } in entries() {
        for (network, index) in instances.into_iter().flatten().zip(0..) {
            let has_all_memory = true;
            record.add(network, made_up(seed, record.place, index, has_all_memory)?);
            if record.violation.is_some() {
                break;
            }
        }
        summary.add(record);
        if !keep_going && !summary.violating.is_empty() {
            break;
        }
    }
    summary.methods.clear();
    Ok(summary)
}

fn shuffled(seed: u64, keep_going: bool, threads: usize) -> Result<Totals> {
    let mut queue = JobQueue::new(empty_summary(), threads, keep_going, None);
    let mut random = ChaCha8Rng::seed_from_u64(seed);
    let mut stream = entries();
    let mut running = Vec::new();
    for _ in 0..100_000 {
        match random.next_u32() % 3 {
            0 => match stream.next() {
                Some(entry) => queue.waiting.push_back(Ok(entry)),
                None => queue.stream_ended = true,
            },
            1 => running.extend(queue.take()),
            _ if running.is_empty() => {}
            _ => {
                let job: Job = running.swap_remove(random.next_u32() as usize % running.len());
                let answer = if job.progress.cancelled.load(Ordering::Relaxed) && random.next_u32() % 2 == 0 {
                    Ok(Answer { stopped: Some(ResourceLimit::Cancelled), ..Answer::default() })
                } else {
                    made_up(seed, job.place, job.index, job.threads == threads)
                };
                queue.give_back(job, Some(answer));
            }
        }
        assert!(running.iter().map(|job| job.threads).sum::<usize>() <= threads, "seed {seed}");
        match queue.end {
            Some(SweepEnd::Failed(error)) => return Err(error),
            Some(_) => {
                // These also count the jobs that were started before an earlier one made them needless.
                queue.summary.methods.clear();
                return Ok(queue.summary);
            }
            None => {}
        }
    }
    panic!("seed {seed}: the queue never ends with {threads} threads");
}

#[test]
fn no_order_of_answers_changes_the_result() {
    for seed in 0..200 {
        let keep_going = seed % 2 == 0;
        let expected = format!("{:?}", plain(seed, keep_going));
        for threads in [1, 2, 7] {
            assert_eq!(
                format!("{:?}", shuffled(seed, keep_going, threads)),
                expected,
                "seed {seed}, {threads} threads"
            );
        }
    }
}

#[test]
fn a_lone_instance_gets_all_the_threads() {
    let keep_going = false;
    let mut queue = JobQueue::new(empty_summary(), 8, keep_going, None);
    queue.waiting.extend(entries().map(Ok));
    assert_eq!(queue.take().map(|job| job.threads), Some(8));
    assert!(queue.take().is_none());
}
