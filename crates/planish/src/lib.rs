//! A parallel optimiser and pass infrastructure for LLVM IR.
