//! Shares the work between climbing and looking for a counterexample, in rounds that grow.

use stabcheck_diagram::{Diagram, FALSE};
use stabcheck_sat::meter::Limited;
use stabcheck_verdict::outline::Obstacle;
use stabcheck_verdict::{Finding, ResourceLimit, StairsLimit};

use crate::agenda::Agenda;
use crate::climb::{Climb, Conclusion, Demand, Doubt, LivenessCase, Purpose};
use crate::leftover::{Searched, Searcher};
use crate::slice::{HIGHEST_PRICE, Slice};
use crate::slicer::Slicer;
use crate::story::{News, StoryRow};

/// The highest price of a slice in each round, in states.
const ROUNDS: [u64; 5] = [1 << 14, 1 << 17, 1 << 20, 1 << 23, HIGHEST_PRICE];
/// What a search gets in a round for each of those states, which is about what a slice takes.
const BYTES_FOR_A_STATE: u64 = 64;
/// How many of a goal's doubts are searched.
const DOUBTS_TO_SEARCH: usize = 3;

/// For each goal, its property and its conclusion.
pub fn finish(climb: &mut Climb<'_, '_>, searcher: &Searcher<'_>) -> Vec<(usize, Conclusion)> {
    let limit = run(climb, searcher).err();
    let mut conclusions = Vec::new();
    for goal in 0..climb.goals.len() {
        let conclusion = climb.goals[goal].conclusion.take().unwrap_or_else(|| stuck(climb, goal, limit.clone()));
        conclusions.push((climb.goals[goal].property, conclusion));
    }
    conclusions
}

fn run(climb: &mut Climb<'_, '_>, searcher: &Searcher<'_>) -> Limited<()> {
    climb.review(true)?;
    let cache = climb.slicer.cache;
    let key = key_of_plan(climb);
    let mut agenda = Agenda::default();
    agenda.follow(climb, &cache.plan(&key))?;

    let mut is_rest_searched = vec![false; climb.goals.len()];
    for price in ROUNDS {
        let climbed = agenda.climb(climb, price);
        if agenda.has_departed {
            cache.offer_plan(&key, agenda.plan.clone());
        }
        climbed?;
        for goal in climb.open_goals() {
            search_doubts(climb, goal, searcher, price)?;
            let is_past_help = climb.doubts.get(&Purpose::Goal(goal)).is_some_and(|doubt| doubt.hidden == 0);
            if climb.goals[goal].conclusion.is_none() && !is_rest_searched[goal] && (is_past_help || agenda.is_empty())
            {
                is_rest_searched[goal] = search_rest(climb, goal, searcher, price)?;
            }
        }
    }
    Ok(())
}

fn key_of_plan(climb: &Climb<'_, '_>) -> String {
    let task = climb.slicer.task;
    let protocol = &climb.slicer.sets.coordinates.instance.protocol.name;
    let mut goals = Vec::from_iter((0..climb.goals.len()).filter_map(|goal| climb.name(Purpose::Goal(goal))));
    goals.dedup();
    format!("{protocol}, {}, {}: {}", task.scheduler, task.fairness, goals.join(", "))
}

/// Those of a goal and of its conjuncts. The one that hides the least is the likeliest to be real, and among equals
/// the smallest is the lowest stair.
fn doubts_about(climb: &Climb<'_, '_>, goal: usize) -> Vec<Purpose> {
    let conjuncts = climb.goals[goal].conjuncts().iter().map(|&conjunct| Purpose::Conjunct(conjunct));
    let mut purposes = Vec::from_iter([Purpose::Goal(goal)].into_iter().chain(conjuncts));
    purposes.retain(|purpose| climb.doubts.contains_key(purpose));
    purposes.sort_by_key(|purpose| (climb.doubts[purpose].hidden, climb.doubts[purpose].cut.count));
    purposes
}

/// Looks for a counterexample where the slices are in doubt.
fn search_doubts(climb: &mut Climb<'_, '_>, goal: usize, searcher: &Searcher<'_>, price: u64) -> Limited<()> {
    for purpose in doubts_about(climb, goal).into_iter().take(DOUBTS_TO_SEARCH) {
        if climb.doubts[&purpose].searched_for.contains(&goal) {
            continue;
        }
        match search_doubt(climb, goal, purpose, searcher, price)? {
            Searched::Violated(finding) => {
                climb.goals[goal].conclusion = Some(Conclusion { finding, outline: None });
                break;
            }
            Searched::Unfinished => {}
            Searched::Holds | Searched::Useless => {
                climb.doubts.get_mut(&purpose).expect("it was listed").searched_for.push(goal);
            }
        }
    }
    Ok(())
}

/// Searches from one configuration, from which as a rule few others can be reached.
fn search_doubt(
    climb: &mut Climb<'_, '_>,
    goal: usize,
    purpose: Purpose,
    searcher: &Searcher<'_>,
    price: u64,
) -> Limited<Searched> {
    let Climb { slicer, facts, goals, doubts, .. } = climb;
    let Doubt { states, cut, .. } = &doubts[&purpose];
    let LivenessCase { sources, case, .. } = &goals[goal];
    let search = |slicer: &mut Slicer<'_>, searcher: &Searcher<'_>, suspects: &[Diagram]| {
        let sets = &mut slicer.sets;
        let suspects = sets.all(&[sources, suspects].concat())?;
        let Some(values) = sets.example(suspects, &facts.sets)? else { return Ok(Searched::Useless) };
        let start = sets.only(&sets.coordinates.all(), &values)?;
        searcher.search(sets, start, case, price * BYTES_FOR_A_STATE)
    };
    if let Some(lockstep) = searcher.in_lockstep() {
        let slice = Slice { is_synchronous: true, ..slicer.slice(&facts.sets, cut)? };
        let answer = slicer.recurrent(facts, cut, slice, &[], 0)?;
        let recurrent = slicer.sets.of_table(&answer.states, &cut.kept)?;
        if let violated @ Searched::Violated(_) = search(slicer, &lockstep, &[*states, recurrent])? {
            return Ok(violated);
        }
    }
    search(slicer, searcher, &[*states])
}

