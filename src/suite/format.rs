//! Reading the claims of a suite; `docs/suites.md` describes the keys.

use std::path::{Path, PathBuf};
use std::str::FromStr;

use stabcheck_lang::{Atomicity, Fairness, FaultModel, Lies, Scheduler, Source};
use stabcheck_network::{Columns, Family, GraphFormat, ReadOptions};
use stabcheck_results::{Setting, Verdict};
use stabcheck_verdict::Unit;

use super::keys::{self, Item, Keys};
use super::number::Expected;
use crate::error::message;
use crate::model::Edit;
use crate::start;
use stabcheck_decide::Result;
use stabcheck_decide::graph::GraphArgument;
use stabcheck_decide::measure::WrittenBound;
use stabcheck_sweep::{Graphs, PORTS, Scope, parse_size, parse_sizes};

const QUESTION: &[&str] = &[
    "model",
    "scheduler",
    "fairness",
    "from",
    "start",
    "force",
    "byzantine",
    "byzantine-at",
    "broadcast",
    "equivocating",
    "atomicity",
    "input",
    "max-value",
];
const PROPERTIES: &[&str] = &["properties", "prove"];
/// These add to what is inherited, where the others replace it.
const CHANGES: &[&str] = &["set", "edits"];
const LISTED: &[&str] = &["graph", "graphs", "root", "ids", "reversed", "as-listed", "graph-format", "columns"];
const SWEPT: &[&str] = &["up-to", "nodes", "sweep", "family", "ports"];
const NETWORKS: &[&str] = &["graph", "graphs", "up-to", "nodes", "sweep"];
const RESULT: &[&str] = &["expect", "violations", "violating", "measure", "largest", "node", "value", "bound", "until"];
const LABELS: &[&str] = &["name", "reason"];

pub struct File {
    pub title: Option<String>,
    pub claims: Vec<Claim>,
}

pub struct Claim {
    pub name: String,
    pub reason: Option<String>,
    /// Absent if there is nothing to check.
    pub test: Option<Test>,
}

pub struct Test {
    pub folder: PathBuf,
    pub model: String,
    pub edits: Vec<Edit>,
    /// One for each scheduler and fairness.
    pub settings: Vec<Setting>,
    pub networks: Networks,
    pub expectation: Expectation,
}

#[derive(Clone)]
pub enum Networks {
    Listed(Vec<GraphArgument>),
    Swept(Scope),
}

#[derive(Clone)]
pub enum Target {
    Graph(GraphArgument),
    Sweep(Scope),
}

pub enum Expectation {
    Holds,
    /// No violation lies within the model's assumptions, but a run may break them.
    HoldsWhile,
    Violated,
    /// Whether all of these hold, or each is violated.
    Bounds(Vec<WrittenBound>, Verdict),
    Values(Subject, Vec<(Target, Expected)>),
}

#[derive(Clone)]
pub enum Subject {
    Time(Unit),
    Configurations,
    Legitimate,
    /// Of this node, or of the one with the most.
    NodeStates(Option<usize>),
    Largest(String),
    Violations,
    ViolatingGraphs,
}

impl Networks {
    pub fn targets(&self) -> Vec<Target> {
        match self {
            Self::Listed(graphs) => graphs.iter().cloned().map(Target::Graph).collect(),
            Self::Swept(scope) => vec![Target::Sweep(scope.clone())],
        }
    }
}

pub fn read(source: &Source) -> Result<File> {
    let document = keys::parse(source)?;
    let top = Item::new(source, &document).keys(&[&["title", "defaults", "claim"]])?;
    let defaults = top.read("defaults", |item| item.keys(&[QUESTION, PROPERTIES, CHANGES, LISTED, SWEPT]))?;
    let folder = Path::new(&source.name).parent().unwrap_or(Path::new(""));
    let mut reader = SuiteReader { folder, claims: Vec::new(), names: Default::default() };
    top.list("claim", |item| reader.claim(item, defaults.as_ref()))?;
    if reader.claims.is_empty() {
        return Err(top.whole.error("the suite has no `[[claim]]`, so there is nothing to check"));
    }
    Ok(File { title: top.read("title", Item::text)?, claims: reader.claims })
}

