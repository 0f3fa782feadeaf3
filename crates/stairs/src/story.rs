//! The stairs so far, in the words of an outline.

use std::collections::BTreeSet;

use stabcheck_lang::Instance;
use stabcheck_lang::model::VariableId;
use stabcheck_verdict::outline::{Obstacle, Outline, Stair, Stuck};

use crate::slice::Marks;

/// What one slice has shown.
#[derive(Default)]
pub struct News {
    /// The source's conjuncts that hold now.
    pub holding: Vec<String>,
    /// Those that hold now at more of their nodes, but not at all.
    pub partly_holding: Vec<String>,
    /// The targets that are met again and again, each as the subject of a clause.
    pub met: Vec<String>,
    /// The properties that no step breaks any more.
    pub unbroken: Vec<String>,
    pub moving: Marks,
    /// To how many values the slice's variables have come down.
    pub values: Option<u64>,
}

impl News {
    pub fn is_empty(&self) -> bool {
        let lists = [&self.holding, &self.partly_holding, &self.met, &self.unbroken];
        lists.iter().all(|list| list.is_empty()) && self.moving == 0 && self.values.is_none()
    }

    pub fn fact(&self, instance: &Instance) -> String {
        let mut clauses = Vec::new();
        match &self.holding[..] {
            [] => clauses.extend(self.partly_holding.iter().map(|name| format!("part of `{name}` holds"))),
            [name] => clauses.push(format!("`{name}` holds")),
            names => clauses.push(format!("`{}` hold", names.join("` and `"))),
        }
        clauses.extend(self.met.iter().map(|target| format!("{target} holds again and again")));
        clauses.extend(self.unbroken.iter().map(|name| format!("no step breaks `{name}`")));
        let nodes = instance.network.nodes();
        let moving = (0..nodes).filter(|node| self.moving >> node & 1 != 0);
        match &Vec::from_iter(moving.map(|node| instance.network.name(node)))[..] {
            [] => {}
            all if all.len() == nodes => clauses.push("every node keeps moving".to_owned()),
            [node] => clauses.push(format!("node {node} keeps moving")),
            some => clauses.push(format!("nodes {} keep moving", some.join(", "))),
        }
        match self.values {
            Some(0) => clauses.push("no node moves".to_owned()),
            Some(1) if clauses.is_empty() => clauses.push("one state is left".to_owned()),
            Some(values) if clauses.is_empty() => clauses.push(format!("{values} states are left")),
            _ => {}
        }
        clauses.join(", and ")
    }
}

#[derive(Clone)]
pub struct StoryRow {
    pub fact: String,
    pub variables: BTreeSet<VariableId>,
    pub states: u64,
}

impl StoryRow {
    fn stair(&self, instance: &Instance) -> Stair {
        let names = self.variables.iter().map(|variable| instance.protocol.variables[variable.0].name.clone());
        Stair { fact: self.fact.clone(), variables: names.collect(), states: self.states }
    }
}

#[derive(Clone, Default)]
pub struct Story {
    rows: Vec<StoryRow>,
    /// The conjunct that the last row is about, if all that it says is that a part of it holds.
    unfinished: Option<String>,
}

impl Story {
    /// The slices that prove one conjunct at one node after another make one row.
    pub fn add_slice(&mut self, news: &News, mut row: StoryRow) {
        if let Some(name) = self.unfinished.take()
            && (news.holding.contains(&name) || news.holding.is_empty() && news.partly_holding.contains(&name))
            && let Some(earlier) = self.rows.pop()
        {
            row.variables.extend(earlier.variables);
            row.states += earlier.states;
        }
        self.rows.push(row);
        let has_no_more =
            news.holding.is_empty() && news.met.is_empty() && news.unbroken.is_empty() && news.moving == 0;
        if let ([name], true) = (&news.partly_holding[..], has_no_more) {
            self.unfinished = Some(name.clone());
        }
    }

    pub fn add(&mut self, row: StoryRow) {
        self.unfinished = None;
        self.rows.push(row);
    }

    pub fn add_lemma(&mut self, instance: &Instance, property: usize) {
        let fact = format!("the lemma `{}` applies", instance.protocol.properties[property].name);
        if self.rows.iter().all(|row| row.fact != fact) {
            self.add(StoryRow { fact, variables: BTreeSet::new(), states: 0 });
        }
    }

    pub fn outline(&self, instance: &Instance, stuck: Option<(StoryRow, Obstacle)>) -> Outline {
        Outline {
            stairs: self.rows.iter().map(|row| row.stair(instance)).collect(),
            stuck: stuck.map(|(row, obstacle)| Stuck { stair: row.stair(instance), obstacle }),
        }
    }
}