/// Searches from all the configurations that the facts allow, if they are few enough. Each fair end component is
/// among them, so this finds what no slice can see, such as the K of `bounded:K`. Says whether that is done with.
fn search_rest(climb: &mut Climb<'_, '_>, goal: usize, searcher: &Searcher<'_>, price: u64) -> Limited<bool> {
    let sets = &mut climb.slicer.sets;
    let coordinates = sets.coordinates;
    let rest = sets.all(&climb.facts.sets)?;
    let states = sets.count(rest, &coordinates.all());
    if states > price {
        return Ok(false);
    }
    let bytes = price * BYTES_FOR_A_STATE;
    let case = &climb.goals[goal].case;
    let mut searched = if rest == FALSE { Searched::Holds } else { searcher.search(sets, rest, case, bytes)? };
    let sources = sets.all(&[&climb.goals[goal].sources[..], &[rest]].concat())?;
    if sources != rest && matches!(searched, Searched::Violated(_)) {
        // Only a run from a source is a counterexample, and that there is none proves nothing.
        searched = if sources == FALSE { Searched::Useless } else { searcher.search(sets, sources, case, bytes)? };
        if let Searched::Holds = searched {
            searched = Searched::Useless;
        }
    }
    climb.goals[goal].conclusion = Some(match searched {
        Searched::Unfinished => return Ok(false),
        Searched::Useless => return Ok(true),
        Searched::Violated(finding) => Conclusion { finding, outline: None },
        Searched::Holds => {
            let name = climb.name(Purpose::Goal(goal)).unwrap_or_default();
            let fact = format!("`{name}` holds, by a search of what is left");
            let mut story = climb.story.clone();
            story.add(StoryRow { fact, variables: coordinates.variables(&coordinates.all()), states });
            Conclusion { finding: Finding::Holds, outline: Some(story.outline(coordinates.instance, None)) }
        }
    });
    Ok(true)
}

/// `limit` is what cut the rounds short, if anything did.
fn stuck(climb: &mut Climb<'_, '_>, goal: usize, limit: Option<ResourceLimit>) -> Conclusion {
    let instance = climb.slicer.sets.coordinates.instance;
    let failed = doubts_about(climb, goal).first().and_then(|&purpose| failed_stair(climb, goal, purpose));
    let limit = match (limit, &failed) {
        (Some(limit), _) => limit,
        (None, Some((row, _))) => StairsLimit::Stuck { fact: row.fact.clone() }.into(),
        (None, None) => StairsLimit::TooLarge.into(),
    };
    Conclusion { finding: Finding::Undecided(limit), outline: Some(climb.story.outline(instance, failed)) }
}

fn failed_stair(climb: &mut Climb<'_, '_>, goal: usize, purpose: Purpose) -> Option<(StoryRow, Obstacle)> {
    let coordinates = climb.slicer.sets.coordinates;
    let names = vec![climb.name(purpose)?.to_owned()];
    let news = match (purpose, &climb.goals[goal].demand) {
        (Purpose::Goal(_), Demand::Avoids(_)) => News { unbroken: names, ..News::default() },
        (Purpose::Goal(_), _) => News { met: vec![climb.words_for_target(goal)], ..News::default() },
        _ => News { holding: names, ..News::default() },
    };
    // With no effort left to heed the facts, the slice's own word must do.
    let states = climb.doubts[&purpose].states;
    let sets = &mut climb.slicer.sets;
    let values = sets.example(states, &climb.facts.sets).unwrap_or_else(|_| sets.first(states))?;
    let before = coordinates.configuration(&values);
    let obstacle = match after_breach(climb, goal, &values) {
        Ok(Some(after)) => Obstacle::Step { before, after: coordinates.configuration(&after) },
        Ok(None) | Err(_) => Obstacle::Livelock(before),
    };
    let cut = &climb.doubts[&purpose].cut;
    let fact = news.fact(coordinates.instance);
    Some((StoryRow { fact, variables: coordinates.variables(&cut.kept), states: cut.count }, obstacle))
}

/// The digits after a step from these that the goal must avoid, with nothing hidden.
fn after_breach(climb: &mut Climb<'_, '_>, goal: usize, values: &[u32]) -> Limited<Option<Vec<u32>>> {
    let Demand::Avoids(breaking) = &climb.goals[goal].demand else { return Ok(None) };
    let slicer = &mut *climb.slicer;
    let all = slicer.sets.coordinates.all();
    let here = [slicer.sets.only(&all, values)?];
    let cut = slicer.cut(&here, &all)?;
    if cut.kept != all {
        return Ok(None);
    }
    let forbidden = breaking.steps(&mut slicer.sets)?;
    Ok(slicer.breach(&here, &cut, forbidden, false)?.map(|breach| breach.after))
}
