//! The README's chart: how many times as fast as LLVM each program is optimised.

const WIDTH: f64 = 720.0;
const LEFT: f64 = 90.0;
const TOP: f64 = 62.0;
const LONGEST_BAR: f64 = 570.0;
const BAR_HEIGHT: f64 = 12.0;
const ROW_HEIGHT: f64 = 32.0;

/// The name and colour of each bar of a row.
const SERIES: [(&str, &str); 2] = [("one thread", "#0072b2"), ("two threads", "#e69f00")];

/// An SVG with a pair of bars for each row, and a line where LLVM stands.
pub fn draw(rows: &[(&str, [f64; 2])]) -> String {
    let unit = LONGEST_BAR / rows.iter().flat_map(|(_, ratios)| *ratios).fold(1.0, f64::max);
    let (bottom, parity) = (TOP + ROW_HEIGHT * rows.len() as f64, LEFT + unit);
    let height = bottom + 24.0;
    let mut parts = vec![
        format!(
            r#"<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{height}" font-family="sans-serif" font-size="12">"#
        ),
        r#"<rect width="100%" height="100%" fill="white"/>"#.to_owned(),
        text(
            LEFT,
            22.0,
            r#" font-size="15" font-weight="bold""#,
            "Speed of -O2, as a multiple of the fastest LLVM 22's",
        ),
    ];
    for (index, (name, colour)) in SERIES.into_iter().enumerate() {
        parts.extend(bar(LEFT + 120.0 * index as f64, 36.0, BAR_HEIGHT, colour, name));
    }
    for (row, (name, ratios)) in rows.iter().enumerate() {
        let y = TOP + ROW_HEIGHT * row as f64;
        parts.push(text(LEFT - 8.0, y + BAR_HEIGHT + 4.0, r#" text-anchor="end""#, name));
        for (index, (ratio, (_, colour))) in ratios.iter().zip(SERIES).enumerate() {
            parts.extend(bar(LEFT, y + BAR_HEIGHT * index as f64, unit * ratio, colour, &format!("{ratio:.1}")));
        }
    }
    parts.push(format!(r#"<path d="M{parity:.1} {}V{bottom}" stroke="black" stroke-dasharray="3"/>"#, TOP - 6.0));
    parts.push(text(parity, bottom + 14.0, r#" text-anchor="middle""#, "LLVM"));
    parts.join("\n") + "\n</svg>\n"
}

fn bar(x: f64, y: f64, length: f64, colour: &str, label: &str) -> [String; 2] {
    let shape = format!(r#"<rect x="{x}" y="{y}" width="{length:.1}" height="{BAR_HEIGHT}" fill="{colour}"/>"#);
    [shape, text(x + length + 5.0, y + BAR_HEIGHT - 2.0, "", label)]
}

fn text(x: f64, y: f64, attributes: &str, words: &str) -> String {
    let escaped = words.replace('&', "&amp;").replace('<', "&lt;");
    format!(r#"<text x="{x:.1}" y="{y}"{attributes}>{escaped}</text>"#)
}

#[cfg(test)]
mod tests {
    #[test]
    fn bars_are_to_scale_and_names_stay_text() {
        let chart = super::draw(&[("a<b", [5.0, 10.0])]);
        for expected in [r#"width="285.0""#, r#"width="570.0""#, "M147.0 ", ">a&lt;b<", ">10.0<"] {
            assert!(chart.contains(expected), "no {expected} in {chart}");
        }
    }
}
