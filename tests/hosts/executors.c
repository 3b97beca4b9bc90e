// Calls the library of executors.stn where memory runs out, and from many threads at once.
// The linker's --wrap routes the library's allocations here.
#include <omp.h>
#include <pthread.h>
#include <stdatomic.h>
#include <string.h>

#include "check.h"
#include "executors.h"

enum { SIDE = 600, NODES = 30000, LINKS = 3, EDGES = LINKS * NODES, STEPS = 5, CALLERS = 3 };

static atomic_int allocations, held;
static int first_to_fail = -1, last_to_fail = -1;

void *__real_malloc(size_t bytes);
void *__real_calloc(size_t count, size_t bytes);
void *__real_realloc(void *memory, size_t bytes);
void __real_free(void *memory);

static bool may_allocate(bool is_new) {
    int number = allocations++;
    bool fails = first_to_fail <= number && number <= last_to_fail;
    held += is_new && !fails;
    return !fails;
}

void *__wrap_malloc(size_t bytes) {
    return may_allocate(true) ? __real_malloc(bytes) : NULL;
}

void *__wrap_calloc(size_t count, size_t bytes) {
    return may_allocate(true) ? __real_calloc(count, bytes) : NULL;
}

void *__wrap_realloc(void *memory, size_t bytes) {
    return may_allocate(!memory) ? __real_realloc(memory, bytes) : NULL;
}

void __wrap_free(void *memory) {
    held -= memory != NULL;
    __real_free(memory);
}

typedef struct {
    double u[SIDE * SIDE], x[NODES], total;
} Results;

static int32_t rows[EDGES], columns[EDGES], table[EDGES][2];
static double values[EDGES];
static Results expected, results[CALLERS];

// A sheet of triangles, numbered in no useful order.
static void make_mesh(void) {
    const int offsets[LINKS] = {1, 170, 171}, scatter = 7919;
    for (int e = 0; e < EDGES; e++) {
        rows[e] = table[e][0] = e % NODES * scatter % NODES;
        columns[e] = table[e][1] = (e % NODES + offsets[e / NODES]) * scatter % NODES;
        values[e] = 1 + e % 3;
    }
}

static int bind_and_call(executors_context *ctx, int threads, Results *r) {
    for (int i = 0; i < SIDE * SIDE; i++)
        r->u[i] = r->x[i % NODES] = i % 17;
    const stn_map ends = {.data = table, .shape = {EDGES, 2}, .index_bits = 32};
    const stn_sparse a = {STN_COO, {NODES, NODES}, EDGES, NULL, {rows, columns},
                          NULL,    values,         32,    0};
    const stn_f64_2d transposed = {.data = r->u, .shape = {SIDE, SIDE}, .stride = {1, SIDE}};
    const stn_f64_1d x = {.data = r->x, .shape = {NODES}};
    int status = executors_context_set_threads(ctx, threads);
    status = status ? status : executors_context_bind_A(ctx, &a);
    status = status ? status : executors_context_bind_ends(ctx, &ends);
    return status ? status : executors_all(ctx, transposed, x, &r->total, STEPS);
}

static void check_call(executors_context *ctx, int threads, Results *r) {
    CHECK(bind_and_call(ctx, threads, r) == STN_OK);
    CHECK(memcmp(r, &expected, sizeof expected) == 0);
}

// Returns whether the library came as far as that allocation.
static bool survive_failure(int victim, bool later_ones_fail) {
    allocations = 0;
    first_to_fail = victim;
    last_to_fail = later_ones_fail ? INT32_MAX : victim;
    executors_context *ctx = executors_context_new();
    int status = ctx ? bind_and_call(ctx, 2, results) : STN_ERROR_MEMORY;
    bool has_failed = allocations > victim;
    last_to_fail = -1;
    CHECK(status == (has_failed ? STN_ERROR_MEMORY : STN_OK));
    if (ctx && has_failed) {
        CHECK(strstr(executors_context_error(ctx), "memory"));
        check_call(ctx, 2, results);
    }
    executors_context_free(ctx);
    CHECK(held == 0);
    return has_failed;
}

static void fail_each_allocation(void) {
    int victim = 0;
    while (survive_failure(victim, victim % 2))
        victim++;
    printf("%d\n", victim);
}

static void *call_in_own_context(void *own_results) {
    executors_context *ctx = executors_context_new();
    for (int threads = 1; threads <= 3; threads++)
        check_call(ctx, threads, own_results);
    executors_context_free(ctx);
    return NULL;
}

static void call_from_threads(void) {
    pthread_t callers[CALLERS];
    for (int i = 0; i < CALLERS; i++)
        CHECK(pthread_create(&callers[i], NULL, call_in_own_context, &results[i]) == 0);
    for (int i = 0; i < CALLERS; i++)
        pthread_join(callers[i], NULL);
}

// A barrier or a shared loop of the library's that bound to the host's team would hang in the
// second part, where the other threads never reach it.
static void call_in_parallel_region(void) {
#pragma omp parallel num_threads(CALLERS)
    {
        call_in_own_context(&results[omp_get_thread_num()]);
        if (omp_get_thread_num() == omp_get_num_threads() - 1)
            call_in_own_context(&results[omp_get_thread_num()]);
    }
}

int main(int argc, char **argv) {
    CHECK(argc == 2);
    make_mesh();
    executors_context *ctx = executors_context_new();
    CHECK(bind_and_call(ctx, 1, &expected) == STN_OK && expected.total > 0);
    executors_context_free(ctx);
    if (strcmp(argv[1], "allocations") == 0)
        fail_each_allocation();
    else if (strcmp(argv[1], "threads") == 0)
        call_from_threads();
    else
        call_in_parallel_region();
    CHECK(held == 0);
    return EXIT_SUCCESS;
}
