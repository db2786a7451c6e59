//! Verifier of LLVM IR and its debug info.
