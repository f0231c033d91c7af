//! `ganzoo doctor`.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Error, Result, bail, ensure};
use ganzoo_core::files;
use ganzoo_core::tch::{Cuda, Device, Kind, Tensor, utils};
use ganzoo_core::torch::{Graph, compile_a_kernel, use_own_stream};
use ganzoo_engine::device;
use ganzoo_link::version;

use ganzoo_engine::failure::{Failed, catching, describe};

#[derive(clap::Args)]
#[command(after_help = "It exits with 1 if a device or the cache does not work.\n\nExample:\n  ganzoo doctor")]
pub struct Args {}

pub fn run(_: Args) -> Result<()> {
    let mut findings = vec![
        ("ganzoo".to_owned(), Ok(env!("CARGO_PKG_VERSION").to_owned())),
        ("libtorch".into(), Ok(libtorch())),
        (
            "cpu".into(),
            catching(|| convolve(Device::Cpu)).map(|()| format!("works, with {} cores", ganzoo_core::threads::cores())),
        ),
        ("cuda".into(), Ok(cuda())),
    ];
    if utils::has_cudart() {
        findings.push(("nvrtc".into(), Ok(compiler())));
    }
    for index in 0..Cuda::device_count() as usize {
        findings.push((device::name(Device::Cuda(index)), catching(|| gpu(index))));
    }
    findings.push(("auto".into(), device::choose("auto").map(device::name)));
    findings.push(("cache".into(), cache()));

    for (subject, finding) in &findings {
        match finding {
            Ok(state) => println!("{subject:<9} {state}"),
            Err(error) => println!("{subject:<9} FAILS: {}", describe(error)),
        }
    }
    let failed: Vec<&str> = findings.iter().filter(|(_, state)| state.is_err()).map(|(name, _)| &**name).collect();
    ensure!(failed.is_empty(), Failed(format!("these do not work: {}", failed.join(", "))));
    Ok(())
}

/// Fails if the libtorch that was loaded is not the one that the program needs. It calls nothing in libtorch.
pub fn check_libtorch() -> Result<()> {
    loaded_from().map_or(Ok(()), |lib| version::check(&lib).map_err(Error::msg))
}

/// The folder that the loader took libtorch from.
fn loaded_from() -> Option<PathBuf> {
    let mappings = fs::read_to_string("/proc/self/maps").ok()?;
    let line = mappings.lines().find(|line| line.ends_with("/libtorch_cpu.so"))?;
    Path::new(&line[line.find('/')?..]).parent().map(Path::to_owned)
}

fn libtorch() -> String {
    let Some(lib) = loaded_from() else { return "in an unknown place".into() };
    format!("{} in {}", version::found(&lib).as_deref().unwrap_or("an unknown version"), lib.display())
}

fn cuda() -> String {
    if let Some(reason) = device::why_no_gpu() {
        return format!("not available: {reason}");
    }
    if !utils::has_cudart() {
        return "no runtime, so these devices are stand-ins".into();
    }
    let runtime = utils::version_cudart();
    let cudnn = if Cuda::cudnn_is_available() { utils::version_cudnn().to_string() } else { "missing".into() };
    format!("runtime {}.{}, cuDNN {cudnn}", runtime / 1000, runtime % 1000 / 10)
}

/// No built-in plugin needs it, so its lack is no failure.
fn compiler() -> String {
    let compiled = catching(|| {
        compile_a_kernel();
        Ok(())
    });
    compiled.map_or_else(|error| format!("not available: {}", describe(&error)), |()| "compiles a kernel".into())
}

fn gpu(index: usize) -> Result<String> {
    device::probe(index)?;
    convolve(Device::Cuda(index))?;
    Ok(match catching(|| replay(index)) {
        Ok(()) => "works, with CUDA graphs".into(),
        Err(error) => format!("works, but needs `speed.graphs: false`: {error}"),
    })
}

/// Runs a convolution and a matrix product, which load the libraries that training needs.
fn convolve(device: Device) -> Result<()> {
    let ones = |shape: &[i64]| Tensor::ones(shape, (Kind::Float, device));
    let maps = ones(&[2, 3, 4, 4]).conv2d(&ones(&[8, 3, 4, 4]), None::<Tensor>, [1], [0], [1], 1);
    let sum = maps.view([2, 8]).matmul(&ones(&[8, 8])).double_value(&[0, 0]);
    ensure!((sum - 384.0).abs() < 0.5, "a sum of 384 came out as {sum}");
    Ok(())
}

fn replay(index: usize) -> Result<()> {
    use_own_stream(index);
    let mut count = Tensor::zeros([1], (Kind::Float, Device::Cuda(index)));
    let graph = Graph::capture(&[], None, || count += 1.0);
    graph.replay();
    graph.replay();
    ensure!(count.double_value(&[0]) == 2.0, "a replayed graph gave a wrong result");
    Ok(())
}

fn cache() -> Result<String> {
    let folder = files::cache_folder()?;
    match fs::create_dir_all(&folder).and_then(|()| tempfile::tempfile_in(&folder)) {
        Ok(_) => Ok(folder.display().to_string()),
        Err(error) => bail!("cannot write in {} ({error}); set GANZOO_CACHE", folder.display()),
    }
}
