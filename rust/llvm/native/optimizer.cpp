// Runs the passes that Clove uses. LLVM's C API finds passes by name, so it would link every pass that exists.
#include <llvm/Analysis/AliasAnalysis.h>
#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/BasicAliasAnalysis.h>
#include <llvm/Analysis/BlockFrequencyInfo.h>
#include <llvm/Analysis/BranchProbabilityInfo.h>
#include <llvm/Analysis/DemandedBits.h>
#include <llvm/Analysis/LastRunTrackingAnalysis.h>
#include <llvm/Analysis/LoopAccessAnalysis.h>
#include <llvm/Analysis/MemorySSA.h>
#include <llvm/Analysis/OptimizationRemarkEmitter.h>
#include <llvm/Analysis/PostDominators.h>
#include <llvm/Analysis/ScalarEvolution.h>
#include <llvm/Analysis/ScopedNoAliasAA.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/Analysis/TargetTransformInfo.h>
#include <llvm/IR/Module.h>
#include <llvm/Target/TargetMachine.h>
#include <llvm/Transforms/InstCombine/InstCombine.h>
#include <llvm/Transforms/Scalar/ADCE.h>
#include <llvm/Transforms/Scalar/EarlyCSE.h>
#include <llvm/Transforms/Scalar/IndVarSimplify.h>
#include <llvm/Transforms/Scalar/LICM.h>
#include <llvm/Transforms/Scalar/LoopPassManager.h>
#include <llvm/Transforms/Scalar/LoopRotation.h>
#include <llvm/Transforms/Scalar/SimpleLoopUnswitch.h>
#include <llvm/Transforms/Scalar/SimplifyCFG.h>
#include <llvm/Transforms/Scalar/Sink.h>
#include <llvm/Transforms/Utils/Mem2Reg.h>
#include <llvm/Transforms/Vectorize/LoopVectorize.h>
#include <llvm/Transforms/Vectorize/SLPVectorizer.h>

using namespace llvm;

namespace {

// As in effort.rs.
enum class Effort : uint8_t { Minimal, Default, AutoVectorize };

FunctionPassManager create_pipeline(Effort effort) {
    FunctionPassManager passes;
    passes.addPass(PromotePass());
    if (effort == Effort::Minimal) {
        return passes;
    }
    passes.addPass(EarlyCSEPass(/*UseMemorySSA=*/true));
    passes.addPass(InstCombinePass());
    passes.addPass(SimplifyCFGPass());
    LoopPassManager loop_passes;
    loop_passes.addPass(LoopRotatePass());
    loop_passes.addPass(LICMPass(LICMOptions()));
    passes.addPass(createFunctionToLoopPassAdaptor(std::move(loop_passes), /*UseMemorySSA=*/true));
    if (effort == Effort::AutoVectorize) {
        passes.addPass(createFunctionToLoopPassAdaptor(IndVarSimplifyPass()));
        passes.addPass(LoopVectorizePass());
        passes.addPass(SLPVectorizerPass());
        passes.addPass(InstCombinePass());
    }
    passes.addPass(EarlyCSEPass());
    passes.addPass(SinkingPass());
    passes.addPass(ADCEPass());
    passes.addPass(SimplifyCFGPass());
    return passes;
}

template <typename... Analyses> void register_analyses(auto &manager) {
    (manager.registerPass([] { return Analyses(); }), ...);
}

} // namespace

// Every analysis that a pass or another analysis calls `getResult` for must be registered here: LLVM does not check.
extern "C" void clove_optimize_module(Module *module, TargetMachine *machine, Effort effort) {
    LoopAnalysisManager loops;
    FunctionAnalysisManager functions;
    ModuleAnalysisManager modules;
    register_analyses<PassInstrumentationAnalysis, ShouldRunExtraSimpleLoopUnswitch>(loops);
    register_analyses<AssumptionAnalysis, BasicAA, BlockFrequencyAnalysis, BranchProbabilityAnalysis,
                      DemandedBitsAnalysis, DominatorTreeAnalysis, LastRunTrackingAnalysis, LoopAccessAnalysis,
                      LoopAnalysis, MemorySSAAnalysis, OptimizationRemarkEmitterAnalysis, PassInstrumentationAnalysis,
                      PostDominatorTreeAnalysis, ScalarEvolutionAnalysis, ScopedNoAliasAA, ShouldRunExtraVectorPasses,
                      TargetLibraryAnalysis>(functions);
    register_analyses<PassInstrumentationAnalysis>(modules);
    functions.registerPass([&] { return machine->getTargetIRAnalysis(); });
    functions.registerPass([] {
        AAManager aliases;
        aliases.registerFunctionAnalysis<BasicAA>();
        aliases.registerFunctionAnalysis<ScopedNoAliasAA>();
        return aliases;
    });
    loops.registerPass([&] { return FunctionAnalysisManagerLoopProxy(functions); });
    functions.registerPass([&] { return LoopAnalysisManagerFunctionProxy(loops); });
    functions.registerPass([&] { return ModuleAnalysisManagerFunctionProxy(modules); });
    modules.registerPass([&] { return FunctionAnalysisManagerModuleProxy(functions); });
    createModuleToFunctionPassAdaptor(create_pipeline(effort)).run(*module, modules);
}
