//! Sharing the cores with the rest of a parallel build.

use jobserver::{Acquired, Client, FromEnvErrorKind};

pub(super) enum Jobserver {
    /// Nothing else is known to be running.
    Absent,
    /// There is one, but make has not handed it on.
    OutOfReach,
    Connected(Client),
}

impl Jobserver {
    /// The one that the environment names. Call this before opening any file.
    #[allow(unsafe_code, reason = "there is no other way to take over an inherited descriptor")]
    pub(super) fn inherited() -> Jobserver {
        // SAFETY: this process has opened nothing yet, so the descriptors are either inherited pipes or found to be none.
        match unsafe { Client::from_env_ext(true) }.client {
            Ok(client) => Jobserver::Connected(client),
            Err(error) if matches!(error.kind(), FromEnvErrorKind::NoEnvVar | FromEnvErrorKind::NoJobserver) => {
                Jobserver::Absent
            }
            Err(_) => Jobserver::OutOfReach,
        }
    }

    /// How many of the `wanted` threads may run now, and the tokens to hold meanwhile. A process needs none for its first.
    pub(super) fn threads(&self, wanted: usize) -> (usize, Vec<Acquired>) {
        match self {
            Jobserver::Absent => (wanted, Vec::new()),
            Jobserver::OutOfReach => (1, Vec::new()),
            Jobserver::Connected(client) => {
                let tokens: Vec<_> = (1..wanted).map_while(|_| client.try_acquire().ok().flatten()).collect();
                (1 + tokens.len(), tokens)
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use std::env;
    use std::process::Command;

    use super::*;

    const IS_CHILD: &str = "PLANISH_TEST_HAS_JOBSERVER";

    #[test]
    fn only_free_tokens_are_taken_and_they_are_given_back() {
        // Only an inherited jobserver can be asked without waiting, so the test runs itself under one.
        if env::var_os(IS_CHILD).is_none() {
            let (make, mut child) = (Client::new(3).unwrap(), Command::new(env::current_exe().unwrap()));
            make.configure(child.arg("only_free_tokens").env(IS_CHILD, "1"));
            let report = String::from_utf8(child.output().unwrap().stdout).unwrap();
            return assert!(report.contains("ok. 1 passed"), "{report}");
        }
        let jobserver = Jobserver::inherited();
        let (first, second) = (jobserver.threads(3), jobserver.threads(8));
        assert_eq!((first.0, second.0, jobserver.threads(8).0), (3, 2, 1));
        drop((first, second));
        assert_eq!(jobserver.threads(8).0, 4);
    }
}
