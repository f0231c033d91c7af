//! Label heads: how the critic's class logits `S` and its linear output `v` make its score.

use ganzoo_core::head::LabelHead;
use ganzoo_core::prelude::*;
use ganzoo_core::registry::{Fallback, Kind};

plugin! {
    /// The score is the linear output `v`, and the classifier only shares its features.
    pub struct Linear: Head("linear") {}
}

ganzoo_core::inventory::submit!(Fallback(Kind::Head, "linear"));

impl LabelHead for Linear {
    fn score(&self, linear: &Value, _: &Tensor, _: Option<&Tensor>) -> Value {
        linear.clone()
    }

    fn changes_score(&self) -> bool {
        false
    }
}

plugin! {
    /// Fisher GAN's K+1 critic (Mroueh and Sercu, 2017): the score is `Σ softmax(S)·S − v`, for class logits `S` and the
    /// linear output `v`. Gradient penalties apply to `v` alone.
    pub struct KPlusOne: Head("k-plus-one") {}
    recommends "k_plus_one.yaml"
}

impl LabelHead for KPlusOne {
    fn score(&self, linear: &Value, logits: &Tensor, _: Option<&Tensor>) -> Value {
        weighted(&logits.softmax(-1, None), logits) - linear
    }

    fn constrains_linear_output(&self) -> bool {
        true
    }
}

plugin! {
    /// The score is `logsumexp(S) − v`, for class logits `S`, so the linear output `v` is the logit of a class of fakes
    /// (Salimans and others, 2016).
    pub struct FakeClass: Head("fake-class") {}
}

impl LabelHead for FakeClass {
    fn score(&self, linear: &Value, logits: &Tensor, _: Option<&Tensor>) -> Value {
        Value::new(logits.logsumexp([-1], false)) - linear
    }
}

plugin! {
    /// The projection critic (Miyato and Koyama, 2018): the score is `v + S[class]`, for class logits `S` and the linear
    /// output `v`. It needs a conditional generator, and a class for every sample.
    pub struct Projection: Head("projection") {}
    recommends "projection.yaml"
}

impl LabelHead for Projection {
    fn score(&self, linear: &Value, logits: &Tensor, classes: Option<&Tensor>) -> Value {
        weighted(classes.expect("it reads classes"), logits) + linear
    }

    fn reads_classes(&self) -> bool {
        true
    }
}

fn weighted(weights: &Tensor, logits: &Tensor) -> Value {
    Value::new((weights * logits).sum_dim_intlist(-1, false, None))
}
