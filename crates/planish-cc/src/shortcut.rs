//! The most common command, one source to one object, with one start of clang fewer.
//!
//! Starting clang is most of the time that a small file takes. So the driver is not first asked what it would do: it runs
//! the front end at once and logs that job, while a second clang starts up and waits to be the back end.

use std::fs;
use std::path::Path;

use anyhow::Result;

use crate::back_end::BackEnd;
use crate::build::{Build, Route, discard};
use crate::clang::status_of;
use crate::job::{Job, Listing};

/// Flags, by how they start, that change neither which jobs there are nor who optimises, and that name no file after the
/// output. Any other flag only means that the driver is asked first.
const PLAIN_FLAGS: &str = "
    -O -D -U -I -W -std= -march= -mtune= -mcpu= -mavx -msse -mno- -m64 -m32 -pedantic -pthread -pipe -fPIC -fpic -fPIE -fpie
    -fno- -fvisibility -ffunction-sections -fdata-sections -fstack-protector -fomit-frame-pointer -fexceptions -fwrapv
    -ffast-math -fcommon -fcolor-diagnostics -fdiagnostics-color -gdwarf -ggdb";
const PLAIN_WORDS: &str = "-c -w -g -g0 -g1 -g2 -g3 -MD -MMD -MP";
const FLAGS_WITH_VALUE: &str = "-D -U -I -isystem -iquote -MF -MT -MQ";
const EXCEPTIONS: [&str; 3] = ["-fno-integrated", "-Wp,", "-Wa,"];

/// They follow the job's own action, and so replace it.
const FRONT_END_FLAGS: [&str; 2] = ["-disable-llvm-passes", "-emit-llvm-bc"];

/// The object file, and the arguments but for `-o`, if the command is a plain one.
fn recognise<'a>(arguments: &[&'a str]) -> Option<(String, Vec<&'a str>)> {
    let (mut sources, mut output, mut kept, mut rest) = (Vec::new(), None, Vec::new(), arguments.iter().copied());
    while let Some(word) = rest.next() {
        let is_plain = PLAIN_WORDS.split(' ').any(|plain| plain == word)
            || PLAIN_FLAGS.split_whitespace().any(|start| word.starts_with(start));
        match word {
            "-o" => output = Some(rest.next()?.to_owned()),
            _ if FLAGS_WITH_VALUE.split(' ').any(|flag| flag == word) => kept.extend([word, rest.next()?]),
            _ if is_plain && !EXCEPTIONS.iter().any(|start| word.starts_with(start)) => kept.push(word),
            _ if word.starts_with(['-', '@']) => return None,
            _ => sources.push(word),
        }
    }
    let ([source], has) = (sources.try_into().ok()?, |flag| kept.contains(&flag));
    let is_source = ["c", "cc", "cpp", "cxx"].contains(&Path::new(source).extension()?.to_str()?);
    let names_dependencies = !(has("-MD") || has("-MMD")) || has("-MF") && (has("-MT") || has("-MQ"));
    let output = output.unwrap_or(format!("{}.o", Path::new(source).file_stem()?.display()));
    let is_plain = is_source && has("-c") && names_dependencies && !has("") && !output.is_empty();
    is_plain.then(|| (output, [&kept[..], &[source]].concat()))
}

/// Gives the exit status, or nothing if the command must go the long way.
pub(crate) fn compile(build: &mut Build<'_>, arguments: &[&str]) -> Result<Option<u8>> {
    let Some((output, arguments)) = recognise(arguments) else { return Ok(None) };
    let status = compile_to(build, &arguments, &output);
    if !matches!(status, Ok(None | Some(0))) {
        discard(Some(&output));
    }
    status
}

fn compile_to(build: &mut Build<'_>, arguments: &[&str], output: &str) -> Result<Option<u8>> {
    let (log, bitcode, mut driver) = (build.temporary("log"), build.unoptimised(), build.clang.driver());
    driver.args(arguments).args(FRONT_END_FLAGS.iter().flat_map(|flag| ["-Xclang", flag])).arg("-o").arg(&bitcode);
    driver.env("CC_PRINT_OPTIONS", "1").env("CC_PRINT_OPTIONS_FILE", &log);
    let back_end = BackEnd::stand_by(build.clang.command())?;
    let status = status_of(&mut driver)?;
    if status != 0 {
        return Ok(Some(status));
    }
    // A configuration file may have added any flag.
    let logged = Listing::parse(&fs::read_to_string(log).unwrap_or_default()).jobs;
    let Ok([Job { words }]) = <[Job; 1]>::try_from(logged) else { return Ok(None) };
    let words = words.into_iter().filter(|word| !FRONT_END_FLAGS.contains(&word.as_str()));
    let job = Job { words: words.map(|word| word.replace(&*bitcode.to_string_lossy(), output)).collect() };
    let (Route::Planish(request), job) = build.route(&job)? else { return Ok(None) };
    let second_half = build.optimise_for_back_end(&job, &request)?;
    build.finish(back_end.assign(&second_half)?, &job).map(Some)
}

#[cfg(test)]
mod tests {
    fn output_of(line: &str) -> Option<String> {
        super::recognise(&Vec::from_iter(line.split(' '))).map(|(output, _)| output)
    }

    #[test]
    fn only_plain_commands_take_the_shortcut() {
        assert_eq!(output_of("-O2 -c src/a.b.c").as_deref(), Some("a.b.o"));
        assert_eq!(output_of("-I b.c -MD -MT x.o -MF x.d -o x.o -c a.cpp").as_deref(), Some("x.o"));
        for other in ["a.c", "-c a.c b.c", "-c a.S", "-c a.c -MD", "-c a.c -gsplit-dwarf", "-c a.c @more", "-c a.c -E"]
        {
            assert_eq!(output_of(other), None, "{other}");
        }
    }
}
