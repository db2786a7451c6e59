//! The project's chores, run as `cargo xtask COMMAND`.

mod bench;
mod dist;
mod fuzz;
mod gpu;
mod setup;
mod workspace;

use anyhow::Result;
use clap::Parser;

use crate::workspace::{cargo, run_visibly};

/// The benchmark times the library in this program, with the allocator that it is meant for.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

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
    /// Build a profile-guided release archive, with completions and man pages
    Dist,
    /// The test that the fuzzer hands to llvm-reduce
    #[command(hide = true)]
    StillFails(fuzz::StillFails),
    #[command(hide = true)]
    BuildIr(bench::BuildIr),
    #[command(hide = true)]
    Amass(bench::Amass),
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
        Chore::Dist => dist::run(),
        Chore::StillFails(test) => test.run(),
        Chore::BuildIr(job) => job.run(),
        Chore::Amass(job) => job.run(),
    }
}

#[cfg(test)]
mod tests {
    use planish_testkit::{Page, manual};

    use super::*;

    #[test]
    fn every_chore_that_the_manual_shows_is_understood() {
        let pages = manual().unwrap();
        let chore_of = |command: &str| {
            let (_, arguments) = command.split_once(" -p xtask -- ").or_else(|| command.split_once("cargo xtask "))?;
            Some(format!("xtask {arguments}"))
        };
        let chores = Vec::from_iter(pages.iter().flat_map(Page::commands).filter_map(chore_of));
        assert!(chores.iter().any(|chore| chore == "xtask dist"));
        for chore in chores {
            assert_eq!(Chore::try_parse_from(shlex::split(&chore).unwrap()).err().map(|it| it.to_string()), None);
        }
    }
}
