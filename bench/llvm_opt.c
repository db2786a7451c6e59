/* The benchmark's rival: LLVM behind the flags that planish takes.

       llvm-opt [-O<level> | -passes=PIPELINE] [-S] [-verify-each] [ONE OF LLVM'S FLAGS] INPUT... -o OUTPUT

   rustc ships a profile-optimised LLVM but no `opt`, so this stands in for one. It links its inputs, verifies each and
   the result, and frees nothing at exit, as planish does. */
#include <llvm-c/Analysis.h>
#include <llvm-c/BitWriter.h>
#include <llvm-c/Core.h>
#include <llvm-c/IRReader.h>
#include <llvm-c/Linker.h>
#include <llvm-c/Support.h>
#include <llvm-c/Target.h>
#include <llvm-c/Transforms/PassBuilder.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static _Noreturn void fail(const char *step, const char *cause) {
  fprintf(stderr, "llvm-opt: cannot %s: %s\n", step, cause);
  exit(1);
}

static void verify(LLVMModuleRef module) {
  char *cause;
  if (LLVMVerifyModule(module, LLVMReturnStatusAction, &cause)) fail("verify the module", cause);
}

static LLVMModuleRef read_module(LLVMContextRef context, const char *path) {
  LLVMMemoryBufferRef contents;
  LLVMModuleRef module;
  char *cause;
  if (LLVMCreateMemoryBufferWithContentsOfFile(path, &contents, &cause)) fail("open the input", cause);
  if (LLVMParseIRInContext(context, contents, &module, &cause)) fail("read the input", cause);
  verify(module);
  return module;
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

static void run_pipeline(LLVMModuleRef module, const char *pipeline, bool verify_each) {
  LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
  LLVMPassBuilderOptionsSetSLPVectorization(options, strcmp(pipeline, "default<O0>") && strcmp(pipeline, "default<O1>"));
  LLVMPassBuilderOptionsSetVerifyEach(options, verify_each);
  LLVMErrorRef error = LLVMRunPasses(module, pipeline, machine_for(module), options);
  if (error) fail("run the passes", LLVMGetErrorMessage(error));
}

static void write_module(LLVMModuleRef module, const char *path, bool text) {
  char *cause = (char *)path;
  if (text ? LLVMPrintModuleToFile(module, path, &cause) : LLVMWriteBitcodeToFile(module, path))
    fail("write the output", cause);
}

int main(int argc, char **argv) {
  LLVMContextRef context = LLVMContextCreate();
  LLVMModuleRef module = NULL;
  const char *output = NULL, *pipeline = NULL;
  char standard[] = "default<O?>";
  bool text = false, verify_each = false;
  for (char **word = argv + 1; *word; word++) {
    if (!strcmp(*word, "-o") && word[1]) output = *++word;
    else if (!strcmp(*word, "-S")) text = true;
    else if (!strcmp(*word, "-verify-each")) verify_each = true;
    else if (!strncmp(*word, "-passes=", 8)) pipeline = *word + 8;
    else if (!strncmp(*word, "-O", 2)) pipeline = standard, standard[9] = (*word)[2];
    else if (**word == '-') LLVMParseCommandLineOptions(2, (const char *[]){argv[0], *word}, NULL);
    else if (!module) module = read_module(context, *word);
    else if (LLVMLinkModules2(module, read_module(context, *word))) fail("link", *word);
  }
  if (!output || !module) fail("start", "expected an input and -o OUTPUT");

  if (pipeline) run_pipeline(module, pipeline, verify_each);
  verify(module);
  write_module(module, output, text);
  return 0;
}
