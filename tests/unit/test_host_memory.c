// The block pool, scratch, and running out of memory. The linker's --wrap routes allocations here.
#include "tests/unit/mesh_module.h"

static int allocations, failing_allocation = -1;

void *__real_malloc(size_t bytes);
void *__real_calloc(size_t count, size_t bytes);
void *__real_realloc(void *memory, size_t bytes);

static bool may_allocate(void) {
    return allocations++ != failing_allocation;
}

void *__wrap_malloc(size_t bytes) {
    return may_allocate() ? __real_malloc(bytes) : NULL;
}

void *__wrap_calloc(size_t count, size_t bytes) {
    return may_allocate() ? __real_calloc(count, bytes) : NULL;
}

void *__wrap_realloc(void *memory, size_t bytes) {
    return may_allocate() ? __real_realloc(memory, bytes) : NULL;
}

typedef int (*Body)(stn_context *context, stn_field *u, stn_field *f);
static Body body;

static int run_body(stn_context *context, const stn_kernel_info *kernel, stn_argument *arguments) {
    (void)kernel;
    return body(context, &arguments[0].field, &arguments[1].field);
}

static const stn_kernel_info kernel = {
    PARAMETERS(FIELD(INOUT, "u", U8, SIZE(N)), FIELD(IN, "f", U8, SIZE(N))), NEEDS_SIZES(N),
    .run = run_body};
static const stn_module module = {"m", 3, 0, 1, mesh_sizes, NULL, &kernel, .private_slots = 2};

static uint8_t u_memory[1 << 22], f_memory[1 << 22];

static int call(stn_context *context, Body chosen, int64_t length) {
    body = chosen;
    return CALL(context, 0, {u_memory, &length}, {f_memory, &length});
}

// Four steps of u = u + 1, each into a new field.
static int step_four_times(stn_context *context, stn_field *u, stn_field *f) {
    stn_block *home = u->block;
    stn_field_release(f);
    if (!stn_private(context, 0, 1, 100))
        return STN_ERROR_MEMORY;
    for (int step = 0; step < 4; step++) {
        stn_field next = *u;
        if (stn_field_new(context, &next, home))
            return STN_ERROR_MEMORY;
        for (int64_t i = 0; i < u->shape[0]; i++)
            ((uint8_t *)next.data)[i] = ((uint8_t *)u->data)[i] + 1;
        stn_field_release(u);
        *u = next;
    }
    return STN_OK;
}

START_TEST(a_second_call_allocates_nothing) {
    g_autoptr(stn_context) context = stn_context_new(&module);
    u_memory[999] = 0;
    assert_ok(context, call(context, step_four_times, 1000));
    int before = allocations, status = call(context, step_four_times, 1000), after = allocations;
    assert_ok(context, status);
    ck_assert_int_eq(after, before);
    ck_assert_int_eq(u_memory[999], 8);
    const stn_counts *counts = stn_context_counts(context);
    ck_assert_int_eq(counts->passes, 0);
    ck_assert_int_eq(counts->field_bytes, 1000);
    ck_assert_int_eq(counts->scratch_bytes, 100);
}

START_TEST(idle_blocks_are_freed) {
    g_autoptr(stn_context) context = stn_context_new(&module);
    assert_ok(context, call(context, step_four_times, 50000));
    assert_ok(context, call(context, step_four_times, 10));
    ck_assert_int_eq(stn_context_counts(context)->field_bytes, 50010);
    for (int round = 0; round < 10; round++)
        assert_ok(context, call(context, step_four_times, 10));
    ck_assert_int_eq(stn_context_counts(context)->field_bytes, 10);
}

static int write_to_copies(stn_context *context, stn_field *u, stn_field *f) {
    stn_field alias = stn_field_share(u);
    assert_ok(context, stn_field_own(context, &alias, u->block, false));
    ck_assert_ptr_ne(alias.data, u_memory);
    assert_ok(context, stn_field_own(context, u, NULL, true));
    ck_assert_ptr_eq(u->data, u_memory);

    stn_block *input = f->block;
    assert_ok(context, stn_field_own(context, f, input, true));
    ck_assert_int_eq(((uint8_t *)f->data)[5], 7);
    assert_ok(context, stn_field_new(context, &alias, input));
    ck_assert(f->data != f_memory && alias.data != f_memory);
    ck_assert_int_eq((uintptr_t)f->data % (f->shape[0] > 1 << 21 ? 1 << 21 : 64), 0);
    return STN_OK;
}

