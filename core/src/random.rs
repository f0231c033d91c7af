//! Random streams that depend on their purpose.

use ganzoo_torch::RandomSource;
use tch::Device;

/// A stream on the host that depends only on the seed and on what it is for.
pub fn stream(seed: u64, purpose: &str, device: Device) -> RandomSource {
    RandomSource::on_host(derive_seed(seed, purpose, 0), device)
}

/// A seed that depends only on `seed`, on what it is for, and on `index`.
pub fn derive_seed(seed: u64, purpose: &str, index: u64) -> u64 {
    let mut hasher = blake3::Hasher::new();
    hasher.update(&seed.to_le_bytes()).update(&index.to_le_bytes()).update(purpose.as_bytes());
    u64::from_le_bytes(*hasher.finalize().as_bytes().first_chunk().expect("a hash has 32 bytes"))
}
