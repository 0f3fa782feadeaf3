//! A program that uses all of the Rust API of release 2be1448. It changes only by the changelog's upgrade steps.

use std::collections::HashSet;
use std::fmt::{Debug, Display};
use std::hash::Hash;
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::path::{Path, PathBuf};
use std::time::Duration;

use stabcheck::{Error, Model, Options, Report, Verdict};

const LEAST_LEADS: &str = "
    protocol least_leads on graphs with root, ids fakes 0
    var x: bool
    rule fall when x { x := false }
    property least: for p in nodes: always not p.root or p.id == 0";

/// It has no `_` arm, so it stops compiling if a verdict is added.
fn word(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::Holds => "holds",
        Verdict::Violated => "violated",
        Verdict::Undecided => "undecided",
    }
}

#[test]
fn the_types_keep_their_traits_and_signatures() {
    fn is_plain<T: Clone + Debug + Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + 'static>(_: &T) {}
    fn is_shown<T: Display>(_: &T) {}
    fn is_key<T: Copy + Eq + Hash>(_: &T) {}

    let from_source: fn(&str, &str) -> Model = Model::from_source;
    let check: fn(&Model, &str, &Options) -> Result<Report, Error> = Model::check;
    let sweep: fn(&Model, usize, &Options) -> Result<Report, Error> = Model::sweep;
    let verdict_of: fn(&Report, &str) -> Option<Verdict> = Report::verdict_of;
    let words: [fn(Options, &str) -> Options; 6] =
        [Options::scheduler, Options::fairness, Options::property, Options::prove, Options::from, Options::family];

    let model = from_source("least", LEAST_LEADS);
    let report = check(&model, "path:2", &Options::default().as_listed()).unwrap();
    assert_eq!(verdict_of(&report, "least"), Some(Verdict::Holds));
    is_plain(&model);
    is_plain(&report);
    is_shown(&report);
    is_plain(&report.verdict());
    is_key(&report.verdict());
    assert_eq!(HashSet::from([Verdict::Holds, Verdict::Violated, Verdict::Undecided]).len(), 3);
    for option in words {
        let options = option(Options::new(), "nonsense");
        is_plain(&options);
        let error = sweep(&model, 2, &options).unwrap_err();
        is_plain(&error);
        assert_eq!(format!("{error:?}"), error.to_string());
        let boxed: Box<dyn std::error::Error + Send + Sync> = error.into();
        assert!(boxed.to_string().starts_with("error") && boxed.to_string().contains("nonsense"), "{boxed}");
        assert!(!boxed.to_string().contains('\x1b'));
    }
}

#[test]
fn models_load_by_name_by_path_and_from_text() -> Result<(), Error> {
    let file = PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("models/dijkstra.stab");
    let text = std::fs::read_to_string(&file).unwrap();
    for model in [
        Model::load("dijkstra")?,
        Model::load(String::from("dijkstra"))?,
        Model::load(Path::new(&file))?,
        Model::load(file)?,
        Model::from_source("mine", &text),
    ] {
        assert!(model.check("ring:3", &Options::new())?.holds());
    }
    assert!(Model::load("dijkstar").unwrap_err().to_string().contains("`dijkstra`"));
    Ok(())
}

#[test]
fn each_option_takes_effect() -> Result<(), Error> {
    let dijkstra = Model::load("dijkstra")?;
    let verdict = |options: Options| dijkstra.check("ring:4", &options).map(|report| word(report.verdict()));
    let too_few = Options::new().scheduler("central").fairness("weak").set("K", 9).set("K", "n-2").threads(1);
    assert_eq!(verdict(too_few.clone())?, "violated");
    assert_eq!(verdict(too_few.clone().property("closure"))?, "holds");
    assert_eq!(verdict(too_few.clone().prove("always not terminal"))?, "holds");
    assert_eq!(verdict(too_few.from("faults == 0"))?, "holds");
    assert_eq!(verdict(Options::new().timeout(Duration::ZERO))?, "undecided");
    assert_eq!(verdict(Options::new().max_memory(1_u64))?, "undecided");

    let least = Model::from_source("least", LEAST_LEADS);
    assert!(!least.check("path:2", &Options::new().root(1))?.holds());
    assert!(least.check("path:2", &Options::new().root("1").ids(&[1_usize, 0]))?.holds());
    assert_eq!(least.sweep(3, &Options::new().family("trees"))?.verdict_of("least"), Some(Verdict::Violated));
    Ok(())
}

#[test]
fn a_report_renders_as_the_command_line_does() -> Result<(), Error> {
    let report = Model::load("dijkstra")?.check("ring:4", &Options::new().set("K", 2))?;
    assert_eq!(report.verdict_of("convergence"), Some(Verdict::Violated));
    assert_eq!(report.verdict_of("absent"), None);
    assert!(report.to_string().ends_with("violated: convergence\n"), "{report}");
    assert_eq!(format!("{report:?}"), report.to_string());
    let (json, html): (String, String) = (report.to_json(), report.to_html());
    let json: serde_json::Value = serde_json::from_str(&json).unwrap();
    assert_eq!(json["configurations"], 16);
    assert!(json["properties"][1]["counterexample"].is_object());
    assert!(html.contains("</html>"));
    Ok(())
}
