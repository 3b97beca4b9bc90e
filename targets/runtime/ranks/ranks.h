// A context's state among ranks, and what the files of this folder ask of one another.
//
// No rank ever waits for one that has failed. All communication follows an *agreement*, a small
// reduction that carries each rank's status. A rank that fails returns at once and enters one last
// agreement, which meets whichever the others come to next.
#ifndef STN_RANKS_H
#define STN_RANKS_H

#include "targets/runtime/processor.h"
#include "targets/runtime/ranks/share.h"

#ifndef OMPI_SKIP_MPICXX // its C++ classes would need another library
#define OMPI_SKIP_MPICXX 1
#endif
#include <mpi.h>

// A value to combine over all ranks, in their order.
typedef struct {
    stn_scalar value;
    int32_t combiner, is_float;
} stn_term;

// The pieces of one exchange. They are asked for again only when some rank's needs change.
typedef struct stn_route {
    int variant, call_depth;
    bool is_known;
    stn_room wanted, owed; // by peer
    struct stn_route *next;
} stn_route;

// A set, or the points of a sparse space over one. A rank numbers its own elements first, and then
// its ghosts, by owner.
typedef struct {
    int64_t size;    // of the whole, or -1 until it is partitioned
    int *owner;      // of each element; sets only
    int64_t *stated; // this rank's elements, if the caller gave them
    int64_t count, ghosts;
    int64_t *global;                    // by local number
    int64_t *ghost_start, *shown_start; // by peer
    int64_t *shown;                     // the own elements that are each peer's ghosts
} stn_local_set;

// The rows of a map or sparse space for the local elements. Entries stay in the user's numbers.
typedef struct {
    bool exists;
    stn_space space;
    stn_field local_entries; // -1 for one that is not local
    int32_t *local_rows;     // by position, if a kernel runs down the columns
} stn_local_space;

typedef struct stn_ranks {
    const stn_distribution *tables;
    MPI_Comm comm;
    MPI_Datatype term_type;
    MPI_Op term_op;
    int rank, request_count;
    int on_node;     // the ranks that share this one's memory, and so its last cache
    bool has_failed; // and all ranks know
    bool has_agreed; // since the latest poll
    MPI_Request *requests;
    int64_t *sent, *received; // bytes, by peer
    stn_room outbox, inbox, terms;
    stn_room gpu_outbox, gpu_inbox;
    bool is_direct; // the latest messages use those two

    stn_rank_grid grid, stated;
    int *stated_ranks;
    int64_t *stated_cuts;
    stn_route **routes; // by site
    stn_room needs, pieces, halos;

    stn_local_set *sets;     // by dimension
    stn_local_space *spaces; // by space
    int64_t binds, updates;  // the context's counts when those were made

    // The kernel that is being called, and its description with this rank's shapes.
    const stn_kernel_info *kernel;
    stn_kernel_info local;
    stn_room parameters, extents;
} stn_ranks;

typedef struct {
    int operand;
    stn_region box;
} stn_needed;

// Agreements outside a kernel. One inside has its site's number.
enum { STN_ON_LEAVING = -1, STN_ON_STEP = -2, STN_ON_TABLES = -3, STN_ON_START = -4 };

// link.c

STN_INTERNAL STN_COLD int stn_context_set_comm(stn_context *context, MPI_Comm comm);
STN_INTERNAL STN_COLD int stn_context_set_fortran_comm(stn_context *context, int handle);
// Joins MPI_COMM_WORLD unless the context has a communicator. Returns NULL if it cannot.
STN_INTERNAL stn_ranks *stn_connect(stn_context *context);
STN_INTERNAL STN_COLD void stn_disconnect(stn_context *context);

// agree.c

STN_INTERNAL int stn_check_mpi(stn_context *context, int error);
STN_INTERNAL void stn_combine_terms(void *earlier, void *later, int *count, MPI_Datatype *type);
// Fails on all ranks if it has on one, or if their topics differ. Takes STN_MAX_TOTALS terms at
// most.
STN_INTERNAL int stn_agree(stn_context *context, int64_t topic, stn_term *terms, int count);
// The same, and sets the flag on all ranks if one has it.
STN_INTERNAL int stn_agree_on_any(stn_context *context, int64_t topic, bool *flag);
STN_INTERNAL int stn_leave_ranks(stn_context *context);
STN_INTERNAL int stn_poll_ranks(stn_context *context);
// After an agreement: a bitwise or over all ranks, which reaches all of them.
STN_INTERNAL int stn_merge_bytes(stn_context *context, void *data, int64_t bytes);

// messages.c. One message goes to each peer; `sent` and `received` give the lengths.

STN_INTERNAL void stn_clear_messages(stn_ranks *ranks);
// The same for pieces of fields, which stay on a GPU if the MPI is said to be CUDA-aware.
STN_INTERNAL void stn_clear_field_messages(stn_context *context);
static inline char *stn_outbox(const stn_ranks *ranks) {
    return (char *)(ranks->is_direct ? ranks->gpu_outbox : ranks->outbox).data;
}
static inline char *stn_inbox(const stn_ranks *ranks) {
    return (char *)(ranks->is_direct ? ranks->gpu_inbox : ranks->inbox).data;
}
// Before the agreement.
STN_INTERNAL int stn_reserve_messages(stn_context *context);
// After it, once the outbox is filled.
STN_INTERNAL void stn_post_messages(stn_context *context);
STN_INTERNAL int stn_await_messages(stn_context *context);
// Sends lists whose lengths, in `sent`, the peers do not know. The others' arrive in the inbox.
STN_INTERNAL STN_COLD int stn_send_lists(stn_context *context, const void *lists);

