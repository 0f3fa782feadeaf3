//! The shell command that asks a question again.

use stabcheck_network::Network;

use crate::Setting;

/// What the name of a built-in model's source begins with.
pub const BUILT_IN_FOLDER: &str = "<built-in>/";

impl Setting {
    /// Such as `stabcheck check dijkstra --graph '0>1,1>0' --set K=2`. It leaves out a scheduler or a fairness
    /// that is `None`. The network has the inputs.
    pub fn command(&self, verb: &str, network: &Network) -> String {
        let mut flags: Vec<_> = self.set.iter().map(|(name, value)| ("--set", format!("{name}={value}"))).collect();
        flags.extend(self.scheduler.map(|scheduler| ("--scheduler", scheduler.to_string())));
        flags.extend(self.fairness.map(|fairness| ("--fairness", fairness.to_string())));
        flags.extend(self.fault_model.flags());
        flags.extend(self.properties.iter().map(|name| ("--property", name.clone())));
        flags.extend(self.prove.iter().map(|property| ("--prove", property.clone())));
        flags.extend(self.from.iter().map(|predicate| ("--from", predicate.clone())));
        flags.extend(self.until.iter().map(|predicate| ("--until", predicate.clone())));
        flags.extend((!self.start.is_empty()).then(|| ("--start", self.start.join("; "))));
        flags.extend(self.max_value.map(|most| ("--max-value", most.to_string())));

        let mut command = format!("stabcheck {verb} {} {}", quoted(&self.model_argument()), network.arguments());
        for (flag, value) in flags {
            // A value that begins with a dash would be taken for a flag.
            command += &format!(" {flag}{}{}", if value.starts_with('-') { '=' } else { ' ' }, quoted(&value));
        }
        if let Some(lies) = self.fault_model.lies {
            command += &format!(" --{}", lies.word());
        }
        command + if self.force { " --force" } else { "" }
    }

    fn model_argument(&self) -> String {
        let name = self.sources.first().map_or(&self.model, |main| &main.name);
        match name.strip_prefix(BUILT_IN_FOLDER) {
            Some(file) => file.trim_end_matches(".stab").to_owned(),
            None if name.starts_with('-') => format!("./{name}"),
            None => name.clone(),
        }
    }
}

/// One word of a POSIX shell, which expands to exactly this text.
fn quoted(text: &str) -> String {
    let is_plain = |letter: char| letter.is_ascii_alphanumeric() || "_-./:=+".contains(letter);
    if !text.is_empty() && text.chars().all(is_plain) {
        text.to_owned()
    } else {
        format!("'{}'", text.replace('\'', r"'\''"))
    }
}
