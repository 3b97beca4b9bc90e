#include "passes/ranks/chains.h"

#include "passes/ranks/shares.h"

// The axes are counted from the last, as a chain's are.
static bool is_cut_like(const Chain *chain, const Symbol *field, const Symbol *model) {
    for (int back = 1; back <= field->rank; back++) {
        int cut = field->cut[field->rank - back];
        if (cut != (back <= chain->rank ? model->cut[model->rank - back] : 0) ||
            (cut && points_space(field->extents[field->rank - back])))
            return false;
    }
    return set_axis(field) < 0;
}

const char *chain_objection(Program *program, const Chain *chain, bool for_device) {
    Work work = {program, program->arena, .contents = chain_contents(program->arena, chain)};
    Symbols reads = contents_reads(&work.contents);
    bool is_cut = touches_cut(&work);
    EACH (port, chain->ports) {
        is_cut |= field_is_cut(port.field);
        if (!is_cut_like(chain, port.field, chain->ports.items[0].field))
            return "ranks cut its fields in different ways, or as a mesh";
    }
    EACH (handover, chain->handovers)
        if (handover.log && field_is_cut(handover.log))
            return "ranks cut the field that it records in";
    bool reads_much = is_on_mesh(&work);
    EACH (field, reads)
        reads_much |=
            field_is_cut(field) && (field->rank >= chain->rank || points_space(field->extents[0]));
    if (reads_much)
        return "it reads in place a field that ranks cut";
    return is_cut && for_device ? "on several GPUs, halos go between the stages" : NULL;
}
