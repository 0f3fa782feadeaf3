//! Terms need finite ranges, so each number without a bound gets a cap. To pass it is a failure of the terms, and
//! not of the model: whoever meets one asks the interpreter.

use std::sync::Arc;

use stabcheck_lang::instance::{Domain, Interval};
use stabcheck_lang::model::{Form, Property, Role};
use stabcheck_lang::{Instance, Protocol};

/// A cap leaves this many times the room that the starts take.
const GROWTH: u64 = 4;
/// On top of that it leaves this many values, and one for each node.
const SLACK: u64 = 16;

pub(crate) fn has_caps(instance: &Instance) -> bool {
    instance.slots.iter().any(|slot| slot.floor.is_some())
}

/// The instance with its caps, and with another protocol that has the same variables.
pub(crate) fn capped(instance: &Instance, protocol: Protocol) -> Instance {
    let mut capped = Instance { protocol: Arc::new(protocol), ..instance.clone() };
    for slot in &mut capped.slots {
        if let Some(floor) = slot.floor {
            let largest_start = slot.domain.value(slot.domain.size() - 1);
            let room = largest_start.abs_diff(floor).saturating_mul(GROWTH);
            let size = room.saturating_add(SLACK + instance.network.nodes() as u64);
            let size = size.min(i64::MAX.abs_diff(floor));
            slot.domain = Domain::Range(Interval { low: floor, size });
        }
    }
    capped
}

/// A property that serves only to have its predicate unrolled.
pub(crate) fn carrier(form: Form) -> Property {
    Property {
        name: String::new(),
        text: String::new(),
        bindings: Vec::new(),
        form,
        of_legitimacy: false,
        role: Role::Probe,
    }
}
