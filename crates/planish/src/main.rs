//! The `planish` binary.

#[global_allocator]
static ALLOCATOR: planish::Allocator = planish::Allocator;

fn main() -> std::process::ExitCode {
    planish::run_with(|_| {})
}
