//! The whole planish tool, with the pass built in: `cargo run -- opt -passes=my-pass ...`.

mod pass;

#[global_allocator]
static ALLOCATOR: planish::Allocator = planish::Allocator;

fn main() -> std::process::ExitCode {
    planish::run_with(pass::register)
}
