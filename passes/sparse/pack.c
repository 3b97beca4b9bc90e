// Puts each stage or loop that goes through maps or sparse spaces on a mesh, and chooses the
// numbering. Fields are brought into another numbering only round a sweep, which needs it, and
// round a loop with enough steps to repay the copies.
#include "passes/copy.h"
#include "passes/pointwise.h"
#include "passes/simplify/simplify.h"
#include "passes/sparse/localise.h"
#include "passes/sparse/relations.h"

enum { STEPS_THAT_REPAY = 4 };

typedef struct {
    Passes *passes;
    Kernel *kernel;
    GHashTable *uniform; // the fields that have one value throughout, and so need no renumbering
} Packing;

static bool same_set_axes(const Mesh *mesh, const Expr *value, const Symbol *field) {
    bool same = true;
    for (int axis = 0; value && expr_is_field(value) && axis < field->rank; axis++)
        same &=
            mesh_set(mesh, value->symbol->extents[axis]) == mesh_set(mesh, field->extents[axis]);
    return same;
}

// A whole field must not become one that has the same shape but other sets.
static bool hands_over_alike(const Mesh *mesh, const Node *node) {
    bool alike = true;
    EACH (output, node->outputs)
        alike &= same_set_axes(mesh, output.prior, output.result);
    for (int i = 0; i < node->results.count; i++) {
        const Exprs *lists[] = {&node->arguments, &node->body.results, &node->otherwise.results};
        for (size_t list = 0; list < G_N_ELEMENTS(lists); list++)
            alike &= i >= lists[list]->count ||
                     same_set_axes(mesh, lists[list]->items[i], node->results.items[i]);
        alike &= node->kind != NODE_LET || same_set_axes(mesh, node->value, node->results.items[i]);
    }
    return alike;
}

// Returns why the contents must keep the user's numbering, or NULL.
static const char *obstacle_to_renumbering(const Mesh *mesh, const Contents *contents) {
    EACH (node, contents->nodes)
        if (!hands_over_alike(mesh, node))
            return "it treats a set's field as a plain one";
    EACH (stmt, contents->stmts)
        if (stmt->kind == STMT_DECLARE && !same_set_axes(mesh, stmt->value, stmt->cell))
            return "it treats a set's field as a plain one";
    EACH (read, contents->exprs)
        for (int axis = 0; read->kind == EXPR_READ && read->has_rules && axis < read->symbol->rank;
             axis++)
            if (read_has_rule(read, axis) && mesh_set(mesh, read->symbol->extents[axis]) >= 0)
                return "it reads beyond the end of a set";
    return NULL;
}

static Symbol *first_swept_set(const Passes *passes, const Contents *contents) {
    EACH (node, contents->nodes)
        if (pass_is_on(passes, "fronts") && swept_set(passes->arena, node))
            return swept_set(passes->arena, node);
    return NULL;
}

// With STN_ORDER into the mesh's numbering, and with STN_RANK back.
static Node *permutation(Localiser *localiser, stn_table_kind kind, Symbol *from, Symbol *to) {
    Symbols indices = indices_over(to);
    Exprs subscripts = exprs_of(localiser->passes->arena, indices);
    for (int axis = 0; axis < to->rank; axis++) {
        int set = mesh_set(localiser->mesh, to->extents[axis]);
        if (set >= 0)
            subscripts.items[axis] = table_read(localiser, kind, set, 0, subscripts.items[axis]);
    }
    Node *stage =
        stage_of_formula(localiser->span, to, indices, expr_read(from, subscripts.items, NULL));
    unroll_stage(stage);
    return stage;
}

static bool is_defined_in(const Contents *contents, const Symbol *symbol) {
    EACH (node, contents->nodes)
        if (symbols_contain(node_definitions(node), symbol) ||
            symbols_contain(node->carried, symbol))
            return true;
    return false;
}

