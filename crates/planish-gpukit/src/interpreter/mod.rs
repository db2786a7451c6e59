//! A PTX interpreter, so that generated code can be checked without a GPU.
//!
//! Blocks run one after another, and a block's threads take turns. It is stricter than the hardware: an access that is
//! misaligned, out of bounds or in the wrong state space is an error, as are a write to what `ld.global.nc` reads and
//! threads that wait at different aligned barriers.

mod float;
mod integer;
mod meeting;
mod memory;
mod parser;
mod program;
mod thread;
mod tokens;

use anyhow::{Context, Result, ensure};

use crate::Launch;
use memory::{DYNAMIC_SHARED, Image, UNWRITTEN};
pub use program::Program;
use program::Space;
use thread::{Place, State, Thread};

const WARP_SIZE: usize = 32;

/// The instructions that a thread runs in one turn, so that one that spins lets the others on.
const TURN: u64 = 500;

/// The instructions after which a launch is taken to hang.
const MAX_STEPS: u64 = 100_000_000;

/// What a launch did.
pub struct Execution {
    /// The contents of each buffer among the arguments.
    pub buffers: Vec<Vec<u8>>,
    /// How many instructions all threads ran, other than the copies that `ptxas` makes free.
    pub steps: u64,
}

impl Program {
    /// Runs a kernel to its end.
    pub fn run(&self, launch: &Launch) -> Result<Execution> {
        let kernel = self.functions.iter().find(|function| function.name == launch.kernel);
        let kernel = kernel.with_context(|| format!("there is no kernel '{}'", launch.kernel))?;
        ensure!(kernel.parameters.len() == launch.arguments.len(), "'{}' takes other arguments", kernel.name);
        let mut image = self.image.clone();
        let addresses: Vec<u64> =
            launch.buffers().map(|bytes| image.allocate(Space::Global, bytes.to_vec(), 1)).collect();
        for (slot, bytes) in kernel.parameters.iter().zip(launch.parameters(&addresses)) {
            ensure!(slot.size == bytes.len() as u64, "a parameter has {} bytes, not {}", slot.size, bytes.len());
            image.parameters.resize(slot.offset as usize, UNWRITTEN);
            image.parameters.extend(bytes);
        }
        let shared_size = match launch.shared_bytes {
            0 => image.shared.len(),
            dynamic => DYNAMIC_SHARED as usize + dynamic as usize,
        };
        let (mut steps, mut copies) = (0, 0);
        for block in coordinates(launch.grid) {
            image.shared = vec![UNWRITTEN; shared_size];
            let place = |(index, thread)| Place {
                thread,
                block,
                block_size: launch.block,
                grid_size: launch.grid,
                lane: index % WARP_SIZE,
            };
            let threads = coordinates(launch.block).enumerate().map(|it| Thread::new(self, kernel, place(it)));
            let mut threads: Vec<Thread<'_>> = threads.collect();
            run_block(&mut threads, &mut image, &mut steps)?;
            copies += threads.iter().map(|thread| thread.copies).sum::<u64>();
        }
        let steps = steps - copies;
        Ok(Execution { buffers: addresses.iter().map(|&address| image.buffer(address).to_vec()).collect(), steps })
    }
}

fn coordinates([width, height, depth]: [u32; 3]) -> impl Iterator<Item = [u32; 3]> {
    (0..width * height * depth).map(move |index| [index % width, index / width % height, index / width / height])
}

fn run_block(threads: &mut [Thread<'_>], image: &mut Image, steps: &mut u64) -> Result<()> {
    while threads.iter().any(|thread| thread.state != State::Ended) {
        let before = *steps;
        for thread in threads.iter_mut() {
            let end = *steps + TURN;
            while thread.state == State::Running && *steps < end {
                thread.step(image)?;
                *steps += 1;
            }
        }
        ensure!(meeting::release(threads)? || *steps > before, "the threads wait for each other for ever");
        ensure!(*steps < MAX_STEPS, "the kernel does not end");
    }
    Ok(())
}
