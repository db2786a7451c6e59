//! What the metadata of two accesses says of them: type-based and scoped alias analysis.

use planish_ir::{Attachments, Md, MdKind, Module};

/// How far the graph of types is followed.
const MAX_TYPE_DEPTH: usize = 64;

/// The number of answers that are remembered.
const CACHE_SLOTS: usize = 2048;

/// The latest answers of [`are_separate`], each in the slot that its question hashes to.
#[derive(Default)]
pub(super) struct TagCache {
    slots: Vec<(Attachments, Attachments, bool)>,
}

impl TagCache {
    /// Whether the metadata of two accesses shows that they do not overlap.
    #[inline]
    pub fn are_separate(&mut self, m: &Module, first: Attachments, second: Attachments) -> bool {
        if first == Attachments::EMPTY || second == Attachments::EMPTY {
            return false;
        }
        if self.slots.is_empty() {
            self.slots.resize(CACHE_SLOTS, Default::default());
        }
        let hash = std::hash::BuildHasher::hash_one(&rustc_hash::FxBuildHasher, (first, second));
        let slot = &mut self.slots[hash as usize % CACHE_SLOTS];
        if (slot.0, slot.1) != (first, second) {
            *slot = (first, second, are_separate(m, first, second));
        }
        slot.2
    }
}

fn are_separate(m: &Module, first: Attachments, second: Attachments) -> bool {
    let both = |left, right| m.find_attached(first, left).zip(m.find_attached(second, right));
    both(MdKind::TBAA, MdKind::TBAA).is_some_and(|(left, right)| types_differ(m, left, right))
        || both(MdKind::ALIAS_SCOPE, MdKind::NOALIAS).is_some_and(|(scopes, others)| excludes(m, scopes, others))
        || both(MdKind::NOALIAS, MdKind::ALIAS_SCOPE).is_some_and(|(others, scopes)| excludes(m, scopes, others))
}

/// Whether, in some domain, all of an access's `scopes` are among those that another is promised to keep out of.
fn excludes(m: &Module, scopes: Md, excluded: Md) -> bool {
    const MAX_SCOPES: usize = 64;
    let (scopes, excluded) = (m.md_operands(scopes), m.md_operands(excluded));
    let domain = |scope| m.md_operands(scope).get(1).copied();
    let covers_domain = |&scope: &Md| {
        excluded.contains(&scope)
            && scopes.iter().all(|&other| other == scope || domain(other) != domain(scope) || excluded.contains(&other))
    };
    scopes.len() <= MAX_SCOPES && scopes.iter().any(covers_domain)
}

/// A `!tbaa` access tag: a field of type `access` at `offset` in an object of type `base`.
#[derive(Clone, Copy)]
struct Tag {
    base: Md,
    access: Md,
    offset: u64,
}

impl Tag {
    /// Reads a tag of the struct-path format, whose type nodes start with their names.
    fn read(m: &Module, tag: Md) -> Option<Tag> {
        let &[base, access, offset, ..] = m.md_operands(tag) else { return None };
        m.md_operands(base).first()?.as_string()?;
        Some(Tag { base, access, offset: m.as_md_u64(offset)? })
    }
}

/// A scalar type and the ever more general ones above it.
fn generalisations(m: &Module, ty: Md) -> impl Iterator<Item = Md> + Clone {
    std::iter::successors(Some(ty), |&ty| m.md_operands(ty).get(1).copied().filter(|above| above.is_node()))
        .take(MAX_TYPE_DEPTH)
}

fn common_type(m: &Module, first: Md, second: Md) -> Option<Md> {
    generalisations(m, first).find(|&ty| generalisations(m, second).any(|other| other == ty))
}

/// The field of `ty` that holds `offset`, with the offset in that. A scalar's only field is the type above it.
fn field_at(m: &Module, (ty, offset): (Md, u64)) -> Option<(Md, u64)> {
    let fields = m.md_operands(ty).get(1..)?;
    if let [above] = *fields {
        return Some((above, offset));
    }
    let fields = fields.as_chunks::<2>().0;
    let start = |&[_, start]: &[Md; 2]| m.as_md_u64(start).unwrap_or(0);
    let field = fields[..fields.partition_point(|field| start(field) <= offset)].last()?;
    Some((field[0], offset - start(field)))
}

/// If `inner` may be an access to a part of the object that `outer` goes through, whether the two may overlap.
fn overlap_as_part(m: &Module, outer: Tag, inner: Tag, common: Md) -> Option<bool> {
    if outer.base == outer.access && outer.access == common {
        return Some(true);
    }
    let path = std::iter::successors(Some((outer.base, outer.offset)), |&step| field_at(m, step));
    for (depth, (ty, offset)) in path.enumerate() {
        if ty == inner.base {
            return Some(offset == inner.offset || ty == outer.access || inner.base == inner.access);
        } else if depth == MAX_TYPE_DEPTH {
            return Some(true);
        }
    }
    None
}

fn types_differ(m: &Module, first: Md, second: Md) -> bool {
    let (Some(first), Some(second)) = (Tag::read(m, first), Tag::read(m, second)) else { return false };
    // Types with different roots belong to different languages, whose rules say nothing of each other.
    let Some(common) = common_type(m, first.access, second.access) else { return false };
    !overlap_as_part(m, first, second, common).or_else(|| overlap_as_part(m, second, first, common)).unwrap_or(false)
}

/// Whether the metadata of a load says that its memory never changes.
pub(super) fn is_immutable(m: &Module, tags: Attachments) -> bool {
    m.attached(tags).iter().any(|&(kind, node)| match kind {
        MdKind::INVARIANT_LOAD => true,
        MdKind::TBAA => {
            m.md_operands(node).get(3).is_some_and(|&flag| m.as_md_u64(flag) == Some(1) && Tag::read(m, node).is_some())
        }
        _ => false,
    })
}

/// The `!tbaa` tag of an access that stands for two with these tags, or null.
pub fn common_type_tag(m: &Module, first: Md, second: Md) -> Md {
    if first == second {
        return first;
    }
    let tags = Tag::read(m, first).zip(Tag::read(m, second));
    match tags.and_then(|(first, second)| common_type(m, first.access, second.access)) {
        Some(ty) if m.md_operands(ty).len() > 1 => m.md_tuple(&[ty, ty, m.md_value(m.zero(planish_ir::Type::I64))]),
        _ => Md::NULL,
    }
}
