//! What the compiler stops a pass from doing. Each of these fails to compile.
//!
//! A function pass cannot add to the module, or change a global. It requests what it needs.
//!
//! ```compile_fail,E0596
//! # use planish::prelude::*;
//! fn pass(cx: &mut FunctionContext, function: Global) {
//!     cx.module.add_function(function, Body::new(&[]));
//! }
//! ```
//!
//! ```compile_fail,E0596
//! # use planish::prelude::*;
//! fn pass(cx: &mut FunctionContext) {
//!     cx.module.global_mut(cx.id).linkage = Linkage::Internal;
//! }
//! ```
//!
//! It cannot edit another function, which another thread may be working on.
//!
//! ```compile_fail,E0596
//! # use planish::prelude::*;
//! fn pass(cx: &mut FunctionContext, callee: GlobalId) {
//!     cx.module.body_mut(callee);
//! }
//! ```
//!
//! It cannot keep unguarded state from one function to the next. It gives an output, for a sweep to sum up.
//!
//! ```compile_fail,E0594
//! # use planish::prelude::*;
//! fn pass(cx: &mut ModuleContext) {
//!     let mut functions = 0;
//!     cx.sweep_functions(|_| Ok(functions += 1));
//! }
//! ```
//!
//! It cannot erase instructions under its own iterator. It collects them first.
//!
//! ```compile_fail,E0502
//! # use planish::prelude::*;
//! fn pass(cx: &mut FunctionContext) {
//!     for inst in cx.body.all_insts() {
//!         cx.body.erase(inst);
//!     }
//! }
//! ```
//!
//! An analysis cannot edit what it looks at.
//!
//! ```compile_fail,E0596
//! # use planish::prelude::*;
//! struct Sneaky;
//! impl Analysis for Sneaky {
//!     fn compute(_: &Module, body: &Body, _: &Analyses) -> Sneaky {
//!         body.add_block();
//!         Sneaky
//!     }
//! }
//! ```
//!
//! A published fact cannot be changed under its other readers.
//!
//! ```compile_fail,E0596
//! # use planish::prelude::*;
//! fn pass(cx: &mut FunctionContext) {
//!     cx.fact::<Vec<u32>>().unwrap().push(1);
//! }
//! ```
//!
//! A function's analysis cannot leave the sweep that computed it, and go stale.
//!
//! ```compile_fail,E0277
//! # use planish::prelude::*;
//! fn pass(cx: &mut ModuleContext) {
//!     cx.sweep_functions(|cx| Ok(cx.analysis::<Dominators>()));
//! }
//! ```
