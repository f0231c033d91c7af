//! What the commands that draw from a finished run share.

use anyhow::{Result, ensure};
use ganzoo_core::train::{Ensemble, Gan};

/// The most that one command's samples and their latents may take in memory.
const MOST_BYTES: i64 = 16_000_000_000;

/// The generators that stand for `gan`, or those of one chain.
pub fn generators(gan: &Gan, chain: Option<i64>) -> Result<Ensemble> {
    let whole = Ensemble::of(gan);
    if let Some(chain) = chain { whole.chain(chain) } else { Ok(whole) }
}

/// Refuses more samples than memory should hold, with `advice` on what to do instead.
pub fn check_count(gan: &Gan, count: i64, advice: &str) -> Result<()> {
    let each = gan.data.shape.numel() * if gan.data.shape.is_image() { 1 } else { 8 } + 4 * gan.model.latent;
    ensure!(count.saturating_mul(each) <= MOST_BYTES, "{count} samples take over 16 GB; {advice}");
    Ok(())
}
