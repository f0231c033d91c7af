//! The `template-name` metric.

use ganzoo_core::eval::{Direction, Evaluation, Metric};
use ganzoo_core::glossary::Score;
use ganzoo_core::prelude::*;
use ganzoo_core::tch::Kind;

plugin! {
    /// The distance between the means of the two sets' features.
    pub struct TemplateNameSpec: Metric("template-name") {}
}

describe![Score::new(500, "template_name", "TemplateName", "The distance between the mean features.")];

impl Metric for TemplateNameSpec {
    fn ranks(&self) -> Vec<(&'static str, Direction)> {
        vec![("template_name", Direction::Lower)]
    }

    fn score(&self, evaluation: &Evaluation) -> Result<Vec<(&'static str, f64)>> {
        let [real, fake] = [evaluation.real, evaluation.fake].map(|set| set.features.mean_dim(0, false, Kind::Double));
        Ok(vec![("template_name", (real - fake).norm().double_value(&[]))])
    }
}
