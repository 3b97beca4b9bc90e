// Results that are whole on each rank: totals, fields that are accumulated into, and logs.
#include "targets/runtime/ranks/ranks.h"

enum { STN_TERMS_AT_ONCE = 4096 };

void stn_fill_identity(const stn_operand *operand, void *data, int64_t count) {
    stn_type type = operand->field->type;
    for (int64_t i = 0; i < count; i++)
        stn_store(type, (char *)data + i * stn_type_bytes(type), operand->total.identity);
}

// Ranks that differ only along dimensions that the share does not span have done the same work, and
// the first of them speaks for all.
static bool stn_contributes(const stn_ranks *ranks, const stn_share *share) {
    int number = 0;
    for (int i = 0; i < share->stretch_count && share->stretches[i].is_span; i++) {
        int dimension = share->stretches[i].axis.dimension;
        if (ranks->tables->dimensions[dimension].kind != STN_OF_GRID)
            return true;
        number += ranks->grid.divisions[dimension].place * ranks->grid.divisions[dimension].stride;
    }
    return number == ranks->grid.number;
}

// The field as a dense array of the host, in ranks->terms from `offset` on. Its data is NULL if
// there is no memory.
static stn_field stn_host_copy(stn_context *context, const stn_field *field, int64_t offset) {
    stn_field copy = *field;
    int64_t bytes = stn_make_dense(&copy) * stn_type_bytes(field->type);
    char *room = (char *)stn_resize(context, &context->ranks->terms, offset + bytes);
    copy.data = room ? room + offset : NULL;
    copy.memory = STN_HOST;
    return copy;
}

static int stn_start_partial(stn_context *context, const stn_operand *operand) {
    // The first rank of the grid always contributes, and brings in what the field held before.
    if (context->ranks->grid.number == 0)
        return STN_OK;
    stn_field identities = stn_host_copy(context, operand->field, 0);
    if (identities.data) {
        stn_fill_identity(operand, identities.data, stn_element_count(&identities));
        stn_transfer(context, STN_FETCH, operand->field, &identities, NULL);
    }
    return context->status;
}

static int stn_start_log(stn_context *context, stn_operand *operand) {
    operand->window = *operand->field;
    if (stn_field_new(context, &operand->window, NULL) == STN_OK)
        stn_transfer(context, STN_FETCH, &operand->window, operand->field, NULL);
    return context->status;
}

int stn_start_combining(stn_context *context, stn_share *share, stn_scalar *scalars) {
    for (int i = 0; i < share->totals.count; i++)
        share->firsts[i] = scalars[i];
    stn_start_totals(&share->totals, scalars);
    for (int i = 0; i < share->operand_count; i++) {
        stn_operand *operand = &share->operands[i];
        if ((operand->role == STN_PARTIAL && stn_start_partial(context, operand)) ||
            (operand->role == STN_LOGGED && stn_start_log(context, operand)))
            return context->status;
    }
    return STN_OK;
}

static stn_term stn_term_of(const stn_total *total, bool contributes, stn_scalar value) {
    return (stn_term){contributes ? value : total->identity, total->combiner, total->is_float};
}

static int stn_finish_partial(stn_context *context, const stn_share *share,
                              const stn_operand *operand) {
    const stn_ranks *ranks = context->ranks;
    stn_field sums = stn_host_copy(context, operand->field, STN_TERMS_AT_ONCE * sizeof(stn_term));
    if (sums.data)
        stn_transfer(context, STN_DELIVER, operand->field, &sums, NULL);
    if (stn_agree(context, share->site, NULL, 0) || !sums.data)
        return context->status;
    stn_term *terms = (stn_term *)ranks->terms.data;
    bool contributes = stn_contributes(ranks, share);
    int64_t count = stn_element_count(&sums), bytes = stn_type_bytes(sums.type);
    for (int64_t done = 0; done < count; done += STN_TERMS_AT_ONCE) {
        int batch = (int)stn_min(STN_TERMS_AT_ONCE, count - done);
        char *first = (char *)sums.data + done * bytes;
        for (int i = 0; i < batch; i++)
            terms[i] =
                stn_term_of(&operand->total, contributes, stn_load(sums.type, first + i * bytes));
        stn_check_mpi(context, MPI_Allreduce(MPI_IN_PLACE, terms, batch, ranks->term_type,
                                             ranks->term_op, ranks->comm));
        for (int i = 0; i < batch; i++)
            stn_store(sums.type, first + i * bytes, terms[i].value);
    }
    stn_transfer(context, STN_FETCH, operand->field, &sums, NULL);
    return context->status;
}

static void stn_flip_bits(char *bytes, const char *by, int64_t count) {
    for (int64_t i = 0; i < count; i++)
        bytes[i] = (char)(bytes[i] ^ by[i]);
}

// The ranks merge the bits that they have changed, which is exact whoever changed them.
static int stn_finish_log(stn_context *context, const stn_share *share,
                          const stn_operand *operand) {
    stn_field changes = stn_host_copy(context, operand->field, 0);
    if (stn_agree(context, share->site, NULL, 0) || !changes.data)
        return context->status;
    int64_t bytes = context->ranks->terms.bytes;
    stn_transfer(context, STN_DELIVER, operand->field, &changes, NULL);
    stn_flip_bits((char *)changes.data, (const char *)operand->window.data, bytes);
    stn_merge_bytes(context, changes.data, bytes);
    stn_flip_bits((char *)changes.data, (const char *)operand->window.data, bytes);
    stn_transfer(context, STN_FETCH, operand->field, &changes, NULL);
    return context->status;
}

static int stn_finish_totals(stn_context *context, const stn_share *share, stn_scalar *scalars) {
    stn_term terms[STN_MAX_TOTALS];
    stn_scalar sums[STN_MAX_TOTALS];
    bool contributes = stn_contributes(context->ranks, share);
    for (int i = 0; i < share->totals.count; i++)
        terms[i] = stn_term_of(&share->totals.items[i], contributes, scalars[i]);
    int status = stn_agree(context, share->site, terms, share->totals.count);
    for (int i = 0; i < share->totals.count; i++) {
        sums[i] = terms[i].value;
        scalars[i] = share->firsts[i];
    }
    stn_add_totals(&share->totals, scalars, sums);
    return status;
}

int stn_finish_combining(stn_context *context, stn_share *share, stn_scalar *scalars) {
    for (int i = 0; i < share->operand_count; i++) {
        const stn_operand *operand = &share->operands[i];
        if ((operand->role == STN_PARTIAL && stn_finish_partial(context, share, operand)) ||
            (operand->role == STN_LOGGED && stn_finish_log(context, share, operand)))
            return context->status;
    }
    return share->totals.count > 0 ? stn_finish_totals(context, share, scalars) : STN_OK;
}
