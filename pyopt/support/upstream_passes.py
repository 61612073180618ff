"""What MLIR 22 declares about the passes that pyopt shares with it, for output that mlir-opt's users and tools read."""

_TITLES = """
affine-data-copy-generate=AffineDataCopyGeneration affine-expand-index-ops=AffineExpandIndexOps
affine-expand-index-ops-as-affine=AffineExpandIndexOpsAsAffine affine-fold-memref-alias-ops=AffineFoldMemRefAliasOps
affine-loop-coalescing=LoopCoalescing affine-loop-fusion=AffineLoopFusion
affine-loop-invariant-code-motion=AffineLoopInvariantCodeMotion affine-loop-normalize=AffineLoopNormalize
affine-loop-tile=AffineLoopTiling affine-loop-unroll=AffineLoopUnroll affine-loop-unroll-jam=AffineLoopUnrollAndJam
affine-parallelize=AffineParallelize affine-pipeline-data-transfer=AffinePipelineDataTransfer
affine-raise-from-memref=RaiseMemrefDialect affine-scalrep=AffineScalarReplacement
affine-simplify-min-max=SimplifyAffineMinMaxPass affine-simplify-structures=SimplifyAffineStructures
affine-super-vectorize=AffineVectorize arith-emulate-unsupported-floats=ArithEmulateUnsupportedFloats
arith-emulate-wide-int=ArithEmulateWideInt arith-expand=ArithExpandOpsPass
arith-int-range-narrowing=ArithIntRangeNarrowing arith-unsigned-when-equivalent=ArithUnsignedWhenEquivalentPass
bubble-down-memory-space-casts=BubbleDownMemorySpaceCasts
buffer-deallocation-simplification=BufferDeallocationSimplificationPass buffer-hoisting=BufferHoistingPass
buffer-loop-hoisting=BufferLoopHoistingPass buffer-results-to-out-params=BufferResultsToOutParamsPass
bufferization-lower-deallocations=LowerDeallocationsPass canonicalize=Canonicalizer
composite-fixed-point-pass=CompositeFixedPointPass control-flow-sink=ControlFlowSink
convert-arith-to-llvm=ArithToLLVMConversionPass convert-bufferization-to-memref=ConvertBufferizationToMemRefPass
convert-cf-to-llvm=ConvertControlFlowToLLVMPass convert-complex-to-libm=ConvertComplexToLibm
convert-complex-to-llvm=ConvertComplexToLLVMPass convert-complex-to-standard=ConvertComplexToStandardPass
convert-elementwise-to-linalg=ConvertElementwiseToLinalgPass convert-func-to-llvm=ConvertFuncToLLVMPass
convert-index-to-llvm=ConvertIndexToLLVMPass convert-linalg-to-affine-loops=ConvertLinalgToAffineLoopsPass
convert-linalg-to-loops=ConvertLinalgToLoopsPass convert-linalg-to-parallel-loops=ConvertLinalgToParallelLoopsPass
convert-linalg-to-std=ConvertLinalgToStandardPass convert-math-to-funcs=ConvertMathToFuncs
convert-math-to-libm=ConvertMathToLibmPass convert-math-to-llvm=ConvertMathToLLVMPass
convert-openmp-to-llvm=ConvertOpenMPToLLVMPass convert-scf-to-cf=SCFToControlFlowPass
convert-scf-to-openmp=ConvertSCFToOpenMPPass convert-tensor-to-linalg=ConvertTensorToLinalgPass
convert-to-llvm=ConvertToLLVMPass convert-ub-to-llvm=UBToLLVMConversionPass
convert-vector-to-llvm=ConvertVectorToLLVMPass convert-vector-to-scf=ConvertVectorToSCF cse=CSE
drop-equivalent-buffer-results=DropEquivalentBufferResultsPass
duplicate-function-elimination=DuplicateFunctionEliminationPass eliminate-empty-tensors=EmptyTensorEliminationPass
empty-tensor-to-alloc-tensor=EmptyTensorToAllocTensorPass expand-realloc=ExpandReallocPass
expand-strided-metadata=ExpandStridedMetadataPass finalize-memref-to-llvm=FinalizeMemRefToLLVMConversionPass
flatten-memref=FlattenMemrefsPass fold-memref-alias-ops=FoldMemRefAliasOpsPass
fold-tensor-subset-ops=FoldTensorSubsetOpsPass generate-runtime-verification=GenerateRuntimeVerification inline=Inliner
int-range-optimizations=ArithIntRangeOpts lift-cf-to-scf=LiftControlFlowToSCFPass
linalg-block-pack-matmul=LinalgBlockPackMatmul linalg-fold-into-elementwise=LinalgFoldIntoElementwisePass
linalg-fold-unit-extent-dims=LinalgFoldUnitExtentDimsPass linalg-fuse-elementwise-ops=LinalgElementwiseOpFusionPass
linalg-generalize-named-ops=LinalgGeneralizeNamedOpsPass linalg-inline-scalar-operands=LinalgInlineScalarOperandsPass
linalg-morph-ops=LinalgMorphOpsPass linalg-specialize-generic-ops=LinalgSpecializeGenericOpsPass
llvm-request-c-wrappers=LLVMRequestCWrappersPass loop-invariant-code-motion=LoopInvariantCodeMotion
loop-invariant-subset-hoisting=LoopInvariantSubsetHoisting lower-affine=LowerAffinePass lower-quant-ops=LowerQuantOps
lower-vector-mask=LowerVectorMaskPass lower-vector-multi-reduction=LowerVectorMultiReduction
lower-vector-to-from-elements-to-shuffle-tree=LowerVectorToFromElementsToShuffleTree math-expand-ops=MathExpandOpsPass
math-extend-to-supported-types=MathExtendToSupportedTypes math-sincos-fusion=MathSincosFusionPass
math-uplift-to-fma=MathUpliftToFMA mem2reg=Mem2Reg memref-emulate-wide-int=MemRefEmulateWideInt
memref-expand=ExpandOpsPass normalize-memrefs=NormalizeMemRefsPass normalize-quant-types=NormalizeQuantTypes
one-shot-bufferize=OneShotBufferizePass optimize-allocation-liveness=OptimizeAllocationLivenessPass
ownership-based-buffer-deallocation=OwnershipBasedBufferDeallocationPass print-ir=PrintIRPass
print-op-stats=PrintOpStats promote-buffers-to-stack=PromoteBuffersToStackPass
reconcile-unrealized-casts=ReconcileUnrealizedCastsPass reify-result-shapes=ReifyResultShapesPass
remove-dead-values=RemoveDeadValues resolve-ranked-shaped-type-result-dims=ResolveRankedShapeTypeResultDimsPass
resolve-shaped-type-result-dims=ResolveShapedTypeResultDimsPass sccp=SCCP
scf-for-loop-canonicalization=SCFForLoopCanonicalization scf-for-loop-peeling=SCFForLoopPeeling
scf-for-loop-range-folding=SCFForLoopRangeFolding scf-for-loop-specialization=SCFForLoopSpecialization
scf-for-to-while=SCFForToWhileLoop scf-forall-to-for=SCFForallToForLoop scf-forall-to-parallel=SCFForallToParallelLoop
scf-parallel-for-to-nested-fors=SCFParallelForToNestedFors scf-parallel-loop-fusion=SCFParallelLoopFusion
scf-parallel-loop-specialization=SCFParallelLoopSpecialization scf-parallel-loop-tiling=SCFParallelLoopTiling
simplify-depthwise-conv=SimplifyDepthwiseConvPass snapshot-op-locations=LocationSnapshot sroa=SROA
strip-debuginfo=StripDebugInfo strip-func-quant-types=StripFuncQuantTypes symbol-dce=SymbolDCE
symbol-privatize=SymbolPrivatize topological-sort=TopologicalSort
tosa-arith-const-to-tosa-const=TosaArithConstantToTosaConstPass tosa-attach-target=TosaAttachTarget
tosa-convert-integer-type-to-signless=TosaConvertIntegerTypeToSignless tosa-infer-shapes=TosaInferShapesPass
tosa-layerwise-constant-fold=TosaLayerwiseConstantFoldPass tosa-make-broadcastable=TosaMakeBroadcastablePass
tosa-narrow-f64-to-f32=TosaNarrowF64ToF32Pass tosa-narrow-i64-to-i32=TosaNarrowI64ToI32Pass
tosa-optional-decompositions=TosaOptionalDecompositionsPass tosa-reduce-transposes=TosaReduceTransposes
tosa-to-arith=TosaToArithPass tosa-to-linalg=TosaToLinalg tosa-to-linalg-named=TosaToLinalgNamed
tosa-to-mlprogram=TosaToMLProgram tosa-to-scf=TosaToSCFPass tosa-to-tensor=TosaToTensorPass tosa-validate=TosaValidation
transform-interpreter=InterpreterPass transform-preload-library=PreloadLibraryPass view-op-graph=ViewOpGraph
"""

