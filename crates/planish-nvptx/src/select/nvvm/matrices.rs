//! The rows for tensor cores, which are too many to list. A warp holds a matrix as a fragment in each thread.

use super::pattern::{Captures, matches};
use super::{Row, group};

const WARP_SIZE: usize = 32;

/// The sizes of `D = A × B + C`, where A has `m` rows and `k` columns, and B has `n` columns.
struct Product {
    m: usize,
    n: usize,
    k: usize,
    /// Whether it is one of the `wmma` family, whose fragments are opaque.
    is_opaque: bool,
}

impl Product {
    fn parse(shape: &str, is_opaque: bool) -> Option<Product> {
        let mut sizes = shape.split(['m', 'n', 'k']).skip(1).map(|size| size.parse().ok());
        Some(Product { m: sizes.next()??, n: sizes.next()??, k: sizes.next()??, is_opaque })
    }

    /// The letters of the registers in a thread's fragment of the matrix `a`, `b`, `c` or `d`.
    fn fragment(&self, matrix: &str, ty: &str) -> String {
        let (elements, is_factor) = match matrix {
            "a" => (self.m * self.k, true),
            "b" => (self.k * self.n, true),
            _ => (self.m * self.n, false),
        };
        // The oldest shape has each quarter of a warp do a product of its own.
        let copies = if self.k == 4 && self.m == 8 && ty != "f64" { 4 } else { 1 };
        let each = copies * elements / WARP_SIZE;
        match ty {
            "f16" if self.is_opaque && is_factor => "r".repeat(8),
            "f64" => "l".repeat(each),
            "f16" | "bf16" => "r".repeat(each / 2),
            "s8" | "u8" | "e4m3" | "e5m2" => "r".repeat(each / 4),
            "s4" | "u4" => "r".repeat(each / 8),
            _ => "r".repeat(each),
        }
    }

    /// The first processor and PTX version that have it with factors, and a result, of these types.
    fn needs(&self, factor: &str, result: &str) -> (u32, u32) {
        match (factor, self.m, self.k) {
            ("e4m3" | "e5m2", _, 32) if result == "f32" => (89, 84),
            ("e4m3" | "e5m2", ..) => (89, 87),
            ("f64", 16, _) => (90, 78),
            ("f64" | "bf16" | "tf32", ..) | (_, _, 8) if self.is_opaque || factor != "f16" => (80, 70),
            ("f16" | "f32", ..) if self.is_opaque => (70, 63),
            _ if self.is_opaque => (72, 63),
            ("f16", 8, _) => (70, 64),
            ("f16", _, 8) | (_, 8, _) => (75, 65),
            _ => (80, 70),
        }
    }

    /// The row of an instruction whose operands are D, A, B and C, of these types.
    fn row(&self, mnemonic: &str, types: [&str; 4]) -> Row {
        let fragments = [0, 1, 2, 3].map(|index| self.fragment(["d", "a", "b", "c"][index], types[index]));
        let mut next = 0;
        let operands = fragments.each_ref().map(|fragment| {
            next += fragment.len();
            group(next - fragment.len(), fragment.len())
        });
        let (sm, version) = self.needs(types[1], types[0]);
        Row::new(
            format!("{}={}", fragments[0], fragments[1..].concat()),
            format!("{mnemonic} {}", operands.join(", ")),
            sm,
            version,
        )
    }
}

/// The types of D, A, B and C, from the few that a name gives.
fn operand_types(named: &str) -> Option<[&str; 4]> {
    Some(match Vec::from_iter(named.split('.'))[..] {
        [d @ ("f16" | "f32"), c @ ("f16" | "f32")] => [d, "f16", "f16", c],
        [factor @ ("bf16" | "tf32")] => ["f32", factor, factor, "f32"],
        ["f64"] => ["f64"; 4],
        [factor @ ("s8" | "u8" | "s4" | "u4")] => ["s32", factor, factor, "s32"],
        [a @ ("s8" | "u8"), b @ ("s8" | "u8")] | [a @ ("s4" | "u4"), b @ ("s4" | "u4")] => ["s32", a, b, "s32"],
        [d @ ("f16" | "f32"), a @ ("e4m3" | "e5m2"), b @ ("e4m3" | "e5m2"), c] if c == d => [d, a, b, c],
        _ => return None,
    })
}