struct SuiteReader<'a> {
    folder: &'a Path,
    claims: Vec<Claim>,
    names: std::collections::HashSet<String>,
}

impl SuiteReader<'_> {
    fn claim(&mut self, item: Item, defaults: Option<&Keys>) -> Result<()> {
        let common = [LABELS, QUESTION, PROPERTIES, CHANGES, LISTED, SWEPT, RESULT].concat();
        let own = item.keys(&[&common, &["broken", "nothing-to-check"]])?;
        let name = own.require("name")?.text()?;
        if let Some(reason) = own.read("nothing-to-check", Item::text)? {
            own.forbid(&[&common[1..], &["broken"]].concat(), "cannot go with `nothing-to-check`")?;
            return self.add(&own, Claim { name, reason: Some(reason), test: None });
        }
        let mut lineage = Vec::from_iter(defaults.cloned());
        lineage.push(own.clone());
        self.add_test(name.clone(), &lineage, Verdict::Holds)?;
        own.list("broken", |item| {
            let variant = item.keys(&[&common])?;
            let name = format!("{name}, broken: {}", variant.require("name")?.text()?);
            self.add_test(name, &[&lineage[..], &[variant]].concat(), Verdict::Violated)
        })?;
        Ok(())
    }

    /// `lineage` has the tables from the most general to the claim's own. `by_default` is the verdict that is
    /// expected if there is no `expect`.
    fn add_test(&mut self, name: String, lineage: &[Keys], by_default: Verdict) -> Result<()> {
        let keys = lineage[1..].iter().cloned().fold(lineage[0].clone(), |parent, child| inherit(child, &parent));
        let networks = networks(&keys, self.folder)?;
        let edits = lineage.iter().map(|keys| keys.list("edits", edit)).collect::<Result<Vec<_>>>()?.concat();
        let test = Test {
            folder: self.folder.to_owned(),
            model: keys.require("model")?.text()?,
            settings: settings(&keys, parameters(lineage)?, &edits, self.folder)?,
            expectation: expectation(&keys, &networks, by_default)?,
            edits,
            networks,
        };
        self.add(&keys, Claim { name, reason: keys.read("reason", Item::text)?, test: Some(test) })
    }

    fn add(&mut self, keys: &Keys, claim: Claim) -> Result<()> {
        if claim.name.trim().is_empty() {
            return Err(keys.require("name")?.error("the name is empty"));
        }
        if !self.names.insert(claim.name.clone()) {
            return Err(keys.require("name")?.error("an earlier claim has this name"));
        }
        self.claims.push(claim);
        Ok(())
    }
}

fn inherit<'a>(mut child: Keys<'a>, parent: &Keys<'a>) -> Keys<'a> {
    child.inherit(parent, QUESTION);
    let takes_properties = !child.has_any(&["measure", "largest", "bound"]);
    if takes_properties && !child.has_any(PROPERTIES) {
        child.inherit(parent, PROPERTIES);
    }
    if !child.has_any(NETWORKS) {
        child.inherit(parent, NETWORKS);
    }
    let is_listed = child.has_any(&["graph", "graphs"]);
    let swept: &[&str] = if child.has_any(&["sweep"]) { &["ports"] } else { &["family", "ports"] };
    child.inherit(parent, if is_listed { &LISTED[2..] } else { swept });
    child
}

