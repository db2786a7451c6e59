//! What a pass needs, in one import.

pub use std::process::ExitCode;

pub use planish_analysis::{Analyses, Analysis, CallGraph, Loop, LoopForest};
pub use planish_ir::{
    Access, Align, AtomicOrdering, Attr, AttrKind, AttrList, Block, Body, Builder, Dominators, Flags, Global, GlobalId,
    Inst, Intrinsic, Linkage, Module, Odds, Opcode, Operation, Predicate, RmwOp, Type, Value,
};
pub use planish_pass::{
    ExtensionPoint, FunctionContext, FunctionSweep, LoopSweep, ModuleContext, PassError, PassResult, Registry,
    RemarkKind, SccContext, SccSweep, Step,
};
