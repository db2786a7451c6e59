//! Analyses of LLVM IR.