_ON_FUNCTIONS = """
affine-data-copy-generate affine-loop-coalescing affine-loop-invariant-code-motion affine-loop-normalize
affine-loop-tile affine-loop-unroll affine-loop-unroll-jam affine-parallelize affine-pipeline-data-transfer
affine-raise-from-memref affine-scalrep affine-simplify-min-max affine-simplify-structures affine-super-vectorize
buffer-hoisting buffer-loop-hoisting llvm-request-c-wrappers lower-quant-ops lower-vector-mask
lower-vector-multi-reduction lower-vector-to-from-elements-to-shuffle-tree normalize-quant-types
optimize-allocation-liveness promote-buffers-to-stack tosa-arith-const-to-tosa-const
tosa-convert-integer-type-to-signless tosa-infer-shapes tosa-layerwise-constant-fold tosa-make-broadcastable
tosa-narrow-f64-to-f32 tosa-narrow-i64-to-i32 tosa-optional-decompositions tosa-reduce-transposes tosa-to-linalg
tosa-to-linalg-named
"""

TITLES = dict(pair.split("=") for pair in _TITLES.split())
"""What dumps and reports call each pass."""
ON_FUNCTIONS = frozenset(_ON_FUNCTIONS.split())
"""Those that mlir-opt's pipelines must nest in `func.func(...)`."""
