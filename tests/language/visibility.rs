//! What a protocol is said not to see of a numbering must change no count.

use std::collections::BTreeMap;
use std::sync::Arc;

use stabcheck_lang::{Protocol, Scheduler};
use stabcheck_network::PortOrder::{self, Cyclic, Seen, Unseen};
use stabcheck_network::{Coverage, Ports, Roles};

use crate::{file, protocol, proving, request, violations_on};

/// Groups every numbering of a graph by what is visible of it, and says how many answers there are.
#[track_caller]
fn answers(protocol: &Arc<Protocol>, graph: &str) -> usize {
    let visible = |ports: &[Vec<usize>], order: PortOrder| {
        let mut ports = ports.to_vec();
        for side in &mut ports {
            let least = (0..side.len()).min_by_key(|&port| side[port]).unwrap();
            match order {
                Unseen => side.sort_unstable(),
                Cyclic => side.rotate_left(least),
                Seen => {}
            }
        }
        ports
    };
    let seen = protocol.visibility();
    let roles = Roles { root: protocol.has_root, ..Roles::default() };
    let coverage = Coverage { family: protocol.family, roles, ports: Ports::All, visibility: None };
    let graph = stabcheck_network::parse(graph, protocol.family).unwrap().network;
    let mut groups = BTreeMap::new();
    for network in stabcheck_network::instances(&graph, &coverage) {
        let counts = violations_on(protocol, &network, Scheduler::Central);
        let ports = (visible(&network.ins, seen.ins), visible(&network.outs, seen.outs));
        let direction = seen.direction.then(|| network.direction(protocol.family));
        let key = (ports, direction, network.root.filter(|_| seen.root));
        assert_eq!(*groups.entry(key).or_insert_with(|| counts.clone()), counts, "{}", protocol.sources[0].text);
    }
    groups.into_values().collect::<std::collections::BTreeSet<_>>().len()
}

#[test]
fn the_papers_models_see_what_their_rules_need() {
    let cases = [
        ("fair-token", Unseen, Cyclic),
        ("random-token", Unseen, Cyclic),
        ("crossover-token", Unseen, Cyclic),
        ("leader-election", Seen, Cyclic),
        ("crossover-leader", Seen, Cyclic),
        ("matching", Unseen, Unseen),
        ("bfs-tree", Unseen, Unseen),
    ];
    for (name, ins, outs) in cases {
        let seen = protocol(&request(&file(&format!("models/{name}.stab"))), &[]).visibility();
        assert_eq!((seen.ins, seen.outs), (ins, outs), "{name}");
    }
    let claims = ["converges to legitimate", "for p in nodes: always most(steps until p.token) < 4"];
    answers(&protocol(&proving(&file("models/random-token.stab"), &claims), &[]), "0>1,0>2,1>2,2>0,1>0");
}

#[test]
fn almost_symmetric_protocols_are_told_from_symmetric_ones() {
    let turn = "dir := (dir + 1) mod len(outs)";
    // Each sees as much as is listed, and those that see it all prove it by an answer that varies.
    let cases = [
        ("for o in outs { o.R := true }", "true", Unseen),
        ("for o in outs { o.R := not o.R }; dir := 0", "p.dir == 0", Unseen),
        ("uniform(outs).R := true", "true", Unseen),
        (&format!("{turn}; outs[dir].R := true"), "true", Cyclic),
        ("let j = (dir - 2) mod len(outs); outs[j].R := true; dir := j", "p.outs[p.dir].R", Cyclic),
        ("outs[dir].R := true; (dir, last) := (last, dir)", "p.dir != p.last", Cyclic),
        ("outs[0].R := true", "true", Seen),
        ("first(o for o in outs if not o.R).R := true", "true", Seen),
        ("for o in outs { o.R := not any(e.R for e in outs) }", "true", Seen),
        (&format!("{turn}; outs[dir].R := true"), "p.dir == 0", Seen),
        (&format!("{turn}; outs[dir].R := dir > 0"), "true", Seen),
        ("outs[(2 * dir) mod len(outs)].R := true", "to_leaf(p.outs[p.dir])", Seen),
        ("outs[(1 - dir) mod len(outs)].R := true", "to_leaf(p.outs[p.dir])", Seen),
        ("outs[(dir + last) mod len(outs)].R := true", "to_leaf(p.outs[p.dir]) and p.last == p.dir", Seen),
        ("dir := (dir + 1) mod 2; outs[dir].R := true", "true", Seen),
        ("dir := min(dir + 1, 2); outs[dir].R := true", "true", Seen),
        ("let j = dir; if j != 1 { outs[j].R := true }", "true", Seen),
    ];
    for (body, premise, order) in cases {
        let text = format!(
            "protocol t on graphs
            def hub = len(outs) == 3
            register R: bool if hub
            var dir: 0..len(outs)-1 if hub
            var last: 0..len(outs)-1 if hub
            def to_leaf(o) = len(o.target.outs) == 1
            rule r when hub and not all(o.R for o in outs) {{ {body} }}"
        );
        let claim =
            format!("for p in nodes if p.hub: step {premise} implies next(any(o.R and to_leaf(o) for o in p.outs))");
        let protocol = protocol(&proving(&text, &[&claim]), &[]);
        assert_eq!(protocol.visibility().outs, order, "{body}");
        assert_eq!(answers(&protocol, "0-1,0-2,0-3,1-2") > 1, order == Seen, "{body}");
    }
}

#[test]
fn the_direction_is_seen_apart_from_the_ports() {
    // The guard, what it sees of the ports, and whether instances of the triangle then differ.
    let cases = [
        ("not pred.x", Unseen, false),
        ("any(o.target == succ and not o.target.x for o in outs)", Unseen, false),
        ("outs[dir].target == succ", Cyclic, false),
        ("outs[0].target == succ", Seen, true),
        ("first(q for q in neighbors) == pred", Seen, true),
    ];
    for (guard, order, differ) in cases {
        let text = format!(
            "protocol t on cycles\nvar x: bool\nvar dir: 0..len(outs)-1\nrule r when x and {guard} {{ x := false }}"
        );
        let protocol =
            protocol(&proving(&text, &["always not terminal", "converges to not any(p.x for p in nodes)"]), &[]);
        assert_eq!((protocol.visibility().outs, protocol.visibility().direction), (order, true), "{guard}");
        assert_eq!(answers(&protocol, "cycle:3") > 1, differ, "{guard}");
    }
}
