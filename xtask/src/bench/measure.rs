//! What commands cost in time and memory.

use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use wait4::Wait4;

/// The cost of a series of commands.
#[derive(Clone, Copy, Default)]
pub struct Cost {
    /// Elapsed seconds.
    pub wall: f64,
    /// Seconds of processor time, in user mode and in the kernel.
    pub cpu: f64,
    /// The largest resident size of any one command.
    ///
    /// Linux counts a child from our own peak upwards, so the benchmark must never hold a module in memory.
    pub megabytes: f64,
}

/// Runs the commands one after another.
pub fn cost_of(commands: &mut [Command]) -> Result<Cost> {
    let mut total = Cost::default();
    for command in commands {
        let start = Instant::now();
        let child = command.stdout(Stdio::null()).spawn().with_context(|| format!("cannot start {command:?}"))?;
        let used = child.wait4()?;
        total.wall += start.elapsed().as_secs_f64();
        ensure!(used.status.success(), "{command:?} failed: {}", used.status);
        total.cpu += (used.rusage.utime + used.rusage.stime).as_secs_f64();
        total.megabytes = total.megabytes.max(used.rusage.maxrss as f64 / f64::from(1 << 20));
    }
    Ok(total)
}

/// The lowest cost of each rival. They take turns, so that a drift in the machine's speed hits all alike.
pub fn best_of<const N: usize>(rounds: usize, mut rivals: [Vec<Command>; N]) -> Result<[Cost; N]> {
    let mut lowest = [Cost { wall: f64::INFINITY, cpu: f64::INFINITY, megabytes: f64::INFINITY }; N];
    for _ in 0..rounds {
        for (rival, lowest) in rivals.iter_mut().zip(&mut lowest) {
            let cost = cost_of(rival)?;
            lowest.wall = lowest.wall.min(cost.wall);
            lowest.cpu = lowest.cpu.min(cost.cpu);
            lowest.megabytes = lowest.megabytes.min(cost.megabytes);
        }
    }
    Ok(lowest)
}
