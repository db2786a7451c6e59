//! Finding a cycle in a small relation, such as that between aliases and their targets.

use std::hash::Hash;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

/// The source of the first edge that is on a cycle or leads to one.
pub(crate) fn first_reaching_cycle<T: Copy + Eq + Hash>(edges: &[(T, T)]) -> Option<T> {
    let mut open_edges = FxHashMap::<T, usize>::default();
    let mut sources = FxHashMap::<T, SmallVec<[T; 1]>>::default();
    for &(source, target) in edges {
        *open_edges.entry(source).or_default() += 1;
        sources.entry(target).or_default().push(source);
    }
    // Peeling off what has no way onward leaves only what can go on for ever.
    let mut ends: Vec<T> = edges.iter().map(|edge| edge.1).filter(|target| !open_edges.contains_key(target)).collect();
    while let Some(end) = ends.pop() {
        for source in sources.remove(&end).unwrap_or_default() {
            let count = open_edges.entry(source).or_default();
            *count -= 1;
            if *count == 0 {
                ends.push(source);
            }
        }
    }
    edges.iter().map(|edge| edge.0).find(|source| open_edges[source] > 0)
}

#[test]
fn a_diamond_is_no_cycle() {
    assert_eq!(first_reaching_cycle(&[(0, 1), (0, 2), (1, 3), (2, 3)]), None);
    assert_eq!(first_reaching_cycle(&[(0, 1), (2, 3), (3, 4), (4, 3)]), Some(2));
}
