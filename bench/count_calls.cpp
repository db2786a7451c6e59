// The rival of the example pass `count-calls`, as a plugin for LLVM's `opt`.
#include <llvm/IR/IRBuilder.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Plugins/PassPlugin.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

using namespace llvm;

struct CountCalls : PassInfoMixin<CountCalls> {
  PreservedAnalyses run(Module &module, ModuleAnalysisManager &) {
    IRBuilder<> report(module.getContext());
    auto *print = Function::Create(FunctionType::get(report.getVoidTy(), false), GlobalValue::InternalLinkage, "report", module);
    auto printf = module.getOrInsertFunction("printf", FunctionType::get(report.getInt32Ty(), report.getPtrTy(), true));
    report.SetInsertPoint(BasicBlock::Create(module.getContext(), "", print));
    Value *format = report.CreateGlobalString("%s: %lld\n");
    for (Function &function : module) {
      if (function.isDeclaration() || &function == print) continue;
      auto *calls = new GlobalVariable(module, report.getInt64Ty(), false, GlobalValue::InternalLinkage, report.getInt64(0), "calls");
      IRBuilder<> entry(&*function.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
      entry.CreateAtomicRMW(AtomicRMWInst::Add, calls, entry.getInt64(1), Align(8), AtomicOrdering::Monotonic);
      report.CreateCall(printf, {format, report.CreateGlobalString(function.getName()), report.CreateLoad(report.getInt64Ty(), calls)});
    }
    report.CreateRetVoid();
    appendToGlobalDtors(module, print, 65535);
    return PreservedAnalyses::none();
  }
};

extern "C" PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "count-calls", "1", [](PassBuilder &builder) {
            builder.registerPipelineParsingCallback([](StringRef name, ModulePassManager &passes, auto) {
              if (name == "count-calls") passes.addPass(CountCalls());
              return name == "count-calls";
            });
          }};
}