static Nodes bring_in(const Packing *packing, Localiser *localiser, Node *node, Copier *copier) {
    Contents contents = node_contents(packing->passes->arena, node);
    Symbols reads = contents_reads(&contents);
    Nodes stages = {0};
    EACH (field, reads) {
        if (field->kind != SYMBOL_VALUE || mesh_axis(localiser->mesh, field) < 0 ||
            is_defined_in(&contents, field) || g_hash_table_contains(packing->uniform, field))
            continue;
        Symbol *inside = symbol_like(field, SYMBOL_VALUE);
        inside->home = 0;
        PUSH(packing->passes->arena, stages, permutation(localiser, STN_ORDER, field, inside));
        rewriter_rename(&copier->rewriter, field, inside);
    }
    return stages;
}

static bool has_rows(const Mesh *mesh) {
    EACH (relation, mesh->relations)
        if (!relation.space->is_map)
            return true;
    return false;
}

// Only renumbering brings rows of one length together. A GPU needs slices even without that.
static Mesh numbered(const Passes *passes, Mesh mesh, stn_numbering numbering) {
    mesh.numbering = numbering;
    mesh.is_sliced = has_rows(&mesh) && pass_is_on(passes, "slices") &&
                     (numbering != STN_AS_GIVEN || passes->for_device);
    return mesh;
}

// A copy of the node on the mesh, with all that must come before and after it. Its results stand
// for the node's.
static Region on_mesh(const Packing *packing, Node *node, Mesh mesh, stn_numbering numbering) {
    Arena *arena = packing->passes->arena;
    Localiser localiser;
    mesh = numbered(packing->passes, mesh, numbering);
    start_localiser(&localiser, packing->passes, packing->kernel,
                    mesh_intern(packing->passes->program, &mesh), node->span);
    bool renumbers = numbering != STN_AS_GIVEN;
    Copier copier = {rewriter_new(packing->passes->program),
                     renumbers ? NEW_ARRAY(arena, int, packing->kernel->parameters.count + 1)
                               : NULL};
    Nodes nodes = renumbers ? bring_in(packing, &localiser, node, &copier) : (Nodes){0};
    Node *copy = copy_node(&copier, node);
    localise_node(&localiser, copy);
    PUSH(arena, nodes, copy);
    Region region = {0};
    Symbols outside = node_definitions(node);
    Symbols inside = node_definitions(copy);
    for (int i = 0; i < inside.count; i++) {
        Symbol *result = inside.items[i];
        if (renumbers && mesh_axis(&mesh, result) >= 0) {
            result = symbol_like(outside.items[i], SYMBOL_VALUE);
            PUSH(arena, nodes, permutation(&localiser, STN_RANK, inside.items[i], result));
        }
        PUSH(arena, region.results, expr_of(result));
    }
    region.nodes = localiser.inspections;
    EACH (later, nodes)
        PUSH(arena, region.nodes, later);
    return region;
}

static void append_region(Rewriter *renamer, const Node *original, Region region, Nodes *out) {
    Symbols results = node_definitions(original);
    g_assert(results.count == region.results.count);
    EACH (node, region.nodes)
        PUSH(renamer->program->arena, *out, node);
    for (int i = 0; i < results.count; i++)
        define_as(renamer, out, original->span, results.items[i], region.results.items[i]);
}

// Holds if `is_long` does and the search has found a better order than the user's.
static Expr *finds_better_order(const Passes *passes, Span span, Mesh mesh, Expr *is_long,
                                Nodes *out) {
    Program *program = passes->program;
    Node *visits = node_inspect(span, (Table){mesh_intern(program, &mesh), STN_VISITS});
    Node *branch = NEW(passes->arena, Node, NODE_BRANCH, span, is_long);
    PUSH(passes->arena, branch->results, symbol_new(program, SYMBOL_VALUE, "renumbers", TYPE_BOOL));
    PUSH(passes->arena, branch->body.nodes, visits);
    PUSH(passes->arena, branch->body.results,
         expr_binary(OP_GT, expr_of(visits->results.items[1]), expr_integer(program, 0)));
    PUSH(passes->arena, branch->otherwise.results, expr_bool(program, false));
    PUSH(passes->arena, *out, branch);
    return expr_of(branch->results.items[0]);
}

