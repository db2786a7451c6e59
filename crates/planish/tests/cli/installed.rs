//! What an installation offers: other names for the binary, help, completions and man pages.

use planish_testkit::Run;

use crate::Folder;

#[test]
fn through_a_link_the_binary_is_that_command() {
    let folder = Folder::new();
    for (link, command, arguments) in [
        ("opt", "opt", "-O2 -S primes.ll"),
        ("opt-22", "opt", "-S small.ll"),
        ("llc", "llc", "-mtriple=nvptx64 small.ll"),
        ("llvm-link", "link", "-S small.ll primes.ll"),
        ("planish-cc", "cc", "-dumpversion"),
    ] {
        let printed = folder.shell(&format!("ln -s $PLANISH {link}; ./{link} {arguments}")).run_text().unwrap();
        assert_eq!(printed, folder.prints(&format!("{command} {arguments}")));
    }
}

#[test]
fn the_version_names_the_releases_of_llvm() {
    let expected = concat!(" ", env!("CARGO_PKG_VERSION"), "\nreads LLVM 14 to 22, writes LLVM 19 to 22\n");
    for arguments in ["--version", "-version", "opt -version", "llc --version"] {
        let printed = Folder::new().prints(arguments);
        assert!(printed.starts_with("planish") && printed.ends_with(expected), "{printed}");
    }
}

#[test]
fn help_is_short_and_hidden_help_is_whole() {
    let folder = Folder::new();
    for arguments in ["--help", "opt -help", "llc -h", "link --help"] {
        let help = folder.prints(arguments);
        assert!(help.lines().count() <= 50 && !help.contains("--chaos"), "{help}");
    }
    assert!(folder.prints("opt --help").contains("\nPipeline:\n"));
    assert!(folder.prints("opt -help-hidden").contains("--chaos"));
}

#[test]
fn bash_completes_a_flag() {
    let script = "source <($PLANISH completions bash); set +u; COMP_WORDS=(planish opt --verify-e); COMP_CWORD=2
        _planish planish --verify-e opt; echo $COMPREPLY";
    assert_eq!(Folder::new().shell(script).run_text().unwrap(), "--verify-each\n");
}

#[test]
fn each_command_has_a_man_page() {
    let folder = Folder::new();
    folder.prints("man man1");
    assert!(folder.text_of("man1/planish.1").contains(r"planish\-opt(1)"));
    assert!(folder.text_of("man1/planish-opt.1").contains(r"\-\-verify\-each"));
}
