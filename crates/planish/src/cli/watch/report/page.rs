//! The report's HTML. It has no script: a name is a link, and a style rule marks all that link to the page's target.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::time::Duration;

use planish_ir::{GlobalId, Module};
use rustc_hash::FxHashMap;
use similar::{ChangeTag, TextDiff};

use super::graph::{BOX_HEIGHT, Layout, Route};
use super::listing::{Listing, label_of};
use super::tokens::{Token, tokens};
use super::{History, Report, Totals, sizes};
use crate::cli::watch::lock;

/// These keep the page quick to open, whatever the module.
const PAGE_BYTES: usize = 20 << 20;
const LINES_PER_STEP: usize = 3000;
const EDGES_DRAWN: usize = 300;
const FUNCTIONS_LISTED: usize = 500;

/// A longer function is shown only around its changes.
const LINES_SHOWN_WHOLE: usize = 150;
const LINES_OF_CONTEXT: usize = 3;

const LABEL_CHARACTERS: usize = 18;
const CHARACTER_WIDTH: f32 = 7.3;

fn escape(text: &str) -> String {
    let mut html = String::new();
    push_escaped(&mut html, text);
    html
}

fn push_escaped(html: &mut String, text: &str) {
    for character in text.chars() {
        match character {
            '&' => *html += "&amp;",
            '<' => *html += "&lt;",
            '>' => *html += "&gt;",
            '"' => *html += "&quot;",
            _ => html.push(character),
        }
    }
}

fn open(is_open: bool) -> &'static str {
    if is_open { " open" } else { "" }
}

fn signed(number: i64) -> String {
    if number == 0 { String::new() } else { format!("{number:+}") }
}

pub(super) fn render(report: &Report<'_>, m: &Module) -> String {
    let (start, end) = (report.sizes_at_start.get().map_or(&[][..], Vec::as_slice), HashMap::from_iter(sizes(m)));
    let histories = lock(&report.histories);
    let mut followed: Vec<_> = histories.iter().map(|(&id, history)| (m.name_of(id), id, history)).collect();
    followed.sort_by(|a, b| (a.0 != "main", &a.0).cmp(&(b.0 != "main", &b.0)));

    let mut page = Page::default();
    for (position, (name, id, history)) in followed.iter().enumerate() {
        let limit = page.html.len() + PAGE_BYTES / followed.len();
        page.history(name, history, end.contains_key(id), position == 0, limit);
    }
    let is_unknown = |name: &&String| followed.iter().all(|function| function.0 != **name);
    let unknown = report.named.iter().filter(is_unknown);
    page.html.extend(unknown.map(|name| format!("<p>No function <code>@{}</code> is defined.</p>", escape(name))));
    format!(
        include_str!("page.html"),
        title = escape(&m.text(m.source_filename)),
        style = include_str!("page.css"),
        marks =
            String::from_iter((0..page.names.len()).map(|n| format!("#n{n}:target~main .n{n}{{--mark:var(--on)}}"))),
        targets = String::from_iter((0..page.names.len()).map(|n| format!("<i id=n{n}></i>"))),
        summary = format_args!(
            "{} functions with {} instructions became {} with {}.",
            start.len(),
            start.iter().map(|(_, size)| size).sum::<usize>(),
            end.len(),
            end.values().sum::<usize>()
        ),
        passes = pass_rows(lock(&report.totals).iter().collect()),
        histories = page.html,
        functions = function_rows(m, start, &end),
    )
}

