//! `--report`, as a browser sees it.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::process::Command;

use planish_testkit::Run;

use crate::Folder;

const MARKUP: &str = r#"source_filename = "</title><img src=a>"
define i32 @"<img src=b>"(i32 %"</pre><img src=c>") {
"<img src=d>":
  %0 = add i32 %"</pre><img src=c>", 0
  %1 = mul i32 %0, %0
  %2 = xor i32 %1, 3
  ret i32 %2
}"#;

/// Loads `out.html` in Chromium, and gives the document and a picture of it.
fn browse(folder: &Folder, fragment: &str) -> (String, Vec<u8>) {
    let mut chromium = Command::new("chromium");
    chromium.args(["--headless", "--disable-gpu", "--no-first-run", "--disable-background-networking"]);
    chromium.args(["--disable-component-update", "--window-size=1200,900", "--user-data-dir=profile"]);
    let is_root = fs::metadata(folder.path("")).unwrap().uid() == 0;
    chromium.args(is_root.then_some("--no-sandbox")).args(["--dump-dom", "--screenshot=page.png"]);
    let url = format!("file://{}#{fragment}", folder.path("out.html").display());
    (chromium.arg(url).current_dir(folder.path("")).run_text().unwrap(), fs::read(folder.path("page.png")).unwrap())
}

#[test]
fn names_stay_text_and_following_one_marks_it() {
    let folder = Folder::new().with("markup.ll", MARKUP);
    folder.prints("opt markup.ll -passes=instcombine -disable-output --report=out.html");
    let (document, plain) = browse(&folder, "");
    assert!(!document.contains("<img") && document.contains("<b>@&lt;img src=b&gt;</b>"), "{document}");
    assert!(document.contains("<rect") && document.contains("&lt;img src=d&gt;\"</text>"), "{document}");
    // Erasing %0 renumbers nothing, so the `xor` is no part of the difference.
    assert_eq!((document.matches("<del>").count(), document.matches("<ins>").count()), (2, 1));

    let link = document.split("\">%v2</a>").next().unwrap().rsplit('"').next().unwrap();
    assert!(browse(&folder, link).1 != plain, "following #{link} marks nothing");
    assert!(browse(&folder, "absent").1 == plain);
}

#[test]
fn the_page_follows_the_chosen_functions_and_changes_nothing() {
    let folder = Folder::new();
    let output = folder.prints("opt primes.ll -O2 -S --report=out.html -filter-print-funcs=is_prime,absent");
    assert_eq!(output, folder.prints("opt primes.ll -O2 -S"));
    let page = folder.text_of("out.html");
    assert_eq!(page.matches("<details class=function").count(), 1);
    for expected in
        ["<b>@is_prime</b>", "none: deleted", "<summary>sroa ", "class=back", "<tr><th>inline<td>", "@absent"]
    {
        assert!(page.contains(expected), "no {expected}");
    }
}
