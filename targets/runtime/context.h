// The inside of a context, and what the files of the host runtime ask of one another.
#ifndef STN_CONTEXT_H
#define STN_CONTEXT_H

#include "lang/mesh_tables.h"
#include "targets/runtime/distributor.h"
#include "targets/runtime/kernel.h"

enum { STN_MAX_CALL_DEPTH = 64 };

// No array spans more, which leaves room to add a few spans without overflow.
#define STN_MAX_BYTES (INT64_C(1) << 58)

// Aligned memory. `bytes` were asked for, and `capacity` may be used.
typedef struct {
    void *base, *data;
    int64_t bytes, capacity;
} stn_allocation;

struct stn_block {
    int64_t references;
    bool writable;
    const stn_field *view; // the caller's array, if this is the caller's memory
    // Blocks of the pool only:
    stn_allocation memory;
    int64_t last_call;
    stn_block *next;
};

// A parameter's memory on the caller's side.
typedef struct {
    stn_field view; // any strides; rank 0 for a scalar
    // For each axis, NULL or the index in `view` of each position.
    const int64_t *order[STN_MAX_RANK];
    stn_block block;
    bool awaits_result;
} stn_host_array;

// A map or sparse space with all that it owns.
typedef struct {
    bool is_bound;     // or, for a derived space, up to date with the other bindings
    bool is_on_device; // a CUDA library has copied it there since it last changed
    stn_space space;
    stn_block block; // of space.values
    int64_t shape[STN_MAX_RANK];
    int64_t largest;         // map: the largest entry, or -1
    int64_t largest_at;      // map: its place in row-major order
    int base;                // map: of the entries as they were given
    int64_t entry_count;     // sparse: entries given, repeats included
    int64_t *entry_position; // sparse: of each entry; NULL if entry e has position e
    int64_t *order;          // sparse: each position's place in the caller's arrays; NULL likewise
    int64_t *sizes;          // derived: the module's sizes when it was built
    int64_t digest;          // of its entries, once ranks have compared them; else 0
} stn_binding;

// The entries of a sparse space on their way into a binding.
typedef struct {
    int64_t *columns;
    int64_t *counts; // of each row's entries, from index 1 on
    int64_t *row_of; // NULL as long as the entries come in order, and each once
    int64_t last_row;
    int64_t count, capacity;
    int rank;
    int64_t shape[STN_MAX_RANK], rows;
} stn_entry_list;

// The closed interval low..high, which is empty if high < low.
typedef struct {
    int64_t low, high;
} stn_size_range;

typedef struct {
    int64_t given;        // by stn_context_set_size, or STN_UNSET
    stn_size_range range; // the values still possible
    // What fixed it, for messages: a phrase, or else the name of an argument or space.
    const char *reason, *source;
    int source_axis; // if the source has several, and one alone fixed the size; else -1
    bool is_needed, is_searched;
} stn_size_state;

// Says that one axis of an array has the length of a formula.
typedef struct {
    const stn_extent *extent;
    const char *owner;
    const int64_t *shape;
    int rank, axis;
} stn_equation;

typedef struct {
    int mesh, kind, subject, variant;
    int64_t sizes[STN_MAX_MESH_SETS];
} stn_memo_key;

// A table that an inspector has made.
typedef struct stn_memo {
    stn_memo_key key;
    stn_field table;
    void *memory;        // that it owns, or NULL
    stn_allocation copy; // on a GPU
    uint64_t spaces;     // that it was made from; see stn_space_bit
    bool holds_values, is_stale;
    struct stn_memo *next;
} stn_memo;

static inline uint64_t stn_space_bit(int space) {
    return UINT64_C(1) << space % 64;
}

struct stn_context {
    const stn_module *module;
    int status; // of the first failure since stn_begin
    char message[1024];

    int requested_threads, threads;
    stn_progress_callback progress;
    void *progress_user;
    stn_schedule schedule;
    stn_counts counts;
    bool is_running;
    int depth;

    // By index in the module.
    int64_t *sizes;
    stn_size_state *size_states;
    stn_space *spaces;
    stn_binding *bindings;
    stn_memo *memos;
    int64_t binds, updates; // how often any space has changed, and its values alone