pub(super) fn row(name: &str) -> Option<Row> {
    let (family, rest) = name.split_once('.')?;
    let (shape, rest) = rest.split_once('.')?;
    match (family, shape) {
        ("wmma", "m16n16k16" | "m32n8k16" | "m8n32k16" | "m16n16k8" | "m8n8k4") => {
            let product = Product::parse(shape, true)?;
            rest.strip_prefix("mma.")
                .map_or_else(|| transfer(&product, shape, rest), |rest| opaque_product(&product, shape, rest))
        }
        ("mma", "m8n8k4" | "m8n8k16" | "m8n8k32" | "m16n8k4" | "m16n8k8" | "m16n8k16" | "m16n8k32" | "m16n8k64") => {
            let (layouts, rest) = split_layouts(rest)?;
            let (saturation, named) = rest.strip_prefix("satfinite.").map_or(("", rest), |rest| (".satfinite", rest));
            let types = operand_types(named)?;
            Some(
                Product::parse(shape, false)?
                    .row(&format!("mma.sync.aligned.{shape}.{layouts}{saturation}.{}", types.join(".")), types),
            )
        }
        _ => None,
    }
}

fn split_layouts(name: &str) -> Option<(&str, &str)> {
    let all = ["row.col", "row.row", "col.row", "col.col"];
    all.into_iter().find_map(|layouts| Some((layouts, name.strip_prefix(layouts)?.strip_prefix('.')?)))
}

fn opaque_product(product: &Product, shape: &str, name: &str) -> Option<Row> {
    let (layouts, rest) = split_layouts(name)?;
    let (rounding, rest) =
        rest.split_once('.').filter(|parts| matches!(parts, ("rn" | "rz" | "rm" | "rp", "f64"))).unwrap_or(("", rest));
    let (named, saturation) =
        rest.strip_suffix("8.satfinite").map_or((rest, ""), |start| (&rest[..=start.len()], ".satfinite"));
    let types = operand_types(named)?;
    let spelled = if types[1] == "f16" { named.to_owned() } else { types.join(".") };
    let dot = if rounding.is_empty() { "" } else { "." };
    Some(product.row(&format!("wmma.mma.sync.aligned.{layouts}.{shape}{dot}{rounding}.{spelled}{saturation}"), types))
}

/// A load or store of a fragment.
fn transfer(product: &Product, shape: &str, name: &str) -> Option<Row> {
    let captures = &mut Captures::new();
    matches(
        "{load.a=a,load.b=b,load.c=c,store.d=d}.{row,col}{,.stride=r}.{f16,f32,f64,bf16,tf32,s8,u8,s32}*",
        name,
        captures,
    )
    .then_some(())?;
    let (matrix, layout, stride, ty) = (captures[0], captures[1], captures[2], captures[3]);
    let (fragment, (sm, version)) = (product.fragment(matrix, ty), product.needs(ty, ty));
    let (count, modifiers) = (fragment.len(), format!("{matrix}.sync.aligned.{layout}.{shape}#s.{ty}"));
    let last = if stride.is_empty() { String::new() } else { format!(", ${}", count + 1) };
    Some(match matrix {
        "d" => Row::new(
            format!("=a{fragment}{stride}"),
            format!("wmma.store.{modifiers} [$0], {}{last}", group(1, count)),
            sm,
            version,
        ),
        _ => Row::new(
            format!("{fragment}=a{stride}"),
            format!("wmma.load.{modifiers} {}, [${count}]{last}", group(0, count)),
            sm,
            version,
        ),
    })
}
