// Symbols that only the linker refers to. They are in C++ because Rust cannot define a hidden symbol.
#include <cstdlib>

extern "C" {

// Replaces the functions that register static destructors in LLVM's archives: see build.rs. Every calling convention
// lets it ignore their arguments.
int clove_ignore_destructor() { return 0; }

// Replaces the functions of zstd in those archives.
void clove_reject_compression() { std::abort(); }

#define NEVER_CALLED(name) void LLVM##name() { std::abort(); }

// inkwell calls it for a module that has an execution engine, which none has here.
NEVER_CALLED(DisposeExecutionEngine)

// Functions of inkwell that Clove does not use refer to these. A linker for Windows resolves symbols before it discards
// unused code, so with LLVM's definitions it would link every pass and every back end.
#ifdef _WIN32
NEVER_CALLED(AddGlobalMapping) NEVER_CALLED(AddModule) NEVER_CALLED(CreateExecutionEngineForModule)
NEVER_CALLED(CreateGenericValueOfFloat) NEVER_CALLED(CreateGenericValueOfInt) NEVER_CALLED(CreateInterpreterForModule)
NEVER_CALLED(CreateJITCompilerForModule) NEVER_CALLED(CreatePassBuilderOptions) NEVER_CALLED(DisposeGenericValue)
NEVER_CALLED(DisposePassBuilderOptions) NEVER_CALLED(FindFunction) NEVER_CALLED(FreeMachineCodeForFunction)
NEVER_CALLED(GenericValueIntWidth) NEVER_CALLED(GenericValueToFloat) NEVER_CALLED(GenericValueToInt)
NEVER_CALLED(GetExecutionEngineTargetData) NEVER_CALLED(GetFunctionAddress) NEVER_CALLED(LinkInInterpreter)
NEVER_CALLED(LinkInMCJIT) NEVER_CALLED(LinkModules2) NEVER_CALLED(PassBuilderOptionsSetCallGraphProfile)
NEVER_CALLED(PassBuilderOptionsSetDebugLogging) NEVER_CALLED(PassBuilderOptionsSetForgetAllSCEVInLoopUnroll)
NEVER_CALLED(PassBuilderOptionsSetLicmMssaNoAccForPromotionCap) NEVER_CALLED(PassBuilderOptionsSetLicmMssaOptCap)
NEVER_CALLED(PassBuilderOptionsSetLoopInterleaving) NEVER_CALLED(PassBuilderOptionsSetLoopUnrolling)
NEVER_CALLED(PassBuilderOptionsSetLoopVectorization) NEVER_CALLED(PassBuilderOptionsSetMergeFunctions)
NEVER_CALLED(PassBuilderOptionsSetSLPVectorization) NEVER_CALLED(PassBuilderOptionsSetVerifyEach)
NEVER_CALLED(RemoveModule) NEVER_CALLED(RunFunction) NEVER_CALLED(RunFunctionAsMain) NEVER_CALLED(RunPasses)
NEVER_CALLED(RunPassesOnFunction) NEVER_CALLED(RunStaticConstructors) NEVER_CALLED(RunStaticDestructors)
NEVER_CALLED(_InitializeAllAsmParsers) NEVER_CALLED(_InitializeAllAsmPrinters) NEVER_CALLED(_InitializeAllDisassemblers)
NEVER_CALLED(_InitializeAllTargetInfos) NEVER_CALLED(_InitializeAllTargetMCs) NEVER_CALLED(_InitializeAllTargets)
NEVER_CALLED(_InitializeNativeAsmParser) NEVER_CALLED(_InitializeNativeAsmPrinter)
NEVER_CALLED(_InitializeNativeDisassembler) NEVER_CALLED(_InitializeNativeTarget)
#endif
}
