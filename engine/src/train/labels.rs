//! Which labels a run may use.

use anyhow::{Context, Result, ensure};
use tch::{Device, Tensor};

use crate::spec::Spec;
use ganzoo_core::data::Dataset;
use ganzoo_core::random::stream;

/// The number of classes that the run tells apart: 0 if it uses no labels.
pub fn class_count(spec: &Spec, classes: &[String]) -> i64 {
    spec.labels.as_ref().map_or(0, |_| classes.len() as i64)
}

/// The training rows whose labels the run sees, if it uses labels.
pub fn labelled_rows(spec: &Spec, data: &Dataset) -> Result<Option<Tensor>> {
    let Some(options) = &spec.labels else { return Ok(None) };
    let classes = data.classes.len() as i64;
    let labels = data.train.labels.as_ref().filter(|_| classes >= 2).context("the data has fewer than two classes")?;
    let Some(count) = options.count else {
        let rows = labels.ge(0).nonzero().view([-1]);
        let missing = data.train.count() - rows.size()[0];
        ensure!(missing < data.train.count(), "no training sample has a class");
        ensure!(
            !options.head.reads_classes() || missing == 0,
            "a {} head needs every class, and {missing} samples have none",
            options.head.name()
        );
        return Ok(Some(rows));
    };
    ensure!(count >= classes, "`count: {count}` is less than one label for each of the {classes} classes");
    let order = stream(spec.seed, "labelled rows", Device::Cpu).permutation(data.train.count());
    let shuffled = labels.index_select(0, &order);
    let rows = (0..).zip(&data.classes).map(|(class, name)| {
        let (rows, wanted) =
            (order.masked_select(&shuffled.eq(class)), count / classes + i64::from(class < count % classes));
        let found = rows.size()[0];
        ensure!(found >= wanted, "`count: {count}` needs {wanted} labels of class `{name}`, which has {found}");
        Ok(rows.narrow(0, 0, wanted))
    });
    Ok(Some(Tensor::cat(&rows.collect::<Result<Vec<_>>>()?, 0)))
}
