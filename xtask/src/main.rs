//! The project's chores, run as `cargo xtask COMMAND`.

mod bench;
mod fuzz;
mod gpu;
mod setup;
mod workspace;

use anyhow::Result;
use clap::Parser;

use crate::workspace::{cargo, run_visibly};

/// The project's chores. Each installs what it needs on Debian, and names what is missing elsewhere.
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Chore {
    /// Install what the tests need, without running them
    Setup,
    /// Run every test of the workspace
    Test {
        /// Passed on to `cargo test`
        #[arg(allow_hyphen_values = true)]
        arguments: Vec<String>,
    },
    /// Rewrite the expected output of the file tests
    Bless {
        /// Only the tests whose name contains this
        filter: Option<String>,
    },
    /// Measure planish beside the fastest LLVM 22 at hand
    Bench(bench::Options),
    /// Measure planish's GPU code beside LLVM's, and run both if there is a GPU
    Gpu(gpu::Options),
    /// Hunt for miscompiles, crashes and invalid output with random programs
    Fuzz(fuzz::Options),
    /// The test that the fuzzer hands to llvm-reduce
    #[command(hide = true)]
    StillFails(fuzz::StillFails),
}

fn provide_for_tests() -> Result<()> {
    setup::provide(&[setup::LLVM, setup::TESTS])?;
    setup::provide_cuda()
}

fn main() -> Result<()> {
    match Chore::parse() {
        Chore::Setup => provide_for_tests(),
        Chore::Test { arguments } => {
            provide_for_tests()?;
            run_visibly(cargo().args(["test", "--workspace", "--locked", "--no-fail-fast"]).args(arguments))
        }
        Chore::Bless { filter } => {
            setup::provide(&[setup::LLVM])?;
            run_visibly(
                cargo().args(["test", "-p", "planish", "--test", "files"]).args(filter).env("UPDATE_EXPECT", "1"),
            )
        }
        Chore::Bench(options) => bench::run(&options),
        Chore::Gpu(options) => gpu::run(&options),
        Chore::Fuzz(options) => fuzz::run(&options),
        Chore::StillFails(test) => test.run(),
    }
}
