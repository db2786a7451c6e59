//! The pass manager, and the graph analyses and edits that it rests on, through their public interfaces.

mod graphs;
mod running;
mod text;