fn pass_rows(mut passes: Vec<(&String, &Totals)>) -> String {
    passes.sort_by_key(|(_, totals)| Reverse(totals.time));
    let longest = passes.first().map_or(Duration::ZERO, |(_, totals)| totals.time).max(Duration::from_nanos(1));
    let row = |(name, Totals { time, runs, changes, growth }): (&String, &Totals)| {
        let (milliseconds, share) = (time.as_secs_f64() * 1000.0, 100.0 * time.div_duration_f64(longest));
        let (name, bar, growth) = (escape(name), format!("<div style=width:{share:.0}%></div>"), signed(*growth));
        let changes = changes.map(|count| count.to_string()).unwrap_or_default();
        format!("<tr><th>{name}<td>{milliseconds:.2}<td class=bar>{bar}<td>{runs}<td>{changes}<td>{growth}\n")
    };
    passes.into_iter().map(row).collect()
}

fn function_rows(m: &Module, start: &[(GlobalId, usize)], end: &HashMap<GlobalId, usize>) -> String {
    let mut functions: Vec<_> = start.iter().map(|(id, size)| (*id, *size, end.get(id).copied())).collect();
    functions.sort_by_key(|&(_, before, after)| Reverse(after.unwrap_or(0).max(before)));
    let row = |(id, before, after): (GlobalId, usize, Option<usize>)| {
        let after = after.map_or("deleted".to_owned(), |size| size.to_string());
        format!("<tr><th>{}<td>{before}<td>{after}\n", escape(&m.name_of(id)))
    };
    functions.into_iter().take(FUNCTIONS_LISTED).map(row).collect()
}

#[derive(Default)]
struct Page {
    html: String,
    /// The tag that opens a link to each name that can be clicked. They are numbered from zero.
    names: FxHashMap<String, String>,
}

impl Page {
    /// Steps that would take the page past `limit` bytes are only named.
    fn history(&mut self, name: &str, history: &History, is_kept: bool, is_open: bool, limit: usize) {
        let History { first, latest, changes } = history;
        let ending = if is_kept { latest.instructions.to_string() } else { "none: deleted".to_owned() };
        self.html += &format!(
            "<details class=function{}><summary><b>@{}</b> <span>{} instructions to {ending}</span></summary>\n",
            open(is_open),
            escape(name),
            first.instructions,
        );
        self.step("input", None, first, false, limit);
        for (position, change) in changes.iter().enumerate() {
            self.step(&change.pass, Some(&change.before), &change.after, position == 0, limit);
        }
        if !changes.is_empty() {
            self.step("result", None, latest, false, usize::MAX);
        }
        self.html += "</details>\n";
    }

    fn step(&mut self, title: &str, before: Option<&Listing>, after: &Listing, is_open: bool, limit: usize) {
        let growth = before.map_or(0, |before| after.instructions as i64 - before.instructions as i64);
        let size = format!("{} instructions {}", after.instructions, signed(growth));
        self.html +=
            &format!("<details{}><summary>{} <span>{size}</span></summary><section>", open(is_open), escape(title));
        if self.html.len() < limit {
            self.code(before, after);
            self.graph(after);
        } else {
            self.html += "<p>Left out, to keep the page small. Follow fewer functions to see it.</p>";
        }
        self.html += "</section></details>\n";
    }

    fn code(&mut self, before: Option<&Listing>, after: &Listing) {
        let lines = match before {
            Some(before) => differences(&before.text, &after.text),
            None => after.text.lines().map(|line| ("span", line)).collect(),
        };
        self.html += "<pre>";
        for (tag, line) in lines.iter().take(LINES_PER_STEP) {
            self.html.extend(["<", tag, ">"]);
            self.line(line);
            self.html.extend(["\n</", tag, ">"]);
        }
        if lines.len() > LINES_PER_STEP {
            self.html += &format!("<em>{} more lines; -print-changed shows all</em>", lines.len() - LINES_PER_STEP);
        }
        self.html += "</pre>";
    }

    fn line(&mut self, line: &str) {
        if let Some(label) = label_of(line) {
            self.open_link(&format!("%{label}"));
            push_escaped(&mut self.html, label);
            return self.html += "</a>:";
        }
        for (token, piece) in tokens(line) {
            if token == Token::Name {
                self.open_link(piece);
            }
            push_escaped(&mut self.html, piece);
            self.html += if token == Token::Name { "</a>" } else { "" };
        }
    }

