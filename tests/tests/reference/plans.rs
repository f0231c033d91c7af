//! The specs whose updates are compared with PyTorch's.

const SEVERAL: &str = "chains={generator: 3, critic: 2}";
const PENALTIES: &str = "regularizers=[{type: r1, gamma: 3}, {type: r2, gamma: 2}, {type: lecam, lambda: 0.7}]";

/// Each objective, and whether it allows batch norm in the critic.
const OBJECTIVES: [(&str, bool); 9] = [
    ("{type: standard, loss: non-saturating}", true),
    ("{type: standard, loss: minimax}", true),
    ("{type: wgan-clip, clip: 0.2}", true),
    ("{type: wgan-gp, lambda: 10}", false),
    ("{type: fisher, rho: 0.4, feature_decay: 0.02, gap_decay: 3, head_decay: 0.1}", true),
    ("hinge", true),
    ("least-squares", true),
    ("relativistic", true),
    ("{type: sobolev, rho: 0.4}", false),
];
const NORMS: [&str; 4] = ["none", "batch", "layer", "spectral"];
const VECTOR: &[i64] = &[5];
const GREY: &[i64] = &[16, 16, 1];
const COLOUR: &[i64] = &[8, 8, 3];
const ODD: &[i64] = &[19, 22, 3];

/// A case's group, the shape of its samples, and its settings.
pub type Plan = (&'static str, &'static [i64], Vec<String>);

fn plan(group: &'static str, shape: &'static [i64], [model, norm, objective]: [&str; 3], more: &[&str]) -> Plan {
    let (generator, critic) = match model {
        "mlp" => ("mlp, hidden: [7, 6], slope: 0.2", "mlp, hidden: [8, 7], slope: 0.2, noise: 0, input_noise: 0"),
        // Layers of fewer than 8 channels take a path of their own, and these have both kinds.
        "dcgan" => ("dcgan, width: 8, extra_layers: 1", "dcgan, width: 8, extra_layers: 1"),
        "resnet" => ("resnet, width: 8", "resnet, width: 8"),
        _ => ("dcgan, width: 4, extra_layers: 0", "conv-ssl, width: 4, dropout: 0, input_dropout: 0"),
    };
    let settings = [
        format!("generator={{type: {generator}, latent: 4, norm: {norm}}}"),
        format!("critic={{type: {critic}, norm: {norm}}}"),
        format!("objective={objective}"),
    ];
    (group, shape, settings.into_iter().chain(more.iter().map(|&setting| setting.into())).collect())
}

pub fn plans() -> Vec<Plan> {
    let [standard, _, _, wgan_gp, fisher, hinge, _, relativistic, sobolev] = OBJECTIVES.map(|(block, _)| block);
    let mut plans = Vec::new();
    for (index, (objective, allows_batch)) in OBJECTIVES.into_iter().enumerate() {
        for (offset, norm) in NORMS.into_iter().enumerate().filter(|&(_, norm)| allows_batch || norm != "batch") {
            let images = [GREY, COLOUR, ODD][(index + offset) % 3];
            plans.push(plan("mlp", VECTOR, ["mlp", norm, objective], &[]));
            plans.push(plan("dcgan", images, ["dcgan", norm, objective], &[]));
            plans.push(plan("chains", VECTOR, ["mlp", norm, objective], &[SEVERAL]));
        }
        plans.push(plan("regularizers", VECTOR, ["mlp", "none", objective], &[PENALTIES, SEVERAL]));
    }
    for norm in NORMS {
        let objective = if norm == "batch" { fisher } else { wgan_gp };
        plans.push(plan("mlp", COLOUR, ["mlp", norm, objective], &[]));
        plans.push(plan("chains", COLOUR, ["dcgan", norm, objective], &[SEVERAL]));
        if norm != "spectral" {
            plans.push(plan("dcgan", ODD, ["dcgan", norm, objective], &["generator.upsampling=nearest"]));
        }
        plans.push(plan("resnet", GREY, ["resnet", norm, objective], &[]));
        plans.push(plan("conv-ssl", ODD, ["conv-ssl", norm, objective], &[]));
    }
    plans.push(plan("resnet", &[33, 35, 3], ["resnet", "layer", wgan_gp], &[]));
    plans.push(plan("regularizers", ODD, ["dcgan", "layer", relativistic], &[PENALTIES]));
    plans.push(plan("regularizers", VECTOR, ["mlp", "batch", hinge], &["regularizers=[{type: lecam, lambda: 0.7}]"]));

    let labels = |head: &str, conditional: bool| {
        format!("labels={{head: {head}, conditional: {conditional}, critic_weight: 1.5, generator_weight: 0.3}}")
    };
    for head in ["linear", "k-plus-one", "fake-class"] {
        for objective in [standard, fisher, wgan_gp, sobolev] {
            plans.push(plan("labels", VECTOR, ["mlp", "none", objective], &[&labels(head, false)]));
            plans.push(plan("labels", VECTOR, ["mlp", "layer", objective], &[&labels(head, true), SEVERAL]));
        }
        plans.push(plan("labels", GREY, ["conv-ssl", "batch", fisher], &[&labels(head, true), SEVERAL]));
    }
    let (projection, by_class) = (labels("projection", true), "generator.norm=conditional-batch");
    for (model, shape) in [("mlp", VECTOR), ("dcgan", COLOUR), ("resnet", COLOUR)] {
        plans.push(plan("projection", shape, [model, "spectral", hinge], &[&projection, by_class]));
        plans.push(plan("projection", shape, [model, "none", hinge], &[&projection, by_class, SEVERAL, PENALTIES]));
    }
    for unlabelled in [
        "regularizers=[{type: iic, weight: 0.8}]",
        "regularizers=[{type: fixmatch, weight: 2, start: 0, confidence: 0.42}]",
        "regularizers=[{type: fixmatch, weight: 2, start: 1, confidence: 0.42}]",
    ] {
        for chains in [&[][..], &[SEVERAL]] {
            let more = [&labels("k-plus-one", false), unlabelled];
            plans.push(plan("labels", VECTOR, ["mlp", "layer", fisher], &[&more, chains].concat()));
        }
    }
    plans.into_iter().chain(further_losses()).chain(recent_networks()).collect()
}