START_TEST(shared_and_input_memory_is_never_written) {
    g_autoptr(stn_context) context = stn_context_new(&module);
    f_memory[5] = 7;
    assert_ok(context, call(context, write_to_copies, _i ? sizeof f_memory : 9));
}

static int grow_scratch(stn_context *context, stn_field *u, stn_field *f) {
    (void)u, (void)f;
    int last = stn_threads(context) - 1;
    char *small = stn_private(context, last, 0, 10);
    small[9] = 42;
    char *large = stn_private(context, last, 0, 3 << 20);
    ck_assert(large[9] == 42 && large[10] == 0 && large[(3 << 20) - 1] == 0);
    ck_assert_int_eq((uintptr_t)large % (1 << 21), 0);
    ck_assert_int_eq(((char *)stn_private(context, last, 1, 10))[9], 0);
    return stn_private(context, last, 0, INT64_MAX) ? STN_OK : STN_ERROR_MEMORY;
}

START_TEST(scratch_keeps_its_content) {
    g_autoptr(stn_context) context = stn_context_new(&module);
    for (int threads = 1; threads <= 3; threads++) {
        assert_ok(context, stn_context_set_threads(context, threads));
        assert_fails(context, call(context, grow_scratch, 1), STN_ERROR_MEMORY, "of scratch");
    }
}

static int ask_too_much(stn_context *context, stn_field *u, stn_field *f) {
    (void)f;
    stn_field held = *u,
              huge = {.type = STN_F64, .rank = 2, .shape = {INT64_C(1) << 32, INT64_C(1) << 32}};
    assert_ok(context, stn_field_new(context, &held, NULL));
    return stn_field_new(context, &huge, NULL);
}

START_TEST(a_failure_gives_all_blocks_back) {
    g_autoptr(stn_context) context = stn_context_new(&module);
    for (int round = 0; round < 3; round++)
        assert_fails(context, call(context, ask_too_much, 100), STN_ERROR_MEMORY, "[4294967296, ");
    ck_assert_int_eq(stn_context_counts(context)->field_bytes, 100);
}

static int use_spaces(stn_context *context) {
    stn_sparse a = {
        STN_COO,         {2, 2}, 2, NULL, {SHAPE(1, 0), SHAPE(0, 1)}, .values = LIST(double, 1, 2),
        .index_bits = 64};
    double l[2] = {0}, first;
    int32_t degree[2];
    int64_t links;
    int status = stn_bind_sparse(context, A, &a);
    status =
        status ? status : stn_bind_map(context, ENDS, &(stn_map){SHAPE(0, 1), {1, 2}, {0}, 64});
    status = status ? status : CALL(context, SCALE, {l, SHAPE(2)}, {NULL}, {&first});
    return status ? status : CALL(context, DEGREES, {degree, SHAPE(2)}, {&links});
}

static int use_fields(stn_context *context) {
    return call(context, step_four_times, 100);
}

START_TEST(survives_a_failure_of_each_allocation) {
    int (*use)(stn_context *) = _i ? use_fields : use_spaces;
    for (int victim = 0;; victim++) {
        allocations = 0;
        failing_allocation = victim;
        g_autoptr(stn_context) context = stn_context_new(_i ? &module : &mesh_module);
        int status = context ? use(context) : STN_ERROR_MEMORY;
        failing_allocation = -1;
        if (allocations <= victim) {
            ck_assert(status == STN_OK && victim > 10);
            break;
        }
        ck_assert_int_eq(status, STN_ERROR_MEMORY);
        if (context)
            assert_ok(context, use(context));
    }
}

void add_tests(TCase *tests) {
    tcase_add_test(tests, a_second_call_allocates_nothing);
    tcase_add_test(tests, idle_blocks_are_freed);
    tcase_add_loop_test(tests, shared_and_input_memory_is_never_written, 0, 2);
    tcase_add_test(tests, scratch_keeps_its_content);
    tcase_add_test(tests, a_failure_gives_all_blocks_back);
    tcase_add_loop_test(tests, survives_a_failure_of_each_allocation, 0, 2);
}
