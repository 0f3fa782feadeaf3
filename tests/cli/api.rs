//! The library's typed values, counts, measurements and kinds of error.

use std::time::Duration;

use stabcheck::{Cost, Count, Error, ErrorKind, Fairness, Model, Options, Scheduler, Verdict};

#[test]
fn typed_schedulers_and_fairness_come_back_in_the_report() -> Result<(), Error> {
    let dijkstra = Model::load("dijkstra")?;
    for (scheduler, fairness) in [
        (Scheduler::Central, Fairness::Bounded(2)),
        (Scheduler::Distributed, Fairness::Weak),
        (Scheduler::LocallyCentral, Fairness::Strong),
        (Scheduler::Synchronous, Fairness::Random),
        (Scheduler::Central, Fairness::Unfair),
    ] {
        let report = dijkstra.check("ring:2", &Options::new().with_scheduler(scheduler).with_fairness(fairness))?;
        assert_eq!((report.scheduler(), report.fairness()), (scheduler, fairness));
    }
    assert_eq!(Model::load("herman")?.check("ring:3", &Options::new())?.scheduler(), Scheduler::Synchronous);
    Ok(())
}

#[test]
fn a_report_has_its_counts() -> Result<(), Error> {
    let model = Model::load("random-token")?;
    let remark3 = Options::new().with_scheduler(Scheduler::Central).with_fairness(Fairness::Unfair);
    let check = model.check("ring:4", &remark3)?;
    let counts =
        [check.configurations(), check.legitimate(), check.violations("convergence"), check.violations("closure")];
    assert_eq!(counts, [81, 12, 69, 0].map(|count| Some(Count::from(count))));
    assert_eq!((check.violations("absent"), check.graphs()), (None, None));

    let sweep = Model::load("dijkstra")?.sweep(5, &Options::new().set("K", 2).keep_going())?;
    assert_eq!((sweep.graphs(), sweep.violating_graphs(), sweep.configurations()), (Some(4), Some(3), None));

    let huge = Model::load("dijkstra")?.check("ring:100", &Options::new().prove("always faults < 100"))?;
    assert_eq!((huge.verdict(), huge.violations("always faults < 100")), (Verdict::Undecided, None));
    let configurations = huge.configurations().unwrap();
    assert_eq!((configurations.to_u128(), configurations.to_string()), (None, format!("1{}", "0".repeat(200))));
    Ok(())
}

#[test]
fn a_time_is_exact_bounded_or_infinite() -> Result<(), Error> {
    let dijkstra = Model::load("dijkstra")?;
    let steps = dijkstra.measure("ring:4", &Options::new())?;
    assert_eq!((steps.worst().lower(), steps.worst().upper(), steps.worst().to_string()), (13.0, 13.0, "13".into()));
    assert!(steps.mean().upper() < 13.0 && steps.to_string().ends_with("stabilization time: 13 steps\n"));
    assert!(dijkstra.measure("ring:4", &Options::new().cost(Cost::Rounds))?.worst().upper() < 13.0);
    assert!(dijkstra.measure("ring:4", &Options::new().set("K", 2))?.worst().is_infinite());

    let herman = Model::load("herman")?.measure("ring:5", &Options::new().precision(1e-10))?;
    let time = herman.worst();
    assert!(time.lower() <= 3.2 && 3.2 <= time.upper() && time.upper() - time.lower() <= 3.2e-10, "{time}");
    Ok(())
}

#[test]
fn a_vacuous_property_has_a_caveat() -> Result<(), Error> {
    let report = Model::load("dijkstra")?.check("ring:3", &Options::new().prove("terminal leads to false"))?;
    assert!(report.holds() && report.caveats()[0].contains("`terminal` is never true"), "{report}");
    Ok(())
}

#[test]
fn an_error_tells_its_kind() -> Result<(), Error> {
    let dijkstra = Model::load("dijkstra")?;
    let kind = |graph: &str, options: Options| dijkstra.check(graph, &options).unwrap_err().kind();
    assert_eq!(Model::load("absent.stab").unwrap_err().kind(), ErrorKind::File);
    assert_eq!(kind("ring:3", Options::new().with_fairness(Fairness::Bounded(0))), ErrorKind::Usage);
    assert_eq!(kind("ring:3", Options::new().prove("always y")), ErrorKind::Model);
    assert_eq!(kind("ring:3", Options::new().prove("always 1 div 0 == 1")), ErrorKind::ModelFailure);
    assert_eq!(kind("star:4", Options::new()), ErrorKind::Network);
    assert_eq!(kind("ring:three", Options::new()), ErrorKind::Network);
    let measure = |options: Options| dijkstra.measure("ring:3", &options).unwrap_err().kind();
    assert_eq!(measure(Options::new().timeout(Duration::ZERO)), ErrorKind::ResourceLimit);
    assert_eq!(measure(Options::new().precision(0.0)), ErrorKind::Usage);
    Ok(())
}