    fn open_link(&mut self, name: &str) {
        if !self.names.contains_key(name) {
            self.names.insert(name.to_owned(), format!("<a href=#n{0} class=n{0}>", self.names.len()));
        }
        self.html += &self.names[name];
    }

    fn graph(&mut self, listing: &Listing) {
        let blocks = &listing.blocks;
        if blocks.iter().map(|(_, successors)| successors.len()).sum::<usize>() > EDGES_DRAWN {
            self.html += &format!("<p>{} blocks are too many to draw here; the pass dot-cfg does.</p>", blocks.len());
            return;
        }
        let width = |label: &str| ((label.chars().count().min(LABEL_CHARACTERS) + 2) as f32 * CHARACTER_WIDTH) as i32;
        let layout = Layout::new(&Vec::from_iter(blocks.iter().map(|(label, next)| (width(label), &next[..]))));
        self.html += &format!("<figure><svg width={} height={}>", layout.width, layout.height);
        self.html.extend(layout.routes.iter().map(|route| path(&layout, route)));
        for ((label, _), place) in blocks.iter().zip(&layout.places) {
            let (x, y, width) = (place.x, place.y, place.width);
            let shown = escape(&label.chars().take(LABEL_CHARACTERS).collect::<String>());
            let shape = format!("<rect x={} y={y} width={width} height={BOX_HEIGHT} rx=4 />", x - width / 2);
            let block = format!("<title>{}</title>{shape}<text x={x} y={}>{shown}</text>", escape(label), y + 15);
            self.open_link(&format!("%{label}"));
            self.html.extend([&block, "</a>"]);
        }
        self.html += "</svg></figure>";
    }
}

/// The lines to show, each with its HTML tag.
fn differences<'a>(old: &'a str, new: &'a str) -> Vec<(&'static str, &'a str)> {
    let [old, new] = [old, new].map(|text| Vec::from_iter(text.lines()));
    let diff = TextDiff::from_slices(&old, &new);
    let context = if new.len() <= LINES_SHOWN_WHOLE { LINES_SHOWN_WHOLE } else { LINES_OF_CONTEXT };
    let mut lines = Vec::new();
    for group in diff.grouped_ops(context) {
        lines.extend((!lines.is_empty()).then_some(("em", "...")));
        lines.extend(group.iter().flat_map(|operation| operation.iter_changes(&old, &new)).map(|change| {
            let tag = match change.tag() {
                ChangeTag::Equal => "span",
                ChangeTag::Delete => "del",
                ChangeTag::Insert => "ins",
            };
            (tag, change.value())
        }));
    }
    lines
}

fn path(layout: &Layout, route: &Route) -> String {
    let (top, class) = (&layout.places[route.places[0]], if route.leads_back { "back" } else { "on" });
    if route.places.first() == route.places.last() {
        let (x, y) = (top.x + top.width / 2, top.y + 5);
        return format!("<path class=back d='M{x} {y}c22 -8 22 20 0 12'/>");
    }
    // An edge that leads back keeps to one side, so that it cannot hide its twin that leads on.
    let aside = |index: usize| if route.leads_back { layout.places[index].width / 4 } else { 0 };
    let mut curve = format!("M{} ", top.x + aside(route.places[0]));
    for (step, pair) in route.places.windows(2).enumerate() {
        let (from, to) = (&layout.places[pair[0]], &layout.places[pair[1]]);
        let (from_x, to_x, start) = (from.x + aside(pair[0]), to.x + aside(pair[1]), from.y + BOX_HEIGHT);
        let (down, middle) = (if step == 0 { "" } else { "V" }, (start + to.y) / 2);
        curve += &format!("{down}{start}C{from_x} {middle} {to_x} {middle} {to_x} {}", to.y);
    }
    format!("<path class={class} d='{curve}'/>")
}
