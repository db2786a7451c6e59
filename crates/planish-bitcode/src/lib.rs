//! Reader and writer of LLVM bitcode.