// Rows gain from slices in any order. Maps gain only from a better one.
static void pack_loop(const Packing *packing, Rewriter *renamer, Node *loop, Mesh mesh,
                      Nodes *out) {
    const Passes *passes = packing->passes;
    Expr *repays = expr_binary(OP_GE, loop->counter->range.to,
                               expr_integer(passes->program, STEPS_THAT_REPAY));
    if (!has_rows(&mesh) && !expr_equals(repays, false))
        repays =
            finds_better_order(passes, loop->span, numbered(passes, mesh, STN_NEARBY), repays, out);
    if (expr_is_constant(repays)) {
        append_region(renamer, loop,
                      on_mesh(packing, loop, mesh, repays->value.i ? STN_NEARBY : STN_AS_GIVEN),
                      out);
    } else {
        Node *branch =
            NEW(passes->arena, Node, NODE_BRANCH, loop->span, repays, .results = loop->results);
        branch->body = on_mesh(packing, loop, mesh, STN_NEARBY);
        branch->otherwise = on_mesh(packing, loop, mesh, STN_AS_GIVEN);
        PUSH(passes->arena, *out, branch);
    }
    if (!expr_equals(repays, false))
        remark(passes->report, packing->kernel, loop->span,
               "from %d steps on, the loop runs with related elements numbered near one another",
               STEPS_THAT_REPAY);
}

static bool has_call(const Contents *contents) {
    EACH (node, contents->nodes)
        if (node->kind == NODE_CALL)
            return true;
    return false;
}

// Returns false for a node that it leaves as it is.
static bool pack_node(Packing *packing, Rewriter *renamer, Node *node, Nodes *out) {
    const Passes *passes = packing->passes;
    Contents contents = node_contents(passes->arena, node);
    Symbol *swept = first_swept_set(passes, &contents);
    Mesh mesh = find_relations(&contents, swept);
    if (mesh.relations.count == 0 || (node->kind != NODE_STAGE && node->kind != NODE_REPEAT) ||
        has_call(&contents))
        return false;
    bool wants_renumbering = swept || (node->kind == NODE_REPEAT && pass_is_on(passes, "renumber"));
    const char *obstacle = wants_renumbering ? obstacle_to_renumbering(&mesh, &contents) : NULL;
    if (obstacle)
        remark(passes->report, packing->kernel, node->span, "the numbering stays: %s", obstacle);
    if (wants_renumbering && !obstacle && !swept)
        pack_loop(packing, renamer, node, mesh, out);
    else
        append_region(renamer, node,
                      on_mesh(packing, node, mesh, swept && !obstacle ? STN_IN_STEP : STN_AS_GIVEN),
                      out);
    return true;
}

static void note_uniform_fields(Packing *packing, const Node *node) {
    Pointwise view;
    if (as_pointwise(node, &view) && view.writes.count == 1 &&
        expr_is_closed(view.writes.items[0]->value) &&
        writes_cover(view, node->outputs.items[0].cell))
        g_hash_table_add(packing->uniform, node->outputs.items[0].result);
}

static void pack_region(Packing *packing, Region *region) {
    Rewriter renamer = rewriter_new(packing->passes->program);
    Nodes nodes = {0};
    EACH (node, region->nodes) {
        if (g_hash_table_size(renamer.symbols) > 0)
            rewrite_node(&renamer, node);
        note_uniform_fields(packing, node);
        if (pack_node(packing, &renamer, node, &nodes))
            continue;
        pack_region(packing, &node->body);
        pack_region(packing, &node->otherwise);
        PUSH(packing->passes->arena, nodes, node);
    }
    region->nodes = nodes;
    region->results = rewrite_exprs(&renamer, region->results);
}

void pass_pack(Passes *passes) {
    EACH (kernel, passes->program->kernels) {
        if (kernel->spaces.count == 0 || kernel_derives_space(kernel))
            continue;
        pack_region(&(Packing){passes, kernel, arena_map(passes->arena)}, &kernel->body);
        drop_dead_code(kernel);
    }
}
