//! `init`.

use std::fs;

use ganzoo_core::data::Dataset;
use ganzoo_core::tch::Tensor;
use ganzoo_engine::train::{Ensemble, Gan};
use ganzoo_tests::Sandbox;
use walkdir::WalkDir;

use crate::fixtures::{images, largest_gap, learn, trainer};

fn with_classes(names: &[&str]) -> Dataset {
    Dataset { classes: names.iter().map(|&name| name.into()).collect(), ..images([12, 8, 8, 3], names.len() as i64) }
}

fn of_class(gan: &Gan, class: Option<i64>) -> Tensor {
    let ensemble = Ensemble::of(gan);
    ensemble.generate(&ensemble.latents(4, 0), class.map(|class| Tensor::from_slice(&[class; 4])).as_ref()).samples
}

#[test]
fn a_class_keeps_its_samples_under_another_count_of_classes() {
    for generator in ["dcgan, norm: conditional-batch", "dcgan, norm: none", "r3gan", "stylegan2"] {
        let generator = format!("generator={{type: {generator}, width: 8}}");
        let settings = [
            &generator,
            "critic={type: dcgan, width: 4}",
            "labels={conditional: true}",
            "train.average=0",
            "sampler.lr=0.02",
        ];
        let mut earlier = trainer(&with_classes(&["cat", "dog", "fox"]), &settings);
        learn(&mut earlier, 5);
        let mut later = trainer(&with_classes(&["ant", "fox"]), &[&settings[..], &["seed=1"]].concat()).gan;
        let notes = later.start_from(&earlier.gan).unwrap().join("\n");
        assert!(notes.matches("took all").count() == 2 && notes.ends_with("classes are new: ant"), "{notes}");
        assert_eq!(largest_gap(&of_class(&later, Some(1)), &of_class(&earlier.gan, Some(2))), 0.0, "{generator}");
        assert!(largest_gap(&of_class(&later, Some(1)), &of_class(&later, Some(0))) > 0.0, "{generator}");
    }
}

#[test]
fn classes_may_come_and_go() {
    let networks = ["generator={type: dcgan, width: 4}", "critic={type: dcgan, width: 4}"];
    let by_class =
        [networks[0], networks[1], "labels={conditional: true}", "generator.norm=conditional-batch", "seed=1"];
    let data = with_classes(&["a", "b"]);
    let [mut plain, mut conditional] = [&networks[..], &by_class].map(|settings| trainer(&data, settings).gan);
    let latent_rows = |gan: &Gan| {
        gan.model.layout.params[0].view(&gan.generators.network.weights).narrow(1, 0, gan.model.latent).copy()
    };
    let first = latent_rows(&plain);
    let notes = conditional.start_from(&plain).unwrap().join("\n");
    assert!(notes.contains("generator took all") && notes.contains("are new: classes.weight, classes.bias"), "{notes}");
    assert!(latent_rows(&conditional).equal(&first));
    assert_eq!(plain.start_from(&conditional).unwrap().join("").matches("took all").count(), 2);
}

#[test]
fn a_run_starts_from_another_that_it_leaves_untouched_and_later_does_without() {
    let sandbox = Sandbox::with_spec(
        "data: ring\ngenerator: {hidden: [9, 9]}\nsampler: sghmc\ntrain: {steps: 20}\neval: {metrics: []}",
    );
    sandbox.run("train spec.yaml --out first").ok();
    let files = || {
        let all = WalkDir::new(sandbox.path("first")).sort_by_file_name().into_iter().flatten();
        all.map(|it| (it.path().to_owned(), fs::read(it.path()).ok(), it.metadata().unwrap().modified().unwrap()))
            .collect::<Vec<_>>()
    };
    let before = files();
    sandbox.write(
        "specs/next.yaml",
        "data: grid\ninit: ../first\ncritic_sampler: {lr: 0}\ntrain: {steps: 2}\neval: {metrics: []}",
    );
    let outcome = sandbox.run("train specs/next.yaml --out second");
    assert!(
        outcome.stderr.contains("started from step 20") && outcome.stderr.contains("generator took all 6"),
        "{outcome:?}"
    );
    assert!(sandbox.state("second")["critic.weights"].equal(&sandbox.state("first")["critic.weights"]));

    let wider = sandbox.run("train specs/next.yaml --out wider --set generator.hidden=[9,12]");
    assert!(wider.stderr.contains("took 3 of 6 tensors; these are new: hidden1.weight"), "{wider:?}");
    sandbox.run("train specs/next.yaml --out first").fails(2, &["already holds a run"]);
    sandbox.run("train specs/next.yaml --out none --set init=specs").fails(2, &["init", "not a run's folder"]);
    sandbox.run("compare specs/next.yaml --out both --set compare.seeds=1 --set compare.grid.init=[../first,null] --set eval.metrics=[modes]").ok();
    let plan = sandbox.json("both/plan.json");
    let hidden = |variant: usize| plan["variants"][variant]["candidates"][0]["spec"]["generator"]["hidden"].to_string();
    assert_eq!([hidden(0), hidden(1)], ["[9,9]"; 2]);
    assert!(files() == before);

    fs::remove_dir_all(sandbox.path("first")).unwrap();
    sandbox.run("resume second --set train.steps=4").ok();
    assert!(sandbox.read("second/report.html").contains("started from step 20"));
}

#[test]
fn networks_of_which_nothing_fits_are_refused() {
    let data = with_classes(&["a", "b"]);
    let [earlier, mut later] = ["r3gan", "stylegan2"].map(|model| {
        trainer(&data, &[&format!("generator={{type: {model}}}"), &format!("critic={{type: {model}}}")]).gan
    });
    let message = later.start_from(&earlier).unwrap_err().to_string();
    assert!(message.contains("`stylegan2` here and `r3gan` there"), "{message}");
}
