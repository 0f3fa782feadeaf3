//! A protocol meets a network: its constants, enums and slots.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use stabcheck_lang::instance::{Domain, EnumLayout, Interval, Slot};
use stabcheck_lang::model::{Enum, Home, Span, Type, Variable, VariableId};
use stabcheck_lang::{Input, Instance, Protocol};
use stabcheck_network::Network;
use stabcheck_verdict::Budget;

use crate::distances::parents;
use crate::domains::{domain, enum_layout, floor};
use crate::facts::Facts;
use crate::failure::{Eval, EvalError, Failure, NoValue};
use crate::fault_model;
use crate::indexed::split_rules;
use crate::inputs::give_inputs;
use crate::layouts::lay_out;
use crate::scope::Context;

/// About what a layout takes for each single value in it.
const BYTES_OF_A_MEMBER: u128 = 128;

/// Evaluates a protocol's constants and domains on a network. It does not ask whether the network
/// is in the protocol's family, or meets its `requires`.
///
/// Where the protocol declares a root or identifiers and the network has none, they are node 0 and
/// the nodes' numbers. Where it declares none, the network's are dropped.
pub fn instantiate_within(protocol: &Arc<Protocol>, network: &Network, budget: &Budget) -> Result<Instance, NoValue> {
    InstanceBuilder::new(protocol, network, budget).build().map_err(|error| explain(*error))
}

/// [`instantiate_within`], with no limit on time or memory.
pub fn instantiate(protocol: &Arc<Protocol>, network: &Network) -> Result<Instance, Failure> {
    instantiate_within(protocol, network, &Budget::with_memory(u64::MAX)).map_err(NoValue::into_failure)
}

/// The first `requires` that the network does not meet. Ask this before [`instantiate_within`], which
/// may fail on such a network.
pub fn unmet_requirement_within(
    protocol: &Arc<Protocol>,
    network: &Network,
    budget: &Budget,
) -> Result<Option<Span>, NoValue> {
    if protocol.requires.is_empty() {
        return Ok(None);
    }
    let mut builder = InstanceBuilder::new(protocol, network, budget);
    // A constant may fail on just the networks that a `requires` rules out. So the constants are
    // evaluated only once a line needs one, and their failure counts only if a line is left without a value.
    let mut constants = None;
    for requirement in &protocol.requires {
        if requirement.contains(&mut |part| matches!(part.input(), Input::Constants)) {
            constants.get_or_insert_with(|| builder.constants().and_then(|()| builder.enums()));
        }
        match builder.context().at(&[]).holds(requirement) {
            Ok(true) => {}
            Ok(false) => return Ok(Some(requirement.span)),
            Err(error) => return Err(explain(*constants.and_then(Result::err).unwrap_or(error))),
        }
    }
    Ok(None)
}

/// [`unmet_requirement_within`], with no limit on time or memory.
pub fn unmet_requirement(protocol: &Arc<Protocol>, network: &Network) -> Result<Option<Span>, Failure> {
    unmet_requirement_within(protocol, network, &Budget::with_memory(u64::MAX)).map_err(NoValue::into_failure)
}

fn explain(error: EvalError) -> NoValue {
    match error {
        EvalError::ResourceLimit(stopped) => NoValue::ResourceLimit(stopped),
        other => NoValue::Fails(Failure { configuration: None, ..other.into_failure(Span::default()) }),
    }
}

struct InstanceBuilder {
    instance: Instance,
    facts: Facts,
    budget: Budget,
}

impl InstanceBuilder {
    fn new(protocol: &Arc<Protocol>, network: &Network, budget: &Budget) -> Self {
        let mut network = network.clone();
        network.root = protocol.has_root.then(|| network.root.unwrap_or(0));
        network.ids = protocol.fakes.map(|_| network.ids.take().unwrap_or_else(|| (0..network.nodes()).collect()));
        let instance = Instance {
            protocol: Arc::clone(protocol),
            edges: network.edges(),
            direction: network.direction(protocol.family),
            parents: parents(&network),
            network,
            constants: Vec::new(),
            enums: vec![EnumLayout { variants: Vec::new() }; protocol.enums.len()],
            layouts: vec![BTreeMap::new(); protocol.packings.len()],
            slots: Vec::new(),
            slot_at: Vec::new(),
        };
        Self { instance, facts: Facts::default(), budget: budget.clone() }
    }

    fn build(mut self) -> Eval<Instance> {
        self.constants()?;
        self.enums()?;
        self.layouts()?;
        if let Some(split) = split_rules(self.context())? {
            self.instance.protocol = Arc::new(split);
        }
        self.slots()?;
        give_inputs(&mut self.instance)?;
        self.fault_model()?;
        Ok(self.instance)
    }