    stn_equation *equations;
    int equation_count;
    stn_entry_list *derived_entries; // while a `derive` kernel runs

    // By parameter of the kernel being called.
    stn_argument *arguments;
    stn_host_array *arrays;

    stn_block *pool;
    int64_t finished_calls;
    stn_allocation *scratch; // [scratch_threads][private_slots]
    int scratch_threads;
    struct stn_device *device; // of a CUDA library, once it is needed
    struct stn_ranks *ranks;   // of an MPI library, likewise
};

// context.c

// Starts each host function. It fails if there is no context, or if a kernel is running in it.
STN_INTERNAL int stn_begin(stn_context *context);
// Comes before all that may run kernels or take blocks, and stn_reclaim_memory comes after.
STN_INTERNAL int stn_start_work(stn_context *context);
STN_INTERNAL int stn_run_body(stn_context *context, const stn_kernel_info *kernel,
                              stn_argument *arguments);

// message.c. These continue the text of a failure, and return its status.

STN_INTERNAL int stn_say(stn_context *context, const char *format, ...)
    __attribute__((format(printf, 2, 3), cold));
// As in "[3, 4]".
STN_INTERNAL STN_COLD int stn_say_list(stn_context *context, const int64_t *values, int count);
// The formula, and where its sizes came from: "n + 1, with n = 3 from 'u'".
STN_INTERNAL STN_COLD int stn_say_extent(stn_context *context, const stn_extent *extent);
// Starts a failure with "'u' has shape [3, 4]".
STN_INTERNAL STN_COLD int stn_fail_shape(stn_context *context, const char *owner,
                                         const int64_t *shape, int rank);

// memory.c

// Large memory is quicker to touch for the first time, and to read at random, on huge pages.
STN_INTERNAL void stn_ask_for_huge_pages(void *data, int64_t bytes);
// Host memory, which is freed through its `base`.
STN_INTERNAL STN_COLD bool stn_allocate(stn_allocation *memory, int64_t capacity, bool zeroed);
STN_INTERNAL STN_COLD int stn_reserve_scratch(stn_context *context);
// Takes all blocks back, frees those that have long been idle, and counts the rest.
STN_INTERNAL void stn_reclaim_memory(stn_context *context);
STN_INTERNAL STN_COLD void stn_free_memory(stn_context *context);

// memo.c

// After a bind, or after an update of the space's values.
STN_INTERNAL STN_COLD void stn_forget_space(stn_context *context, int space, bool only_values);
// Frees the stale tables, or all.
STN_INTERNAL void stn_free_memos(stn_context *context, bool all);

// layout.c

// Gives the field dense strides. Returns its number of elements, or -1 if an extent is negative or
// it would span more than STN_MAX_BYTES.
STN_INTERNAL int64_t stn_make_dense(stn_field *field);
// Takes the host's shape and strides into a view whose type and rank are set, and checks them.
STN_INTERNAL int stn_take_view(stn_context *context, stn_field *view, const char *name,
                               const stn_host_argument *argument);
STN_INTERNAL int64_t stn_element_count(const stn_field *field);
STN_INTERNAL bool stn_same_shape(const stn_field *a, const stn_field *b);
// Whether the two have the same elements at the same indices.
STN_INTERNAL bool stn_same_view(const stn_field *a, const stn_field *b);

// overlap.c. Exact, except that layouts too intricate to decide quickly count as overlapping.

STN_INTERNAL bool stn_views_overlap(const stn_field *a, const stn_field *b);
STN_INTERNAL bool stn_view_overlaps_itself(const stn_field *view);

// transfer.c

typedef enum { STN_FETCH, STN_DELIVER, STN_EXCHANGE } stn_direction;

// Moves elements from `outer` to `inner`, the other way, or both. The two have one type and shape
// and any strides. `order` is NULL, or permutes the axes of `outer` as in stn_host_array.
STN_INTERNAL void stn_transfer_on_host(stn_context *context, stn_direction direction,
                                       const stn_field *inner, const stn_field *outer,
                                       const int64_t *const *order);

// extent.c