fn parameters(lineage: &[Keys]) -> Result<Vec<(String, String)>> {
    let mut set: Vec<(String, String)> = Vec::new();
    let mut tables: Vec<_> = lineage.iter().rev().filter_map(|keys| Some((String::new(), keys.get("set")?))).collect();
    while let Some((prefix, table)) = tables.pop() {
        for (name, value) in table.entries()? {
            // TOML reads a part's parameter, `coin.M`, as a table within the table.
            let name = format!("{prefix}{name}");
            if value.is_table() {
                tables.push((format!("{name}."), value));
            } else {
                set.retain(|(earlier, _)| *earlier != name);
                set.push((name, value.scalar()?));
            }
        }
    }
    Ok(set)
}

/// `{ weight = [2, 1, 3] }`, as `--input` spells it.
fn inputs(table: Item) -> Result<Vec<(String, String)>> {
    table
        .entries()?
        .into_iter()
        .map(|(name, values)| Ok((name.to_owned(), values.each(Item::scalar)?.join(","))))
        .collect()
}

fn edit(item: Item) -> Result<Edit> {
    let keys = item.keys(&[&["file", "replace", "with"]])?;
    let replace = keys.require("replace")?.text()?;
    let with = keys.require("with")?.text()?;
    if replace.is_empty() || replace == with {
        return Err(keys.require("replace")?.error("this edit changes nothing"));
    }
    Ok(Edit { file: keys.read("file", Item::text)?, replace, with })
}

fn settings(keys: &Keys, set: Vec<(String, String)>, edits: &[Edit], folder: &Path) -> Result<Vec<Setting>> {
    fn choices<T: FromStr<Err = String>>(keys: &Keys, key: &str) -> Result<Vec<Option<T>>> {
        let listed = keys.list(key, |item| item.parse(T::from_str).map(Some))?;
        Ok(if listed.is_empty() { vec![None] } else { listed })
    }
    let schedulers = choices::<Scheduler>(keys, "scheduler")?;
    let fairnesses = choices::<Fairness>(keys, "fairness")?;
    if schedulers.len() * fairnesses.len() > 100 {
        return Err(keys.whole.error("a claim takes at most 100 pairs of a scheduler and a fairness"));
    }
    let setting = Setting {
        set,
        is_edited: !edits.is_empty(),
        properties: keys.list("properties", Item::text)?,
        prove: keys.list("prove", Item::text)?,
        inputs: keys.read("input", inputs)?.unwrap_or_default(),
        max_value: keys.read("max-value", |item| item.parse(i64::from_str))?,
        from: keys.read("from", Item::text)?,
        start: keys
            .list("start", |item| item.parse(|text| start::entries(text, folder).map_err(|it| message(&it))))?
            .concat(),
        until: keys.read("until", Item::text)?,
        force: keys.read("force", Item::boolean)?.unwrap_or(false),
        fault_model: FaultModel {
            byzantine: keys.read("byzantine", |item| item.parse(u32::from_str))?,
            byzantine_at: keys.list("byzantine-at", Item::scalar)?,
            lies: lies(keys)?,
            atomicity: keys.read("atomicity", |item| item.parse(Atomicity::from_str))?,
        },
        ..Setting::default()
    };
    let pairs = schedulers.iter().flat_map(|&scheduler| fairnesses.iter().map(move |&fairness| (scheduler, fairness)));
    Ok(pairs.map(|(scheduler, fairness)| Setting { scheduler, fairness, ..setting.clone() }).collect())
}

fn lies(keys: &Keys) -> Result<Option<Lies>> {
    let mut chosen = None;
    for lies in Lies::ALL {
        if keys.read(lies.word(), Item::boolean)? == Some(true) && chosen.replace(lies).is_some() {
            return Err(keys.require(lies.word())?.error("`equivocating` cannot go with `broadcast`"));
        }
    }
    Ok(chosen)
}

