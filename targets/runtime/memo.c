// The inspectors' tables, which last until a space that they were made from changes.
#include "targets/runtime/processor.h"

#include <stdlib.h>

void stn_free_memos(stn_context *context, bool all) {
    for (stn_memo **link = &context->memos, *memo; (memo = *link) != NULL;) {
        if (all || memo->is_stale) {
            *link = memo->next;
            if (memo->copy.data)
                stn_processor_of(context)->free_block(&memo->copy);
            free(memo->memory);
            free(memo);
        } else {
            link = &memo->next;
        }
    }
}

void stn_forget_space(stn_context *context, int space, bool only_values) {
    for (stn_memo *memo = context->memos; memo; memo = memo->next)
        memo->is_stale |=
            (memo->spaces & stn_space_bit(space)) && (memo->holds_values || !only_values);
    stn_free_memos(context, false);
}