    fn context(&self) -> Context<'_> {
        Context { instance: &self.instance, facts: &self.facts, budget: &self.budget }
    }

    fn constants(&mut self) -> Eval<()> {
        for constant in &Arc::clone(&self.instance.protocol).constants {
            let mut value = self.context().at(&[]).fraction(&constant.value);
            if value.as_ref().is_err_and(|error| matches!(**error, EvalError::Unknown(_))) {
                self.enums()?;
                value = self.context().at(&[]).fraction(&constant.value);
            }
            self.instance.constants.push(value?);
        }
        Ok(())
    }

    /// Lays out each enum whose constants and inner enums are known.
    fn enums(&mut self) -> Eval<()> {
        let protocol = Arc::clone(&self.instance.protocol);
        let mut progress = true;
        while std::mem::take(&mut progress) {
            for (index, declared) in protocol.enums.iter().enumerate() {
                if !self.instance.enums[index].variants.is_empty() {
                    continue;
                }
                match self.layouts_of_fields(declared).and_then(|()| enum_layout(&mut self.context().at(&[]), declared))
                {
                    Ok(layout) => {
                        progress |= !layout.variants.is_empty();
                        self.instance.enums[index] = layout;
                    }
                    Err(error) if matches!(*error, EvalError::Unknown(_)) => {}
                    Err(error) => return Err(error),
                }
            }
        }
        Ok(())
    }

    fn layouts_of_fields(&mut self, declared: &Enum) -> Eval<()> {
        for variant in &declared.variants {
            for field in &variant.fields {
                let Type::Packed(id, _) = field else { continue };
                let span = self.instance.protocol.packings[id.0].span;
                let layout = lay_out(&mut self.context().at(&[]), field, &variant.name, span)?;
                self.instance.layouts[id.0].insert(0, layout);
            }
        }
        Ok(())
    }

    /// Lays out the collections of the variables, at the nodes that have them.
    fn layouts(&mut self) -> Eval<()> {
        let protocol = Arc::clone(&self.instance.protocol);
        let mut bytes = 0;
        for (index, variable) in protocol.variables.iter().enumerate() {
            let (&Type::Packed(id, _), None) = (&variable.ty, protocol.original_of(VariableId(index))) else {
                continue;
            };
            for owner in 0..self.instance.network.nodes() {
                let mut scope = self.context().at_node(&[], owner);
                if self.instance.layout(id, owner).is_some()
                    || !variable.exists.as_ref().map_or(Ok(true), |exists| scope.holds(exists))?
                {
                    continue;
                }
                let layout = lay_out(&mut scope, &variable.ty, &variable.name, variable.span)?;
                bytes += BYTES_OF_A_MEMBER * u128::from(layout.width());
                self.budget.afford(bytes)?;
                self.budget.check_cancelled()?;
                self.instance.layouts[id.0].insert(if protocol.packings[id.0].per_node { owner } else { 0 }, layout);
            }
        }
        Ok(())
    }

    fn slots(&mut self) -> Eval<()> {
        let context = self.context();
        let variables = &context.instance.protocol.variables;
        let places = |variable: &Variable| match variable.home {
            Home::Node { .. } => context.nodes(),
            Home::Register | Home::OutPort | Home::InPort | Home::Channel { .. } => context.instance.edges.len(),
        };
        let mut bytes = variables.iter().map(places).sum::<usize>() * size_of::<Option<usize>>();
        context.budget.afford(bytes as u128)?;
        let mut slot_at: Vec<_> = variables.iter().map(|variable| vec![None; places(variable)]).collect();
        let mut slots = Vec::new();
        let mut scope = context.at(&[]);
        let mut in_order: Vec<_> = variables.iter().enumerate().collect();
        in_order.sort_by_key(|&(index, _)| context.instance.protocol.corruption(VariableId(index)));
        for owner in 0..context.nodes() {
            scope.locals.clear();
            scope.become_node(owner);
            for &(index, variable) in &in_order {
                scope.turn()?;
                if !variable.exists.as_ref().map_or(Ok(true), |exists| scope.holds(exists))? {
                    continue;
                }
                for at in owned(context, &variable.home, owner) {
                    if let Some(shared) = twin(context.instance, variable, at).and_then(|twin| slot_at[index][twin]) {
                        slot_at[index][at] = Some(shared);
                        continue;
                    }
                    slot_at[index][at] = Some(slots.len());
                    // A copy gets the domain of its original, once all of those are known.
                    let (domain, floor) = match context.instance.protocol.original_of(VariableId(index)) {
                        Some(_) => (Domain::Range(Interval { low: 0, size: 1 }), None),
                        None => (domain(&mut scope, variable)?, floor(&mut scope, variable)?),
                    };
                    // A growing list holds up to twice its length.
                    bytes += 2 * size_of::<Slot>();
                    if let Domain::Nodes(nodes) = &domain {
                        bytes += size_of_val(nodes.as_slice());
                    }
                    context.budget.afford(bytes as u128)?;
                    scope.turn()?;
                    slots.push(Slot {
                        variable: VariableId(index),
                        at,
                        owner,
                        domain,
                        is_input: variable.is_input,
                        floor,
                    });
                }
            }
        }
        self.instance.slots = slots;
        self.instance.slot_at = slot_at;
        Ok(())
    }

    fn fault_model(&mut self) -> Eval<()> {
        let Protocol { ghosts, byzantine, stale_reads, .. } = &*self.instance.protocol;
        if ghosts.is_empty() && byzantine.is_none() && stale_reads.is_none() {
            return Ok(());
        }
        let slots = fault_model::slots(self.context())?;
        let positions: HashMap<_, _> =
            slots.iter().enumerate().map(|(new, slot)| ((slot.variable, slot.at), new)).collect();
        for position in self.instance.slot_at.iter_mut().flatten() {
            let old = position.map(|old| &self.instance.slots[old]);
            *position = old.and_then(|slot| positions.get(&(slot.variable, slot.at)).copied());
        }
        self.instance.slots = slots;
        Ok(())
    }
}

/// The opposite edge, if it has the same value of this variable.
fn twin(instance: &Instance, variable: &Variable, at: usize) -> Option<usize> {
    if !variable.is_input || !matches!(variable.home, Home::Register) || instance.protocol.family.is_directed() {
        return None;
    }
    let (source, target) = instance.edges[at];
    instance.edge(target, source)
}

/// The nodes or edges at which a node owns a variable, ascending.
fn owned(context: Context, home: &Home, owner: usize) -> Vec<usize> {
    let Some(side) = home.side() else { return vec![owner] };
    let mut edges: Vec<_> =
        context.facts.around(context.instance, side, owner).iter().map(|&edge| edge as usize).collect();
    edges.sort_unstable();
    edges
}
