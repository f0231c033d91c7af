//! Stops libtorch's threads from spinning while other programs want the cores.
//!
//! Between two operations, OpenMP's threads wait by spinning. That is a quarter faster on an idle machine, and several
//! times slower on a busy one. The runtime reads its setting before `main`, but it also stops spinning for as long as it
//! has more threads than cores. So while our threads are kept waiting for a core, a spare team is held asleep.

use std::ffi::{CStr, c_int, c_uint, c_void};
use std::time::Duration;
use std::{fs, mem, ptr, thread};

const WINDOW: Duration = Duration::from_millis(100);
/// The time spent waiting for a core, as a share of a window, above which it is busy and below which it is calm.
const BUSY: f64 = 0.3;
const CALM: f64 = 0.05;

type Parallel = unsafe extern "C" fn(extern "C" fn(*mut c_void), *mut c_void, c_uint, c_uint);
type CoreCount = unsafe extern "C" fn() -> c_int;

/// Starts the watch, which lasts as long as the process. It changes no result.
pub fn yield_when_busy() {
    let watch = || -> Option<()> {
        loop {
            while waiting_share()? < BUSY {}
            // A team lasts as long as the thread that started it.
            let hold = || {
                start_spare_team()?;
                while waiting_share()? > CALM {}
                Some(())
            };
            thread::Builder::new().spawn(hold).ok()?.join().ok()??;
        }
    };
    // Without the watch, threads only spin more.
    let _ = thread::Builder::new().spawn(watch);
}

/// Sleeps for a window, and says how much of it this process's threads waited for a core.
fn waiting_share() -> Option<f64> {
    let waited = || -> Option<u64> {
        let nanoseconds = |task: fs::DirEntry| {
            fs::read_to_string(task.path().join("schedstat")).ok()?.split(' ').nth(1)?.parse::<u64>().ok()
        };
        Some(fs::read_dir("/proc/self/task").ok()?.flatten().filter_map(nanoseconds).sum())
    };
    let before = waited()?;
    thread::sleep(WINDOW);
    Some(waited()?.saturating_sub(before) as f64 / WINDOW.as_nanos() as f64)
}

fn start_spare_team() -> Option<()> {
    extern "C" fn idle(_: *mut c_void) {}
    // SAFETY: looking a name up has no effect.
    let find = |name: &CStr| Some(unsafe { libc::dlsym(libc::RTLD_DEFAULT, name.as_ptr()) }).filter(|it| !it.is_null());
    let (parallel, cores) = (find(c"GOMP_parallel")?, find(c"omp_get_num_procs")?);
    // SAFETY: these are the two functions' signatures in OpenMP's ABI, and `idle` reads no argument.
    unsafe {
        let cores = mem::transmute::<*mut c_void, CoreCount>(cores)();
        mem::transmute::<*mut c_void, Parallel>(parallel)(idle, ptr::null_mut(), cores as c_uint + 1, 0);
    }
    Some(())
}
