//! TensorBoard events.

pub struct Events;

impl Events {
    pub fn create(_: &std::path::Path) -> anyhow::Result<Self> {
        Ok(Self)
    }

    pub fn write(&mut self, _: &ganzoo_report::Line) -> anyhow::Result<()> {
        Ok(())
    }
}
