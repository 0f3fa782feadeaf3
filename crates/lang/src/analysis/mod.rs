//! What can be told of a typed model without running it. Each analysis errs on its safe side.
//!
//! | Module | Asks |
//! |---|---|
//! | [`visibility`] | which ports, roots, directions and identifiers of a graph the model can tell apart |
//! | [`numbering`] | whether it depends on the nodes' numbers |
//! | [`order`] | for both of those, which lists' order can matter |
//! | [`risk`] | for both of those, what may fail, since a failure tells instances apart too |
//! | [`coins`] | whether a `choose` depends on a coin |
//! | [`ghosts`] | what depends on a ghost |
//! | [`identifiers`] | which variables store identifiers |

pub mod coins;
pub mod ghosts;
pub mod identifiers;
pub mod numbering;
mod order;
mod risk;
pub mod visibility;

use crate::edition::Correction;
use crate::model::Protocol;

impl Protocol {
    /// Why a journal of the first edition may be wrong about this protocol.
    pub fn correction(&self) -> Option<Correction> {
        let hid_a_failure = || self.may_fail_by_node_order() || self.may_fail_by_port_numbers();
        self.corrected.or_else(|| hid_a_failure().then_some(Correction::HiddenFailure))
    }
}
