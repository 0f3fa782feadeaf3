//! Gives a model's inputs the values of a graph file's attributes, and of `--input`.

use stabcheck_lang::model::{Home, Variable};
use stabcheck_lang::{Protocol, nearest};
use stabcheck_network::{Carrier, Family, InputName, Network, ReadOptions, Reading};
use stabcheck_results::Setting;

use crate::error::{Error, Result};

/// A model's inputs, with the lists of values that `--input` gives.
#[derive(Clone)]
pub struct Inputs {
    declared: Vec<InputName>,
    given: Vec<(String, String)>,
    family: Family,
}

impl Inputs {
    /// Refuses an `--input` that names no input.
    pub fn new(protocol: &Protocol, setting: &Setting) -> Result<Self> {
        let input = |Variable { name, home, .. }: &Variable| {
            let on = if matches!(home, Home::Node { .. }) { Carrier::Nodes } else { Carrier::Edges };
            InputName { name: name.clone(), on }
        };
        let declared: Vec<_> = protocol.variables.iter().filter(|variable| variable.is_input).map(input).collect();
        let unknown = setting.inputs.iter().find(|(name, _)| !declared.iter().any(|input| input.answers_to(name)));
        let Some((name, _)) = unknown else {
            return Ok(Self { declared, given: setting.inputs.clone(), family: protocol.family });
        };
        let names = Vec::from_iter(declared.iter().map(|input| input.name.as_str()));
        let advice = match nearest(name, names.iter().copied()) {
            _ if protocol.constants.iter().any(|it| it.name == *name) => "For a parameter, use --set.".to_owned(),
            Some(near) => format!("Did you mean `{near}`?"),
            None if names.is_empty() => "Declare one as in `input weight: 1..3 on edges`.".to_owned(),
            None => format!("Its inputs are {}.", names.join(", ")),
        };
        Err(Error::input(format!("{} has no input called `{name}`", setting.model)).note(advice))
    }

    fn list_for(&self, input: &InputName) -> Option<&str> {
        self.given.iter().rfind(|(name, _)| input.answers_to(name)).map(|(_, list)| list.as_str())
    }

    /// These options, keeping the attributes that are the model's inputs and that `--input` does not replace.
    pub fn reading(&self, options: &ReadOptions) -> ReadOptions {
        let inputs = self.declared.iter().filter(|input| self.list_for(input).is_none()).cloned().collect();
        ReadOptions { inputs, ..options.clone() }
    }

    /// Adds the values of `--input` to a graph that was read with [`Self::reading`].
    pub fn give(&self, reading: &mut Reading) -> Result<()> {
        for input in &self.declared {
            if let Some(list) = self.list_for(input) {
                reading.give(input, list, self.family).map_err(Error::network)?;
            }
        }
        Ok(())
    }

    /// A sentence for each input that the network leaves open.
    pub fn left_open(&self, network: &Network) -> Vec<String> {
        let open = self.declared.iter().filter(|input| !network.inputs.gives(input));
        open.map(|input| format!("The input `{}` is not given, so it may have any value.", input.name)).collect()
    }
}