fn networks(keys: &Keys, folder: &Path) -> Result<Networks> {
    let graphs = match keys.at_most_one(NETWORKS)? {
        None => return Err(keys.whole.error("this needs networks: `graph`, `graphs`, `up-to`, `nodes` or `sweep`")),
        Some(("up-to", item)) => Graphs::Sizes(2..=item.parse(parse_size)?),
        Some(("nodes", item)) => Graphs::Sizes(item.parse(parse_sizes)?),
        Some(("sweep", item)) => {
            keys.forbid(&["family"], "goes with `up-to` or `nodes`")?;
            let file = folder.join(item.text()?);
            // A claim may read its graphs several times, so a pipe will not do.
            if !file.is_file() {
                return Err(item.error(format!("there is no file {}", file.display())));
            }
            Graphs::File(file.to_string_lossy().into_owned())
        }
        Some((_, item)) => {
            keys.forbid(SWEPT, "goes with `up-to`, `nodes` or `sweep`")?;
            let root = keys.read("root", Item::scalar)?;
            let ids = keys.read("ids", |ids| ids.each(Item::scalar))?.map(|ids| ids.join(","));
            let reversed = keys.read("reversed", Item::boolean)?.unwrap_or(false);
            let reading = ReadOptions {
                format: keys.read("graph-format", |item| item.parse(GraphFormat::from_str))?,
                columns: keys.read("columns", |item| item.parse(Columns::from_str))?,
                ..ReadOptions::default()
            };
            // A count of violations is that of one instance.
            let as_listed = keys.has_any(&["violations"]) || keys.read("as-listed", Item::boolean)?.unwrap_or(false);
            let shared = GraphArgument { text: String::new(), reading, reversed, root, ids, as_listed };
            let graph = |item: Item| Ok(GraphArgument { text: item.text()?, ..shared.clone() }.within(folder));
            return item.each(graph).map(Networks::Listed);
        }
    };
    keys.forbid(
        &[LISTED, &["node"]].concat(),
        "goes with `graph` or `graphs`; a sweep tries every node in every role",
    )?;
    let family = keys.read("family", |item| item.parse(Family::from_str))?;
    let ports = keys.read("ports", |item| item.one_of(&PORTS))?;
    Ok(Networks::Swept(Scope { family, ports: ports.unwrap_or_default(), ..Scope::of(graphs) }))
}

fn expectation(keys: &Keys, networks: &Networks, by_default: Verdict) -> Result<Expectation> {
    let words = [("holds", Verdict::Holds), ("holds-while", Verdict::Undecided), ("violated", Verdict::Violated)];
    let verdict = keys.read("expect", |item| item.one_of(&words))?;
    let chosen = keys.at_most_one(&["violations", "violating", "measure", "largest", "bound"])?;
    if !keys.has_any(&["measure", "bound"]) {
        keys.forbid(&["until"], "needs `measure` or `bound`")?;
    }
    if let (Some((key, _)), Some(Verdict::Undecided)) = (chosen, verdict) {
        return Err(keys.require("expect")?.error(format!("`holds-while` cannot go with `{key}`")));
    }
    let (subject, item) = match (chosen, networks) {
        (Some(("violations", item)), Networks::Swept(_)) => {
            return Err(item.error("`violations` is for listed networks; a sweep has `violating`"));
        }
        (Some(("violating", item)), Networks::Listed(_)) => {
            return Err(item.error("`violating` is for sweeps; listed networks have `violations`"));
        }
        (Some(("violations", item)), _) => (Subject::Violations, item),
        (Some(("violating", item)), _) => (Subject::ViolatingGraphs, item),
        (Some(("bound", item)), _) => {
            keys.forbid(&["properties", "prove", "value", "node"], "cannot go with `bound`")?;
            let bounds = item.each(|bound| bound.parse(WrittenBound::from_str))?;
            return Ok(Expectation::Bounds(bounds, verdict.unwrap_or(by_default)));
        }
        (Some((key, item)), _) => {
            keys.forbid(&["expect", "properties", "prove"], &format!("cannot go with `{key}`"))?;
            (subject(keys, key, item)?, keys.require("value")?)
        }
        (None, _) => {
            keys.forbid(&["value", "node"], "needs `measure` or `largest`")?;
            return Ok(match verdict.unwrap_or(by_default) {
                Verdict::Holds => Expectation::Holds,
                Verdict::Undecided => Expectation::HoldsWhile,
                Verdict::Violated => Expectation::Violated,
            });
        }
    };
    let cases = cases(item, networks, &subject)?;
    if matches!(subject, Subject::Violations | Subject::ViolatingGraphs) {
        keys.forbid(&["value", "node"], "needs `measure` or `largest`")?;
        let has_violation = cases.iter().any(|(_, count)| count.to_string() != "0");
        if verdict.is_some_and(|verdict| (verdict == Verdict::Violated) != has_violation) {
            return Err(item.error("this contradicts `expect`"));
        }
    }
    Ok(Expectation::Values(subject, cases))
}

