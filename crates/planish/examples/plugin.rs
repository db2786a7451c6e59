//! The example passes as a plugin:
//!
//!     cargo build --example plugin
//!     planish opt -load-pass-plugin=target/debug/examples/libplugin.so -passes=count-calls ...

#![forbid(unsafe_code)]

mod passes;

planish::plugin!(passes::register);
