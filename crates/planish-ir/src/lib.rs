//! The LLVM IR data structures of planish.