fn subject(keys: &Keys, key: &str, item: Item) -> Result<Subject> {
    let node = keys.read("node", |item| item.parse(|text| text.parse().map_err(|_| "expected a node's number")))?;
    let subject = match key {
        "largest" => Subject::Largest(item.text()?),
        _ => item.one_of(&[
            ("steps", Subject::Time(Unit::Steps)),
            ("moves", Subject::Time(Unit::Moves)),
            ("rounds", Subject::Time(Unit::Rounds)),
            ("configurations", Subject::Configurations),
            ("legitimate", Subject::Legitimate),
            ("node-states", Subject::NodeStates(node)),
        ])?,
    };
    if !matches!(subject, Subject::Time(_)) {
        keys.forbid(&["until"], "goes with a time: `steps`, `moves` or `rounds`")?;
    }
    if !matches!(subject, Subject::NodeStates(_)) {
        keys.forbid(&["node"], "goes with `measure = \"node-states\"`")?;
    }
    Ok(subject)
}

/// Pairs each expected value with the network, or the networks of one size, that it is about.
fn cases(values: Item, networks: &Networks, subject: &Subject) -> Result<Vec<(Target, Expected)>> {
    let number = |item: Item| match item.parse(Expected::from_str)? {
        number if number.is_rounded() && !matches!(subject, Subject::Time(_)) => {
            Err(item.error("this value is exact: write an integer, or a fraction such as \"7/2\""))
        }
        number => Ok(number),
    };
    let targets = networks.targets();
    match networks {
        Networks::Swept(Scope { graphs: Graphs::File(_), .. }) if values.is_table() || values.is_list() => {
            Err(values.error("give one value, which is for the whole file"))
        }
        Networks::Swept(scope) if values.is_table() => {
            let mut sizes = Vec::new();
            for (key, item) in values.entries()? {
                let nodes = parse_size(key).ok().filter(|nodes| scope.has_size(*nodes));
                let nodes = nodes.ok_or_else(|| item.error(format!("`{key}` is not a size that the claim covers")))?;
                sizes.push((nodes, number(item)?));
            }
            if sizes.is_empty() {
                return Err(values.error("the table is empty"));
            }
            sizes.sort_by_key(|(nodes, _)| *nodes);
            let of_size = |nodes| Target::Sweep(Scope { graphs: Graphs::Sizes(nodes..=nodes), ..scope.clone() });
            Ok(sizes.into_iter().map(|(nodes, number)| (of_size(nodes), number)).collect())
        }
        Networks::Swept(_) if values.is_list() => Err(values.error("give each value's size, as in { 3 = 1, 4 = 2 }")),
        Networks::Listed(_) if values.is_table() => Err(values.error("give a list, with one value for each network")),
        Networks::Listed(_) if values.is_list() => match values.each(number)? {
            numbers if numbers.len() == targets.len() => Ok(targets.into_iter().zip(numbers).collect()),
            numbers => Err(values.error(format!("there are {} values for {} networks", numbers.len(), targets.len()))),
        },
        _ => number(values).map(|number| targets.into_iter().map(|target| (target, number.clone())).collect()),
    }
}
