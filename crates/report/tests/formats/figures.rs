//! Figures for print. `tests/browser/test_print.py` compiles them.

use roxmltree::{Document, Node};
use stabcheck_network::{Family, Network};
use stabcheck_report::NoFigure;
use stabcheck_results::{Report, Simulation};
use stabcheck_verdict::Run;

use crate::support::*;

fn of_steps(steps: &str) -> Options {
    Options { steps: steps.parse().unwrap(), ..Options::default() }
}

fn svg(report: &Report, steps: &str) -> String {
    View::new(report, &of_steps(steps)).svg().unwrap().unwrap()
}

fn of_class<'d>(within: Node<'d, 'd>, class: &'d str) -> impl Iterator<Item = Node<'d, 'd>> {
    within
        .descendants()
        .filter(move |node| node.attribute("class").is_some_and(|all| all.split(' ').any(|c| c == class)))
}

fn texts<'d>(within: Node<'d, 'd>, class: &'d str) -> Vec<&'d str> {
    of_class(within, class).filter_map(|node| node.text()).collect()
}

fn panels<'d>(document: &'d Document) -> Vec<Node<'d, 'd>> {
    let is_panel = |group: &Node| group.has_tag_name("g") && of_class(*group, "name").next().is_some();
    document.descendants().filter(is_panel).collect()
}

#[test]
fn each_chosen_step_shows_its_values_its_mover_and_what_changed() {
    let report = measure(setting(DIJKSTRA, "central unfair"), &ring(3));
    let run = &json(&report)["longest_run"];
    let written = svg(&report, "0,last");
    let document = Document::parse(&written).unwrap();
    let steps = run["steps"].as_array().unwrap();
    assert_eq!(texts(document.root(), "title"), ["start", &format!("step {}", steps.len())]);
    let shown = [(&run["start"], 0), (&steps[steps.len() - 1]["configuration"], 1)];
    for (panel, (configuration, moves)) in panels(&document).into_iter().zip(shown) {
        let values = configuration["x"].as_object().unwrap().values().map(|x| format!("x = {x}"));
        assert_eq!(texts(panel, "value"), Vec::from_iter(values));
        assert_eq!(["moved", "changed"].map(|class| of_class(panel, class).count()), [moves; 2]);
    }
    assert_eq!(texts(document.root(), "caption").last(), Some(&"legitimate"));
    let last = steps.len();
    let step = last + 1;
    assert_eq!(View::new(&report, &of_steps(&step.to_string())).tikz(), Err(NoFigure::NoSuchStep { step, last }));
    assert_eq!(View::of(&check(TOKENS, "central unfair", &ring(3))).svg(), Ok(None));
}

#[test]
fn a_livelock_with_coins_goes_once_round_with_its_tokens() {
    let written = svg(&check(TOKENS, "central unfair", &ring(4)), "all");
    let document = Document::parse(&written).unwrap();
    let panels = panels(&document);
    assert!(panels.len() > 2 && panels.iter().all(|panel| of_class(*panel, "mark0").count() >= 2));
    let last = texts(panels[panels.len() - 1], "value");
    assert!(panels[..panels.len() - 1].iter().any(|panel| texts(*panel, "value") == last));
    assert_says(&written, &["repeat forever", ">token<"]);
}

#[test]
fn names_stay_text() {
    let report = check(EVERYTHING, "central unfair", &hostile_ring());
    let written = svg(&report, "0");
    let document = Document::parse(&written).unwrap();
    assert_eq!(texts(document.root(), "name"), HOSTILE_NAMES.map(|name| name.replace('\u{1b}', " ")));
    let tikz = View::of(&report).tikz().unwrap().unwrap();
    assert_says(&tikz, &[r"$<$/script$>$$<$b$>$\&amp;"]);
}

/// A run of no steps, from the last value of each variable.
fn still(model: &str, network: &Network) -> Report {
    let setting = setting(model, "central unfair");
    let instance = instance(&setting, network);
    let start = instance.slots.iter().map(|slot| slot.domain.value(slot.domain.size() - 1)).collect();
    let run = Some(Run { start, steps: Vec::new() });
    let samples = Vec::new();
    Report::Simulation(Box::new(Simulation {
        setting,
        instance,
        seed: 0,
        limit: 0,
        samples,
        run,
        violation: None,
        stopped: None,
        seconds: 0.0,
    }))
}

#[test]
fn no_node_or_box_overlaps_another_and_every_pointer_is_an_arrow() {
    let model = "protocol t on graphs with ids fakes 1\nvar up: neighbor\nvar a_long_name: 0..999
        channel link: 0..2 capacity 3\nrule r when false { a_long_name := 0 }\nproperty p: silent";
    for shape in ["path:2", "path:12", "cycle:3", "cycle:30", "star:14", "grid:2x3", "grid:4x4", "complete:6"] {
        let mut network = stabcheck_network::parse(shape, Family::Graphs).unwrap().network;
        network.ids = Some((0..network.nodes()).collect());
        let written = svg(&still(model, &network), "0");
        let document = Document::parse(&written).unwrap();
        let panel = panels(&document)[0];
        let extent = |shape: Node| {
            ["x", "y", "width", "height"].map(|key| shape.attribute(key).unwrap().parse::<f64>().unwrap())
        };
        let boxes: Vec<_> = of_class(panel, "node").chain(of_class(panel, "values")).map(extent).collect();
        assert_eq!(boxes.len(), 2 * network.nodes() + network.edges().len(), "{shape}");
        assert_eq!(of_class(panel, "pointer").count(), network.nodes(), "{shape}");
        for (position, a) in boxes.iter().enumerate() {
            let meets =
                |b: &[f64; 4]| (0..2).all(|axis| a[axis] < b[axis] + b[axis + 2] && b[axis] < a[axis] + a[axis + 2]);
            assert!(!boxes[..position].iter().any(meets), "{shape}: {a:?}");
        }
    }
}
