/* The benchmark's rival: LLVM's default pipelines behind the flags that planish takes.

       llvm-opt [-O<level>] [-S] INPUT -o OUTPUT

   rustc ships a profile-optimised LLVM but no `opt`, so this stands in for one. It verifies the module before and after
   the passes, and frees nothing at exit, as planish does. */
#include <llvm-c/Analysis.h>
#include <llvm-c/BitWriter.h>
#include <llvm-c/Core.h>
#include <llvm-c/IRReader.h>
#include <llvm-c/Target.h>
#include <llvm-c/Transforms/PassBuilder.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static _Noreturn void fail(const char *step, const char *cause) {
  fprintf(stderr, "llvm-opt: cannot %s: %s\n", step, cause);
  exit(1);
}

static LLVMModuleRef read_module(const char *path) {
  LLVMMemoryBufferRef contents;
  LLVMModuleRef module;
  char *cause;
  if (LLVMCreateMemoryBufferWithContentsOfFile(path, &contents, &cause)) fail("open the input", cause);
  if (LLVMParseIRInContext(LLVMContextCreate(), contents, &module, &cause)) fail("read the input", cause);
  return module;
}

static void verify(LLVMModuleRef module) {
  char *cause;
  if (LLVMVerifyModule(module, LLVMReturnStatusAction, &cause)) fail("verify the module", cause);
}

/* The cost models need a target machine, or nothing is vectorised. */
static LLVMTargetMachineRef machine_for(LLVMModuleRef module) {
  const char *triple = LLVMGetTarget(module);
  LLVMTargetRef target;
  char *cause;
  LLVMInitializeNativeTarget();
  if (LLVMGetTargetFromTriple(triple, &target, &cause)) fail("find the target", cause);
  return LLVMCreateTargetMachineWithOptions(target, triple, LLVMCreateTargetMachineOptions());
}

static void run_pipeline(LLVMModuleRef module, char level) {
  char pipeline[16];
  snprintf(pipeline, sizeof pipeline, "default<O%c>", level);
  LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
  LLVMPassBuilderOptionsSetSLPVectorization(options, level != '0' && level != '1');
  LLVMErrorRef error = LLVMRunPasses(module, pipeline, machine_for(module), options);
  if (error) fail("run the passes", LLVMGetErrorMessage(error));
}

static void write_module(LLVMModuleRef module, const char *path, bool text) {
  char *cause = (char *)path;
  if (text ? LLVMPrintModuleToFile(module, path, &cause) : LLVMWriteBitcodeToFile(module, path))
    fail("write the output", cause);
}

int main(int argc, char **argv) {
  const char *output = NULL;
  char level = 0;
  bool text = false;
  for (int flag; (flag = getopt(argc, argv, "O:So:")) != -1;) {
    switch (flag) {
    case 'O': level = *optarg; break;
    case 'S': text = true; break;
    case 'o': output = optarg; break;
    default: return 2;
    }
  }
  if (!output || optind + 1 != argc) fail("start", "expected one input and -o OUTPUT");

  LLVMModuleRef module = read_module(argv[optind]);
  verify(module);
  if (level) run_pipeline(module, level);
  verify(module);
  write_module(module, output, text);
  return 0;
}
