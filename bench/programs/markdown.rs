use pulldown_cmark::{Event, Options, Parser, html};

fn main() {
    let mut text = String::new();
    for n in 0..4000u64 {
        let word = format!("{:x}", n.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 40);
        text += &match n % 5 {
            0 => format!("## Part {n}\n\nSome *{word}* and **bold _{word}_** text &amp; a [link](/to/{word} \"why\").\n\n"),
            1 => format!("- item `{word}`\n  1. nested ~~{word}~~\n  2. [ref{n}]\n- [x] done <b>{n}</b>\n\n"),
            2 => format!("| a | b |\n|:--|--:|\n| {word} | {n} < 7 |\n| é \"{word}\" | -- |\n\n"),
            3 => format!("```rust\nlet {word} = a < b && c;\n```\n\n[ref{}]: </target/{word}>\n\n", n - 2),
            _ => format!("> quoted {word}[^{n}]\n> goes on\\\n> and on, at some length, to fill a line.\n\n[^{n}]: note\n\n"),
        };
    }
    for round in 0..40 {
        let options = if round % 2 == 0 { Options::all() } else { Options::empty() };
        let mut page = String::new();
        html::push_html(&mut page, Parser::new_ext(&text, options));
        let texts = Parser::new_ext(&text, options).filter(|event| matches!(event, Event::Text(_))).count();
        if round < 2 {
            println!("{} {texts} {:x}", page.len(), page.bytes().fold(0u64, |sum, byte| sum.wrapping_mul(31) ^ u64::from(byte)));
        }
    }
}
