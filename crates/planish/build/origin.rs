//! Where cargo got this crate from, as told by where it keeps it.

use std::fs;
use std::path::Path;

/// It prints as the expression that `planish new` includes.
#[derive(Debug, PartialEq)]
pub enum Origin {
    Registry,
    Git { url: String, revision: String },
    Path(String),
}

pub fn of(folder: &Path) -> Origin {
    if folder.ancestors().nth(2).is_some_and(|above| above.ends_with("registry/src")) {
        return Origin::Registry;
    }
    folder.ancestors().find_map(of_checkout).unwrap_or_else(|| Origin::Path(folder.display().to_string()))
}

/// Cargo checks a commit out as `git/checkouts/REPOSITORY/COMMIT`, and only its clone `git/db/REPOSITORY` knows the URL.
fn of_checkout(checkout: &Path) -> Option<Origin> {
    let repository = checkout.parent()?;
    let checkouts = repository.parent().filter(|above| above.ends_with("git/checkouts"))?;
    let clone = checkouts.with_file_name("db").join(repository.file_name()?);
    let fetched = fs::read_to_string(clone.join("FETCH_HEAD")).ok()?;
    let url = fetched.lines().next()?.split_whitespace().last()?.to_owned();
    Some(Origin::Git { url, revision: checkout.file_name()?.to_str()?.to_owned() })
}