// Holds each value that the formula takes over the sizes' ranges; exact if those are single values.
// Division by zero gives no value, and results saturate.
STN_INTERNAL stn_size_range stn_extent_range(const stn_context *context, const stn_extent *extent);
STN_INTERNAL bool stn_extent_mentions(const stn_extent *extent, int size);
// Evaluates the extents once the sizes are found.
STN_INTERNAL int stn_evaluate_shape(stn_context *context, const char *owner,
                                    const stn_extent *const *extents, int rank, int64_t *shape);

// equations.c

// Forgets all equations, and all sizes but those that the host has set.
STN_INTERNAL void stn_reset_sizes(stn_context *context);
STN_INTERNAL bool stn_size_is_fixed(const stn_context *context, int size);
STN_INTERNAL void stn_fix_size(stn_context *context, int size, int64_t value, const char *reason,
                               const char *source);
STN_INTERNAL int stn_check_equation(stn_context *context, const stn_equation *equation);
// Fixes the sizes that the equations leave no choice for. Fails if they have no solution.
STN_INTERNAL int stn_solve_equations(stn_context *context);
// Fixes a size, and those that then follow, unless the equations rule that value out.
STN_INTERNAL STN_COLD void stn_propose_size(stn_context *context, int size, int64_t value,
                                            const char *reason);

// sizes.c

// Finds the sizes that the kernel needs, from `arguments` as stn_find_shapes takes them.
STN_INTERNAL int stn_find_sizes(stn_context *context, const stn_kernel_info *kernel,
                                const stn_host_argument *arguments);
// Checks the shape of a new binding against its declaration, and fixes the sizes that follow.
STN_INTERNAL STN_COLD int stn_check_space_shape(stn_context *context, int space,
                                                const int64_t *shape);

// binding.c

#define STN_NEW_TABLE(context, count, Item) ((Item *)stn_new_table(context, count, sizeof(Item)))
// Zeroed memory for count + 1 items. Returns NULL, with the failure recorded, if there is none.
STN_INTERNAL STN_COLD void *stn_new_table(stn_context *context, int64_t count, size_t item_bytes);
STN_INTERNAL STN_COLD void stn_clear_binding(stn_binding *binding);
// Replaces the space's binding if the context has not failed, and frees the new one if it has.
STN_INTERNAL STN_COLD int stn_install_binding(stn_context *context, int space,
                                              stn_binding *binding);
// Marks the spaces that are derived from this one as out of date.
STN_INTERNAL STN_COLD void stn_outdate_derived(stn_context *context, int space);
STN_INTERNAL STN_COLD int stn_check_bound(stn_context *context, int space);
STN_INTERNAL STN_COLD int stn_check_index_format(stn_context *context, const char *name, int bits,
                                                 int base);
STN_INTERNAL int64_t stn_read_index(const void *indices, int bits, int64_t offset);

// map.c

// Checks the map's largest entry against the size of its target, if that is fixed.
STN_INTERNAL int stn_check_map_range(stn_context *context, int space, const stn_binding *binding);

// entries.c

STN_INTERNAL STN_COLD int stn_start_entries(stn_context *context, stn_entry_list *entries,
                                            int space, const int64_t *shape);
STN_INTERNAL STN_COLD int stn_reserve_entries(stn_context *context, stn_entry_list *entries,
                                              int64_t capacity);
STN_INTERNAL int stn_read_entries(stn_context *context, stn_entry_list *entries, const char *name,
                                  const stn_sparse *sparse);

// sparse.c

// Fills in the rows, columns and entry positions. After a failure the binding must still be
// cleared.
STN_INTERNAL int stn_index_entries(stn_context *context, stn_binding *binding,
                                   stn_entry_list *entries);
STN_INTERNAL void stn_free_entries(stn_entry_list *entries);

// points.c

// Finds the kernel's sizes, and builds those of its derived spaces that are out of date.
STN_INTERNAL int stn_prepare_kernel(stn_context *context, const stn_kernel_info *kernel,
                                    const stn_host_argument *arguments);

// results.c

// Moves what the kernel left in context->arguments to the caller's memory.
STN_INTERNAL int stn_deliver_results(stn_context *context, const stn_kernel_info *kernel);

#endif
