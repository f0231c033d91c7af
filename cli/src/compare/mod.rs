//! Comparisons.

pub fn check(_: &ganzoo_core::spec::Draft) -> anyhow::Result<()> {
    Ok(())
}
