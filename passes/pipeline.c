#include "passes/passes.h"

#include "ir/print.h"
#include "ir/verify.h"

#include <string.h>

typedef enum { ANY_TARGET, CPU_ONLY, GPU_ONLY } Audience;

typedef struct {
    PassInfo info;
    void (*run)(Passes *passes);
    const char *needs; // an optional pass without which this one is off too
    bool changes_rounding;
    Audience audience;
} Pass;

static const Pass pipeline[] = {
    {{"check", "names, types, sizes, inlining and proofs"}},
    {{"inline", "write out the kernels that a loop calls", true}, pass_inline},
    {{"stretches", "run over the points of a sparse space without their indices", true},
     pass_stretches},
    {{"simplify", "unroll small axes, reduce loops to formulas, drop dead code", true},
     pass_simplify},
    {{"hoist", "compute reductions that do not vary before their stage"}, pass_hoist},
    {{"share", "compute a loop that comes again only once", true}, pass_share},
    {{"precompute", "compute for each element what all its edges need", true}, pass_precompute},
    {{"transpose", "turn a scatter over a matrix's rows into sums down its columns", true},
     pass_transpose},
    {{"pack", "run on rows and maps that inspectors have packed", true}, pass_pack},
    // These five are choices of `pack`.
    {{"renumber", "number related elements near one another in a loop", true}, .needs = "pack"},
    {{"slices", "pack rows in slices, entry by entry, for vectors and warps", true},
     .needs = "pack"},
    {{"coalesce", "run over all entries of a matrix in one loop", true}, .needs = "pack"},
    {{"owners", "share a scatter among the owners of its targets", true}, .needs = "pack"},
    {{"fronts", "run a sweep through a mesh front by front", true}, .needs = "pack"},
    {{"fuse", "evaluate stages that meet point by point in one loop", true}, pass_fuse},
    {{"recompute", "compute cheap values again in place of storing them", true}, pass_recompute},
    {{"factor", "reorder sums, to share weights and partial sums", true},
     pass_factor,
     .changes_rounding = true},
    {{"contract", "fuse multiply-adds, and multiply by reciprocals", true},
     pass_contract,
     .changes_rounding = true},
    {{"time-tile", "run several steps of a repeat in each tile", true},
     pass_time_tile,
     .needs = "tile"},
    {{"totals", "let a reduction join the chain that feeds it", true},
     pass_totals,
     .needs = "tile",
     .audience = CPU_ONLY},
    {{"slabs", "fuse sweeps and reductions with their neighbours", true}, pass_slabs},
    {{"tile", "stream chains of stages through tiles, with ghost cells", true}, pass_tile},
    {{"fold", "overwrite a field that is no longer needed", true}, pass_fold},
    {{"lower", "turn values into buffers: stage IR to loop IR"}, pass_lower},
    {{"threads", "share loops and tiles among threads", true}, pass_threads, .audience = CPU_ONLY},
    {{"sparse-tile", "run the loops of several steps together, chunk by chunk", true},
     pass_sparse_tile,
     .audience = CPU_ONLY},
    {{"launch", "lay loops out over the threads of a GPU"}, pass_launch, .audience = GPU_ONLY},
    {{"columns", "advance many columns of a sweep together", true},
     pass_columns,
     .audience = CPU_ONLY},
    {{"recurrence", "take what need not wait out of a sweep along a row", true},
     pass_recurrence,
     .audience = CPU_ONLY},
    {{"lanes", "compute the rows, edges and stretches of a mesh in vectors", true},
     pass_lanes,
     .audience = CPU_ONLY},
    {{"interior", "give the points away from the edges a simpler body", true}, pass_interior},
    {{"vectorize", "compute tiles in vectors", true}, pass_vectorize, .audience = CPU_ONLY},
    {{"block", "compute several rows together, sharing their loads", true},
     pass_block,
     .audience = CPU_ONLY},
    {{"inspectors", "list the relations, and the tables that are made from them"}, pass_inspectors},
    {{"cost", "count passes, temporaries, bytes and flops"}, pass_cost},
};

enum { PASS_COUNT = G_N_ELEMENTS(pipeline) };
G_STATIC_ASSERT((int)PASS_COUNT <= (int)MAX_PASSES);

const PassInfo *pass_info(int index) {
    return index < PASS_COUNT ? &pipeline[index].info : NULL;
}

static int index_of(const char *name) {
    int index = 0;
    while (strcmp(pipeline[index].info.name, name) != 0)
        index++;
    return index;
}

static bool is_on(const PassOptions *options, int index) {
    const Pass *pass = &pipeline[index];
    if (pass->needs && !is_on(options, index_of(pass->needs)))
        return false;
    if (pass->changes_rounding && options->strict_fp)
        return false;
    return !pass->info.optional || !(options->plain || (options->disabled & pass_bit(index)));
}

bool pass_is_on(const Passes *passes, const char *name) {
    return is_on(passes->options, index_of(name));
}

static void verify(const Passes *passes, const char *after) {
    const char *fault =
        passes->loops ? verify_loops(passes->loops) : verify_program(passes->program);
    if (fault)
        g_error("internal error: after the pass `%s`, %s", after, fault);
}

static void dump(const Passes *passes) {
    for (int i = 0; i < passes->program->kernels.count; i++) {
        const Kernel *kernel = passes->program->kernels.items[i];
        Printer printer = printer_new(passes->arena, report_dump(passes->report, kernel));
        if (passes->loops)
            print_procedure(&printer, passes->loops->procedures.items[i]);
        else
            print_kernel(&printer, kernel);
    }
}

LoopProgram *run_pipeline(Program *program, const PassOptions *options, Report *report) {
    Passes passes = {program->arena, program, NULL, report, options->for_device, options};
    for (int index = 0; index < PASS_COUNT; index++) {
        const Pass *pass = &pipeline[index];
        report_begin_pass(report, pass->info.name);
        bool applies = pass->run && pass->audience != (options->for_device ? CPU_ONLY : GPU_ONLY);
        if (applies && is_on(options, index))
            pass->run(&passes);
        else if (applies)
            EACH (kernel, program->kernels)
                remark(report, kernel, (Span){0}, "switched off");
        if (options->verify)
            verify(&passes, pass->info.name);
        if (options->dump_after && strcmp(options->dump_after, pass->info.name) == 0)
            dump(&passes);
    }
    return passes.loops;
}

static void visit_actions(Passes *passes, const Kernel *kernel, Actions actions,
                          ActionVisitor *visit) {
    EACH (action, actions) {
        visit(passes, kernel, action);
        visit_actions(passes, kernel, action->body, visit);
        visit_actions(passes, kernel, action->otherwise, visit);
    }
}

void for_each_action(Passes *passes, ActionVisitor *visit) {
    EACH (procedure, passes->loops->procedures)
        visit_actions(passes, procedure->kernel, procedure->body, visit);
}
