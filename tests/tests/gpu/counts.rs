//! What a steady step, and sampling, ask of a device.

use ganzoo_core::registry::{self, Kind};

use crate::stand_in::{Counts, IMAGES, counted, with_images};

const STEPS: i64 = 4;

/// The counts of [`STEPS`] steps: those of a longer run less those of a shorter one.
fn steady(settings: &str) -> Counts {
    let sandbox = with_images(IMAGES);
    let settings: String = settings.split_whitespace().map(|setting| format!(" --set {setting}")).collect();
    let [short, long] = [STEPS, 2 * STEPS]
        .map(|steps| counted(&sandbox, &format!("train spec.yaml --out {steps} --set train.steps={steps}{settings}")));
    long.beyond(&short)
}

#[track_caller]
fn assert_never_waits(counts: &Counts) {
    assert!(counts.of("launch") > 0 && counts.of("transfer") == 0 && counts.of("read-back") == 0, "{counts:#?}");
}

#[test]
fn no_sampler_makes_a_step_wait() {
    for sampler in registry::entries(Kind::Sampler) {
        let options = sampler.describe();
        let mut settings = format!("sampler={}", sampler.name);
        // Both runs end with one kept sample, having kept one at every step.
        for (option, value) in [("burn_in", 0), ("keep_every", 1), ("keep", 1)] {
            if options["properties"].get(option).is_some() {
                settings += &format!(" sampler.{option}={value}");
            }
        }
        let counts = steady(&settings);
        assert_never_waits(&counts);
        assert_eq!(counts.of("aten::index_copy_") > 0, settings.contains("burn_in"), "{settings}");
    }
}

#[test]
fn a_step_under_graphs_is_two_replays_and_a_few_launches() {
    let counts = steady("speed.graphs=true");
    assert_never_waits(&counts);
    assert!(counts.of("graph replay") == 2 * STEPS && counts.of("launch") < 12 * STEPS, "{counts:#?}");
}

#[test]
fn graphs_share_a_pool_after_emptying_the_cache_and_serve_distance_too() {
    let sandbox = with_images(IMAGES);
    let counts = counted(&sandbox, "train spec.yaml --set speed.graphs=true");
    assert_eq!(
        ["emptied cache", "capture in a new pool", "capture in a shared pool"].map(|it| counts.of(it)),
        [2, 1, 1]
    );
    let distance = "distance images.npy images.npy --set train.steps=5 --set speed.graphs=true";
    assert_eq!(counted(&sandbox, distance).of("graph replay"), 5);
}

#[test]
fn data_that_is_too_large_is_prefetched() {
    for graphs in [false, true] {
        let counts = steady(&format!("speed.resident_mib=0 speed.graphs={graphs}"));
        assert_never_waits(&counts);
        assert_eq!(counts.of("prefetch"), 2 * STEPS);
    }
}

#[test]
fn ten_chains_take_under_twice_the_launches_of_one() {
    for settings in
        ["critic.norm=batch", "critic.norm=layer objective=wgan-gp", "generator.type=resnet critic.type=resnet"]
    {
        let one = steady(settings).of("launch");
        let ten = steady(&format!("{settings} chains.generator=10 chains.critic=2")).of("launch");
        assert!(ten < 2 * one, "with {settings}, one chain takes {one} launches and ten take {ten}");
    }
}

#[test]
fn more_norms_bring_no_more_changes_of_layout() {
    for settings in ["critic.norm=layer objective=wgan-gp", "critic.norm=batch", "critic.norm=layer chains.critic=2"] {
        let without = steady(&format!("{settings} critic.norm=none")).of("change of layout");
        assert_eq!(steady(settings).of("change of layout"), without, "{settings}");
    }
}

#[test]
fn sampling_takes_large_passes_and_does_not_block() {
    let sandbox = with_images(IMAGES);
    counted(&sandbox, "train spec.yaml --out run");
    let [few, many] = [10, 4000].map(|count| counted(&sandbox, &format!("sample run -n {count} --out {count}.npy")));
    let counts = many.beyond(&few);
    assert_never_waits(&counts);
    assert_eq!(counts.of("aten::tanh"), 2, "4,000 images take three passes");
}

#[test]
fn only_updates_are_rounded_to_tf32() {
    let sandbox = with_images(IMAGES);
    let train = |settings: &str| counted(&sandbox, &format!("train spec.yaml {settings}")).of("TF32");
    let scored = "--set eval.metrics=[fid] --set eval.features=random --set eval.samples=50";
    let unscored = train("--set speed.precision=tf32");
    assert!(unscored > 0);
    assert_eq!(train(&format!("--set speed.precision=tf32 {scored}")), unscored);
    assert_eq!(train(scored), 0);
}
