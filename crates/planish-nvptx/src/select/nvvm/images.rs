//! The rows for textures and surfaces, which are too many to list. Their handles are 64-bit integers.

use super::pattern::{Captures, matches};
use super::{Row, group};

/// Each geometry's name in an intrinsic and in PTX, its dimensions, and whether a layer comes before them.
const GEOMETRIES: [(&str, &str, usize, bool); 7] = [
    ("1d.array.", "a1d", 1, true),
    ("2d.array.", "a2d", 2, true),
    ("cube.array.", "acube", 3, true),
    ("1d.", "1d", 1, false),
    ("2d.", "2d", 2, false),
    ("3d.", "3d", 3, false),
    ("cube.", "cube", 3, false),
];

pub(super) fn row(name: &str) -> Option<Row> {
    let families = ["tex.unified.", "suld.", "sust.b."];
    let (family, rest) = families.into_iter().find_map(|family| Some((family, name.strip_prefix(family)?)))?;
    let (rest, (_, geometry, dimensions, is_layered)) =
        GEOMETRIES.into_iter().find_map(|it| Some((rest.strip_prefix(it.0)?, it)))?;
    let (count, captures) = (dimensions + usize::from(is_layered), &mut Captures::new());
    let coordinates = "r".repeat(count);
    if family == "tex.unified." {
        matches("{,level.=.level,grad.=.grad}v4{f32,s32,u32}.{f32,s32}", rest, captures).then_some(())?;
        let (mode, texel, coordinate, first) = (captures[0], captures[1], captures[2], 5 + count);
        let (extra, further) = match mode {
            ".level" => (1, format!(", ${first}")),
            ".grad" => {
                (2 * dimensions, format!(", {}, {}", padded(first, dimensions), padded(first + dimensions, dimensions)))
            }
            _ => (0, String::new()),
        };
        let text = format!(
            "tex{mode}.{geometry}.v4.{texel}.{coordinate} {}, [$4, {}]{further}",
            group(0, 4),
            padded(5, count)
        );
        return Some(Row::new(format!("rrrr=l{coordinates}{}", "r".repeat(extra)), text, 0, 0));
    }
    matches("{,v2=.v2,v4=.v4}i{8,16,32,64}.{clamp,trap,zero}", rest, captures).then_some(())?;
    let (vector, bits, mode) = (captures[0], captures[1], captures[2]);
    let lanes = vector.strip_prefix(".v").map_or(Some(1), |lanes| lanes.parse().ok())?;
    let data = match bits {
        _ if geometry.ends_with("cube") || (bits, lanes) == ("64", 4) => return None,
        "32" => "r".repeat(lanes),
        "64" => "l".repeat(lanes),
        _ => "h".repeat(lanes),
    };
    let modifiers = format!("b.{geometry}{vector}.b{bits}.{mode}");
    Some(match family {
        "suld." => {
            let text = format!("suld.{modifiers} {}, [${lanes}, {}]", group(0, lanes), padded(lanes + 1, count));
            Row::new(format!("{data}=l{coordinates}"), text, 0, 0)
        }
        _ => {
            let text = format!("sust.{modifiers} [$0, {}], {}", padded(1, count), group(1 + count, lanes));
            Row::new(format!("=l{coordinates}{data}"), text, 0, 0)
        }
    })
}

/// A vector of operands. PTX has none of three, and ignores the fourth.
fn padded(first: usize, count: usize) -> String {
    let vector = group(first, count);
    if count == 3 { vector.replace('}', &format!(", ${}}}", first + 2)) } else { vector }
}
