//! LLVM IR in memory.
//!
//! A [`Module`] is a set of append-only interners, a table of [`Global`]s and one self-contained [`Body`] for each
//! defined function. Constants and globals have no use lists, so any number of threads can each edit a body of their own
//! while they share the module. Methods of a body that need the module take it as their first parameter, `m`.
//!
//! | to | see |
//! |---|---|
//! | read code | [`Body`], [`Opcode`] for the operands, [`Operation`], [`Call`] |
//! | add code | [`Builder`], from [`Body::before`] or [`Body::at_end`] |
//! | know what may be moved or deleted | [`Body::effects`], [`Dominators`] |
//! | change control flow | [`Body::split_block`], [`Body::redirect_edge`], [`SsaUpdater`] |
//! | make types and constants | [`Type`], [`Int`], [`Constant`] and the methods of [`Module`] |
//! | add, replace or delete globals | [`Global`], [`Module::request_global`], [`Module::replace_globals`] |
//!
//! [`BodyLoader`], [`NodeTable`] and [`LocalNames`] are for readers and writers of files.

#![forbid(unsafe_code)]
#![warn(missing_docs)]

mod attributes;
mod body;
mod branch_weights;
mod builder;
mod call;
mod constant;
mod data_layout;
mod dominators;

mod effects;
mod function_copy;
mod global;
mod int;
mod intern;
pub mod intrinsics;
mod keyword;
mod layout;
mod local_names;
mod mentions;
pub mod metadata;
mod module;
mod new_globals;
mod opcode;
mod operation;
mod replace_globals;
mod requests;
mod shared_vec;
mod special_lists;
mod ssa;
mod symbol;
mod target_types;
mod triple;
mod types;
mod value;

pub use attributes::*;
pub use body::*;
pub use builder::{Builder, Odds};
pub use call::{Call, CallSite, CallSiteId};
pub use constant::{Constant, ConstantExpr, InlineAsm};
/// Dense side tables indexed by [`Inst`], [`Block`] or [`GlobalId`].
pub use cranelift_entity::{EntityRef, EntitySet, PrimaryMap, SecondaryMap};
pub use data_layout::{Align, DataLayout, DataLayoutError};
pub use dominators::Dominators;
pub use effects::Effects;
pub use global::*;
pub use int::Int;
pub use intrinsics::Intrinsic;
pub use local_names::LocalNames;
pub use mentions::{GlobalFinder, Mentions};
pub use metadata::{Attachments, FlagRule, Md, MdKind, Metadata, Node, NodeKind, NodeMap, NodeTable, Renewer};
pub use module::Module;
pub use opcode::{AtomicOrdering, Flags, Opcode, Predicate, RmwOp, TailKind};
pub use operation::{Access, Allocation, Operation, SyncScope};
pub use ssa::SsaUpdater;
pub use symbol::Symbol;
pub use target_types::TargetTraits;
pub use triple::{ObjectFormat, Triple};
pub use types::{FunctionType, StructBody, TargetType, Type, TypeKind};
pub use value::Value;

/// How deeply constants and literal types may nest. Readers refuse more, so code may recurse over those. Named structs
/// and metadata have no such limit.
pub const MAX_NESTING: usize = 512;
