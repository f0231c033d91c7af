//! The command line with every built-in plugin. A crate that no code names is not linked, hence the `use` lines.

use ganzoo_ada as _;
use ganzoo_adam as _;
use ganzoo_alternating as _;
use ganzoo_bcr as _;
pub use ganzoo_cli::main;
use ganzoo_cramer as _;
use ganzoo_data as _;
use ganzoo_diffaugment as _;
use ganzoo_dragan as _;
use ganzoo_extragradient as _;
use ganzoo_f_gan as _;
use ganzoo_feature_matching as _;
use ganzoo_fisher as _;
use ganzoo_flip as _;
use ganzoo_formula as _;
use ganzoo_gradient_penalties as _;
use ganzoo_hinge as _;
use ganzoo_least_squares as _;
use ganzoo_lecam as _;
use ganzoo_lookahead as _;
use ganzoo_metrics as _;
use ganzoo_mmd as _;
use ganzoo_models as _;
use ganzoo_path_length as _;
use ganzoo_relativistic as _;
use ganzoo_rmsprop as _;
use ganzoo_san as _;
use ganzoo_sgd as _;
use ganzoo_sghmc as _;
use ganzoo_simultaneous as _;
use ganzoo_sobolev as _;
use ganzoo_standard as _;
use ganzoo_unlabelled as _;
use ganzoo_warp as _;
use ganzoo_wgan_clip as _;
use ganzoo_wgan_gp as _;

ganzoo_core::inventory::submit!(ganzoo_engine::spec::defaults::Baseline(include_str!("defaults.yaml")));
ganzoo_core::inventory::submit!(ganzoo_engine::distance::Defaults {
    spec: include_str!("distance.yaml"),
    on_vectors: &["critic={hidden: [32, 32, 32], gain: 1}", "train.batch=512"],
    on_images: &["critic_sampler.lr=5e-4", "train.steps=1000", "train.batch=64"],
});
