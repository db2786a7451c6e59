use planish_analysis::{Loop, LoopForest};
use planish_pass::{CallGraphContext, CallGraphVisitor, FunctionContext, ModuleContext, PassResult, Registry, Step};

#[derive(Clone)]
struct Idle;

impl CallGraphVisitor for Idle {
    fn run(&self, _: &mut CallGraphContext<'_, '_>) -> PassResult {
        Ok(())
    }
}

fn parse(text: &str) -> String {
    let mut registry = Registry::default();
    registry.add(Step::module("whole", |_: &mut ModuleContext<'_>| Ok(())));
    registry.add(Step::module("moves", |_: &mut ModuleContext<'_>| Ok(())).movable());
    registry.add(Step::call_graph("walk", Idle));
    registry.add(Step::function("each", |_: &mut FunctionContext<'_>| Ok(())));
    registry.add(Step::each_loop("cycle", |_: &mut FunctionContext<'_>, _: &LoopForest, _: Loop| Ok(())));
    registry.parse(text).map_or_else(|error| error.to_string(), |pipeline| pipeline.to_string())
}

#[test]
fn adaptors_are_inserted_and_the_result_reads_back() {
    for (text, expected) in [
        ("", ""),
        ("each , each,whole", "function(each,each),whole"),
        ("cycle,cycle,each", "function(loop(cycle,cycle),each)"),
        ("each,walk,each,cycle", "function(each),cgscc(walk,function(each,loop(cycle)))"),
        ("module(function<eager-inv>(loop-mssa(cycle)),function(each))", "function(loop(cycle)),function(each)"),
        ("require<globals-aa>,function(invalidate<all>,each)", "function(each)"),
        ("repeat<2>(each,whole)", "function(each),whole,function(each),whole"),
        ("devirt<4>(walk,each)", "cgscc(devirt<4>(walk,function(each)))"),
        ("function(each,loop(cycle,moves),each)", "function(each,loop(cycle)),moves,function(each)"),
        ("cgscc(devirt<1>(walk,moves,each),walk)", "cgscc(devirt<1>(walk,function(each)),walk),moves"),
        ("on-change(walk,each)", "cgscc(on-change(walk,function(each)))"),
        ("on-change(cycle,each)", "function(on-change(loop(cycle),each))"),
    ] {
        assert_eq!(parse(text), expected);
        assert_eq!(parse(expected), expected);
    }
}

#[test]
fn mistakes_are_named() {
    let too_large = "the pipeline is too large: the limit is 100,000 passes after repetition, nested at most 64 deep";
    for (text, expected) in [
        ("wakl", "unknown pass 'wakl'; did you mean 'walk'?"),
        ("zzzzzz", "unknown pass 'zzzzzz'"),
        ("function(whole)", "'whole' works on a module, so it cannot run inside function(...)"),
        ("loop(each)", "'each' works on a function, so it cannot run inside loop(...)"),
        ("each(each)", "'each' does not take a nested pipeline"),
        ("each<fast>", "bad parameters for 'each': it has no parameter 'fast'"),
        ("repeat<x>(each)", "bad parameters for 'repeat': expected a count"),
        ("function(each", "expected ',' or ')' at character 14 of the pipeline"),
        ("each,,each", "expected a pass name at character 6 of the pipeline"),
        ("each<", "expected '>' at character 6 of the pipeline"),
        ("each)", "expected ',' or the end at character 5 of the pipeline"),
        ("repeat<999>(devirt<999>(walk))", too_large),
        (&"function(".repeat(100), too_large),
    ] {
        assert_eq!(parse(text), expected);
    }
}

#[test]
fn passes_are_inserted_replaced_and_disabled_by_name() {
    let mut registry = Registry::default();
    registry.add(Step::module("whole", |_: &mut ModuleContext<'_>| Ok(())));
    for name in ["a", "b", "c", "new"] {
        registry.add(Step::function(name, |_: &mut FunctionContext<'_>| Ok(())));
    }
    registry.disable("c").unwrap();
    assert!(!registry.is_extended());
    registry.insert_before("a", "new").unwrap();
    registry.insert_after("a", "whole").unwrap();
    registry.replace("b", "new,b").unwrap();
    assert_eq!(registry.parse("a,b,c").unwrap().to_string(), "function(new,a),whole,function(new,b)");
    assert_eq!(registry.disable("hole").unwrap_err().to_string(), "unknown pass 'hole'; did you mean 'whole'?");
}
