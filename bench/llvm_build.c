/* The rival of `cargo xtask build-ir`: makes the same module through LLVM's C API, verifies it and writes it.

       llvm-build FUNCTIONS OUTPUT */
#include <llvm-c/Analysis.h>
#include <llvm-c/BitWriter.h>
#include <llvm-c/Core.h>
#include <stdio.h>
#include <stdlib.h>

enum { STEPS = 10 };

int main(int argc, char **argv) {
  if (argc != 3) return 2;
  LLVMContextRef context = LLVMContextCreate();
  LLVMModuleRef module = LLVMModuleCreateWithNameInContext("", context);
  LLVMBuilderRef builder = LLVMCreateBuilderInContext(context);
  LLVMTypeRef word = LLVMInt64TypeInContext(context), parameters[] = {LLVMPointerTypeInContext(context, 0), word};
  LLVMTypeRef type = LLVMFunctionType(word, parameters, 2, 0);
  LLVMValueRef previous = NULL;
  for (int number = 0, count = atoi(argv[1]); number < count; number++) {
    char name[16];
    snprintf(name, sizeof name, "f%d", number);
    LLVMValueRef function = LLVMAddFunction(module, name, type), array = LLVMGetParam(function, 0), value = LLVMGetParam(function, 1);
    LLVMPositionBuilderAtEnd(builder, LLVMAppendBasicBlockInContext(context, function, ""));
    for (int step = 0; step < STEPS; step++) {
      LLVMValueRef cell = LLVMBuildGEP2(builder, word, array, &value, 1, "");
      LLVMValueRef sum = LLVMBuildAdd(builder, LLVMBuildLoad2(builder, word, cell, ""), LLVMConstInt(word, number + step, 0), "");
      LLVMBasicBlockRef then = LLVMAppendBasicBlockInContext(context, function, ""), rest = LLVMAppendBasicBlockInContext(context, function, "");
      LLVMBuildCondBr(builder, LLVMBuildICmp(builder, LLVMIntULT, sum, value, ""), then, rest);
      LLVMPositionBuilderAtEnd(builder, then);
      LLVMBuildStore(builder, sum, cell);
      LLVMBuildBr(builder, rest);
      LLVMPositionBuilderAtEnd(builder, rest);
      value = LLVMBuildXor(builder, value, sum, "");
    }
    LLVMBuildRet(builder, previous ? LLVMBuildCall2(builder, type, previous, (LLVMValueRef[]){array, value}, 2, "") : value);
    previous = function;
  }
  return LLVMVerifyModule(module, LLVMPrintMessageAction, NULL) || LLVMWriteBitcodeToFile(module, argv[2]);
}
