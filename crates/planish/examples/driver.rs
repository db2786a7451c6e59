//! planish with the example passes built in: `cargo run --example driver -- opt -passes=count-calls ...`.

mod passes;

fn main() -> std::process::ExitCode {
    planish::run_with(passes::register)
}