/// The groups whose networks' outputs are compared too.
pub const RECENT: [&str; 3] = ["r3gan", "stylegan2", "projected"];

fn recent_networks() -> Vec<Plan> {
    let penalties = "regularizers=[{type: r1, gamma: 3}, {type: r2, gamma: 2}]";
    let by_class = "labels={head: projection, conditional: true, critic_weight: 1.5, generator_weight: 0.3}";
    let plan = |group, shape, [generator, critic]: [&str; 2], more: &[&str]| {
        let networks = [format!("generator={{{generator}, latent: 5}}"), format!("critic={{{critic}}}")];
        (group, shape, networks.into_iter().chain(more.iter().map(|&setting| setting.into())).collect())
    };
    let (r3gan, odd_r3gan) =
        ("type: r3gan, width: 16, full_width_to: 4, blocks: 2", "type: r3gan, width: 9, blocks: 1");
    let style = "type: stylegan2, width: 16, full_width_to: 4";
    let [grouped, plain] = ["group: 3", "group: 1, residual: false"].map(|more| format!("{style}, {more}"));
    let projected = |more: &str| format!("type: projected, width: 8, stages: 3, {more}");
    let (dcgan, relativistic) = ("type: dcgan, width: 8", "objective=relativistic");
    vec![
        plan("r3gan", GREY, [r3gan; 2], &[relativistic, penalties]),
        plan("r3gan", ODD, [odd_r3gan; 2], &["objective=wgan-gp"]),
        plan("r3gan", COLOUR, [r3gan; 2], &[relativistic, penalties, by_class, SEVERAL]),
        plan("stylegan2", GREY, [style, &grouped], &["objective=standard", penalties]),
        plan("stylegan2", ODD, [style, &plain], &["objective=wgan-gp"]),
        plan("stylegan2", COLOUR, [style, &grouped], &["objective=standard", penalties, by_class, SEVERAL]),
        plan(
            "projected",
            ODD,
            [dcgan, &projected("size: 8, norm: batch")],
            &["objective=hinge", "regularizers=[mean-matching]"],
        ),
        plan(
            "projected",
            GREY,
            [dcgan, &projected("size: 24, norm: layer, zoom: 0")],
            &[relativistic, penalties, SEVERAL],
        ),
    ]
}

fn further_losses() -> Vec<Plan> {
    let divergences = ["kl", "reverse-kl", "pearson", "hellinger", "jensen-shannon", "total-variation"];
    let others = [
        "{type: mmd, features: 3, linear: 0.6, lambda: 0.7, decay: 0.4}",
        "{type: mmd, features: 3, repulsive: true}",
        "{type: cramer, features: 4, lambda: 2}",
        "san",
        "{type: wgan-gp, lambda: 10, one_sided: true}",
        "{type: relativistic, average: true}",
    ];
    let objectives =
        divergences.map(|it| format!("{{type: f-gan, divergence: {it}}}")).into_iter().chain(others.map(String::from));
    let mut plans = Vec::new();
    for objective in objectives {
        plans.push(plan("further objectives", VECTOR, ["mlp", "spectral", &objective], &[]));
        plans.push(plan("further objectives", VECTOR, ["mlp", "none", &objective], &[SEVERAL]));
        plans.push(plan("further objectives", COLOUR, ["dcgan", "layer", &objective], &[]));
    }
    for term in [
        "feature-matching, weight: 3",
        "mean-matching, weight: 3",
        "dragan, lambda: 2",
        "path-length, weight: 3, rate: 0.2",
        "bcr, lambda: 2",
    ] {
        let term = format!("regularizers=[{{type: {term}}}]");
        plans.push(plan("further regularizers", GREY, ["dcgan", "layer", "hinge"], &[&term]));
        plans.push(plan("further regularizers", COLOUR, ["mlp", "none", "hinge"], &[&term, SEVERAL]));
    }
    for objective in ["hinge", "{type: wgan-gp, lambda: 10}"] {
        plans.push(plan("packs", VECTOR, ["mlp", "none", objective], &["critic.pack=2", SEVERAL]));
        plans.push(plan("packs", COLOUR, ["dcgan", "layer", objective], &["critic.pack=3"]));
    }
    plans
}
