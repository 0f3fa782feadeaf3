//! The inputs whose values come with the network.

use stabcheck_lang::Instance;
use stabcheck_lang::instance::Slot;
use stabcheck_lang::model::{Home, Variable};

use crate::failure::{Eval, EvalError, Failure};
use crate::notation::Notation;

/// Narrows each slot of a given input to its one value.
pub fn give_inputs(instance: &mut Instance) -> Eval<()> {
    let mut given = Vec::new();
    for (index, variable) in instance.protocol.variables.iter().enumerate().filter(|(_, variable)| variable.is_input) {
        let failure =
            |message| EvalError::Fails(Failure { span: variable.span, message, node: None, configuration: None });
        let texts = match variable.home {
            Home::Node { .. } => instance.network.node_input(&variable.name),
            _ => instance.network.edge_input(&variable.name),
        };
        let Some(texts) = texts.map_err(failure)? else { continue };
        let notation = Notation::new(instance);
        for (position, slot) in instance.slots.iter().enumerate().filter(|(_, slot)| slot.variable.0 == index) {
            let value = notation.parse(&variable.ty, slot.owner, texts[slot.at]);
            let value = value.filter(|&value| slot.domain.position(value).is_some());
            given.push((position, value.ok_or_else(|| failure(outside(instance, variable, slot, texts[slot.at])))?));
        }
    }
    for (position, value) in given {
        instance.slots[position].domain.narrow_to(value);
    }
    Ok(())
}

fn outside(instance: &Instance, variable: &Variable, slot: &Slot, text: &str) -> String {
    let place = match variable.home {
        Home::Node { .. } => format!("at node {}", instance.network.name(slot.at)),
        _ => {
            let (source, target) = instance.edges[slot.at];
            format!("on the edge {}", instance.network.edge_name(source, target))
        }
    };
    let shown: String = text.chars().take(40).flat_map(char::escape_debug).collect();
    let values = Notation::new(instance).values(&variable.ty, &slot.domain);
    format!("the input `{}` is `{shown}` {place}, outside its type: {values}", variable.name)
}
