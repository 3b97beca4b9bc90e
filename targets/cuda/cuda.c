#include "targets/cuda/cuda.h"

#include "targets/c/c.h"
#include "targets/cuda/chain.h"
#include "targets/cuda/nest.h"

const char *cuda_print_kernels(const LoopProgram *loops, int *private_slots) {
    Arena *arena = loops->program->arena;
    Unit unit = {arena, arena_string(arena), print_launch, print_stream,
                 .results = arena_map(arena)};
    Writer reporter = writer_new(&unit);
    unit.reporter = &reporter;
    int mark = open_scope(&reporter, "static int stn_report_failure(stn_context *context, int "
                                     "site, STN_LOCAL const stn_scalar *values) ");
    print_module(&unit, loops);
    line(&reporter, "return stn_fail(context, STN_ERROR_DEVICE, \"a thread failed at the unknown "
                    "site %%d\", site);");
    close_scope(&reporter, mark);
    writer_finish(&reporter);
    *private_slots = unit.private_slots;
    return unit.text->str;
}
