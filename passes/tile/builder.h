// Builds a chain from stages, or says why they make none.
#ifndef STNC_PASSES_TILE_BUILDER_H
#define STNC_PASSES_TILE_BUILDER_H

#include "ir/chain.h"
#include "passes/passes.h"
#include "passes/pointwise.h"

// A longer chain recomputes more at the edges of its tiles than it saves.
enum { MAX_GROUPS = 16 };

// The layers that the components of one field are, -1 where none is needed yet.
typedef struct {
    Symbol *field;
    int *layers;
    int count;
    bool is_produced; // by a group, and so not an input
} Components;

typedef struct {
    Program *program;
    Chain *chain;
    LIST(Components *) fields;
    Symbols whole_reads; // fields that groups read in place, not as layers
    Rewriter scalars;    // puts formulas in place of the scalars that a time loop defines
    const char *refusal; // the first reason why this is no chain
    Span refused_at;
    bool for_device;
} Builder;

Builder builder_new(const Passes *passes, int rank);
void refuse(Builder *builder, Span span, const char *format, ...) G_GNUC_PRINTF(3, 4);

// NULL if the field's shape does not fit the chain's axes.
Components *components_of(Builder *builder, Symbol *field);
// The number of the component at these leading indices, or -1 if they are no constants.
int component_at(const Symbol *field, Expr *const *indices, int rank);
// Whether the chain writes the field, or carries it from step to step.
bool is_produced(const Builder *builder, const Symbol *field);
bool reads_the_chain(const Builder *builder, Expr *expr);
// Whether it reads the counter or a clock.
bool depends_on_step(const Builder *builder, Expr *expr);
// Whether a scalar could not be evaluated once, before the chain.
bool changes_by_step(const Builder *builder, Expr *expr);
// Makes it an input layer if no group has written it.
int layer_of(Builder *builder, Components *components, int component);
int new_layer(Builder *builder, const Symbol *field);
// Gives a layer the rule that one of its readers needs.
void want_ghosts(Builder *builder, Span span, int number, int axis, const End ends[2], int width);

void add_group(Builder *builder, const Node *stage);
// `view` is the stage as a reduction.
void add_reduction(Builder *builder, const Node *stage, Pointwise view);
// Whether a value that the loop carries only collects what receivers measure at each step.
bool is_log(const Node *loop, int position);
// Returns whether the stage is a probe.
bool add_probe(Builder *builder, const Node *stage, bool writes_log);

// Makes `result` a field that the chain stores `value` in. It starts as `prior`, if that is given,
// and gives the chain the layers of `input`, if that is.
void add_output(Builder *builder, Symbol *result, Symbol *value, Symbol *prior, Symbol *input);
// Adds the remaining inputs and checks the whole. Returns NULL if it is refused.
Chain *finish_chain(Builder *builder, Span span);

#endif