// exchange.c

// A box of a field whose element 0 stands at `origin`'s start.
STN_INTERNAL stn_field stn_box_of(stn_field field, const stn_region *origin, const stn_region *box);
// Starts to fetch the pieces in ranks->pieces, and sorts them as they will lie in the inbox.
STN_INTERNAL int stn_start_exchange(stn_context *context, const stn_share *share, int variant);
// The piece as a dense field at `*next`, which moves on.
STN_INTERNAL stn_field stn_take_piece(const stn_ranks *ranks, const stn_share *share,
                                      const stn_piece *piece, char **next);
// Where the piece is needed.
STN_INTERNAL stn_region stn_shifted_box(const stn_piece *piece);

// combine.c

STN_INTERNAL void stn_fill_identity(const stn_operand *operand, void *data, int64_t count);
STN_INTERNAL int stn_start_combining(stn_context *context, stn_share *share, stn_scalar *scalars);
STN_INTERNAL int stn_finish_combining(stn_context *context, stn_share *share, stn_scalar *scalars);

// partition.c

// The dimension of the set with this size, or -1.
STN_INTERNAL int stn_set_dimension(const stn_ranks *ranks, int size);
// A bound space between sets, as rows of entries. `start` is NULL where all have `width`.
typedef struct {
    int from, to; // dimensions; `to` is -1 where the entries are no set that is cut
    int64_t rows, width;
    const int64_t *start, *entries;
    int points;       // the dimension of a sparse space's points, or -1
    bool has_columns; // its entries also lead back to their rows
} stn_links;
// Returns false unless the space's rows are a set that is cut.
STN_INTERNAL STN_COLD bool stn_links_of(const stn_context *context, int space, stn_links *links);
static inline int64_t stn_first_link(const stn_links *links, int64_t row) {
    return links->start ? links->start[row] : row * links->width;
}
// Gives an owner to each element of the kernel's sets that have none.
STN_INTERNAL STN_COLD int stn_partition_sets(stn_context *context, const stn_kernel_info *kernel);

// graph.c

// Fills in `owner`, for a set that no partitioned one is linked to.
STN_INTERNAL STN_COLD int stn_cut_graph(stn_context *context, int dimension, int64_t size,
                                        int *owner);

// ghosts.c

// The inspector: finds each set's ghosts, and who sends them.
STN_INTERNAL STN_COLD int stn_find_ghosts(stn_context *context);
STN_INTERNAL STN_COLD void stn_forget_ghosts(stn_context *context);

// local_spaces.c

// `local` gives, by dimension, the local number of each element or -1.
STN_INTERNAL STN_COLD int stn_make_local_space(stn_context *context, int space,
                                               int32_t *const *local);
STN_INTERNAL STN_COLD void stn_copy_local_values(stn_context *context, int space);
STN_INTERNAL STN_COLD void stn_free_local_space(stn_local_space *local);

// halo.c

STN_INTERNAL int stn_fetch_ghosts(stn_context *context, stn_share *share);
STN_INTERNAL int stn_return_ghosts(stn_context *context, stn_share *share);

// enter.c

STN_INTERNAL int stn_enter_ranks(stn_context *context, const stn_kernel_info **kernel,
                                 const stn_host_argument *arguments);
// Cuts the grid or the sets, for sizes that have been found.
STN_INTERNAL int stn_decompose(stn_context *context, int kernel, int64_t topic);
STN_INTERNAL int stn_parameter_axes(stn_context *context, int kernel, int parameter,
                                    stn_axis *axes);
// In the global numbers, or for a set in the local ones.
STN_INTERNAL stn_interval stn_block_interval(const stn_context *context, const stn_axis *axis);
STN_INTERNAL STN_COLD int stn_find_block_shapes(stn_context *context, int kernel,
                                                const stn_host_argument *arguments,
                                                int64_t *shapes);

// queries.c and stated.c; see the header of a library.

// The index in the whole array of each place along an axis of this rank's block.
STN_INTERNAL STN_COLD void stn_list_indices(const stn_context *context, const stn_axis *axis,
                                            int64_t *indices);
// Finds a kernel and one of its fields by name.
STN_INTERNAL STN_COLD int stn_find_field(stn_context *context, const char *kernel_name,
                                         const char *name, int *kernel, int *parameter);
STN_INTERNAL STN_COLD int stn_context_block(stn_context *context, const char *kernel,
                                            const char *name, int64_t *start, int64_t *shape);
STN_INTERNAL STN_COLD int stn_context_indices(stn_context *context, const char *kernel,
                                              const char *name, int axis, int64_t *indices);
STN_INTERNAL STN_COLD int stn_context_set_block(stn_context *context, const char *kernel,
                                                const char *name, const int64_t *start,
                                                const int64_t *shape);
STN_INTERNAL STN_COLD int stn_context_set_elements(stn_context *context, const char *set,
                                                   const int64_t *elements, int64_t count);

// whole.c; see stn_distributor.

STN_INTERNAL STN_COLD int stn_start_world(void);
STN_INTERNAL STN_COLD int stn_first_failure(bool has_failed);
STN_INTERNAL STN_COLD int stn_call_whole(stn_context *context, int kernel,
                                         const stn_host_argument *arguments, double *seconds);
STN_INTERNAL STN_COLD void stn_stop_world(void);

#define STN_DISTRIBUTOR(tables)                                                                    \
    {                                                                                              \
        tables, stn_enter_ranks, stn_leave_ranks, stn_poll_ranks, stn_disconnect, stn_start_world, \
            stn_first_failure, stn_call_whole, stn_stop_world                                      \
    }

#endif
