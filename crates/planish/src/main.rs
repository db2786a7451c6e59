//! The `planish` binary.

#[global_allocator]
static ALLOCATOR: planish::Allocator = planish::Allocator;

fn main() -> std::process::ExitCode {
    planish::cli::main(planish::registry())
}
