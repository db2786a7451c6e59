//! The plugin, for `planish opt -load-pass-plugin=PATH` and `planish cc -fpass-plugin=PATH`.

mod pass;

planish::plugin!(pass::register);
