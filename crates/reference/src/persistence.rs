//! `eventually always`, from the end components of all that the starts reach.

use stabcheck_lang::model::Goal;
use stabcheck_semantics::failure::Eval;
use stabcheck_semantics::property::PropertyScope;

use crate::components::EndComponents;
use crate::graph::StateGraph;
use crate::mdp::Mdp;

/// How a run that has come to a state can break the property.
#[derive(Clone, Copy)]
pub(crate) enum Lapse {
    /// The run ends here, where the predicate is false.
    Deadlock,
    /// This choice belongs to a fair end component. The predicate is false here, or on one of its branches.
    Choice(usize),
}

/// For each state, how the property can be broken there, if it can.
pub(crate) fn lapses(
    graph: &StateGraph,
    mdp: &Mdp,
    ends: &EndComponents,
    property_scope: PropertyScope,
    goal: &Goal,
) -> Eval<Vec<Option<Lapse>>> {
    let mut lapses = vec![None; mdp.len()];
    for state in mdp.states() {
        let configuration = mdp.configuration(state);
        match goal {
            Goal::Configuration(predicate) if graph.holds_at(property_scope, configuration, predicate)? => {}
            Goal::Configuration(_) if mdp.is_terminal(state) => lapses[state] = Some(Lapse::Deadlock),
            Goal::Configuration(_) => lapses[state] = ends.choices(mdp, state).next().map(Lapse::Choice),
            Goal::Step(predicate) => {
                for choice in mdp.choices(state) {
                    for branch in mdp.branches(choice) {
                        let holds = graph.holds_over(property_scope, configuration, branch.transition(), predicate)?;
                        if !holds && ends.inside[choice] {
                            lapses[state] = Some(Lapse::Choice(choice));
                        }
                    }
                }
            }
        }
    }
    Ok(lapses)
}
