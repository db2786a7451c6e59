//! After a failure: finding the pass that is to blame, and keeping the IR that it was given.

use std::collections::HashMap;
use std::io::Write;
use std::sync::Mutex;

use anyhow::{Result, anyhow};
use planish_ir::{Body, GlobalId, Module};
use planish_pass::{Event, Observer, Outcome, PassResult, Pipeline, Runner, Unit};
use planish_text::module_to_string;

use super::commands;
use super::watch::lock;
use crate::VerifyEach;
use crate::plugin::Plugin;

/// What the passes that have begun and not ended were given.
#[derive(Default)]
struct Snapshots {
    /// With each pass's name, the innermost last.
    modules: Mutex<Vec<(String, String)>>,
    bodies: Mutex<HashMap<GlobalId, Vec<Body>>>,
}

impl Observer for Snapshots {
    fn before_pass(&self, event: Event<'_>) {
        match event.unit {
            Unit::Module(module) => lock(&self.modules).push((event.pass.to_owned(), module_to_string(module))),
            Unit::Function { id, body, .. } => lock(&self.bodies).entry(id).or_default().push(body.clone()),
        }
    }

    fn after_pass(&self, event: Event<'_>, _: Outcome) -> PassResult {
        match event.unit {
            Unit::Module(_) => drop(lock(&self.modules).pop()),
            Unit::Function { id, .. } => drop(lock(&self.bodies).entry(id).or_default().pop()),
        }
        Ok(())
    }
}

/// Runs the pipeline again on a fresh `module`, verifying after every pass. Gives the error of the first pass to fail, with
/// the command that replays it, or nothing if none fails this time.
pub(super) fn investigate(pipeline: &Pipeline, plugins: &[Plugin], mut module: Module) -> Result<()> {
    let (snapshots, mut runner) = (Snapshots::default(), Runner::default());
    runner.observe(&VerifyEach);
    runner.observe(&snapshots);
    let Err(error) = runner.run(pipeline, &mut module) else { return Ok(()) };
    let Some(pass) = error.pass() else { return Err(error.into()) };

    let whole = lock(&snapshots.modules).pop().filter(|(name, _)| name == pass);
    let text = whole.map(|(_, text)| text).unwrap_or_else(|| {
        for (id, mut bodies) in lock(&snapshots.bodies).drain() {
            bodies.pop().into_iter().for_each(|body| module.set_body(id, Some(Box::new(body))));
        }
        module_to_string(&module)
    });
    Err(match keep(&text, pass, plugins) {
        Ok(command) => anyhow!("{error}\nThe IR just before that pass has been kept. To replay it:\n  {command}"),
        Err(cause) => anyhow!("{error}\nThe IR just before that pass could not be kept: {cause}"),
    })
}

/// Writes a module to a file that stays, and gives the command that runs `pass` on it.
fn keep(text: &str, pass: &str, plugins: &[Plugin]) -> Result<String> {
    let mut file = tempfile::Builder::new().prefix("planish-reproducer-").suffix(".ll").tempfile()?;
    let program = std::env::current_exe()?;
    let mut words = vec![program.display().to_string()];
    words.extend(commands::implied_by(&program).is_none().then(|| "opt".into()));
    words.extend(["-verify-each".into(), "-disable-output".into()]);
    words.extend(plugins.iter().map(|plugin| format!("-load={}", plugin.path().display())));
    words.extend([format!("-passes={pass}"), file.path().display().to_string()]);
    let command = shlex::try_join(words.iter().map(String::as_str))?;
    file.write_all(format!("; {}\n{text}", command.replace(['\n', '\r'], " ")).as_bytes())?;
    file.keep()?;
    Ok(command)
}
