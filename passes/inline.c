// Puts the body of a kernel in place of each call to it, unless it is recursive or large. A time
// loop that calls its step can then be tiled like one that spells the step out.
#include "passes/copy.h"
#include "passes/passes.h"

enum { MAX_INLINED_NODES = 64 };

// A field that lived in one of the callee's parameters now lives where the argument does.
static const int *homes_in_caller(Arena *arena, const Node *call) {
    int *homes = NEW_ARRAY(arena, int, call->arguments.count + 1);
    for (int i = 0; i < call->arguments.count; i++)
        homes[i + 1] =
            expr_is_field(call->arguments.items[i]) ? call->arguments.items[i]->symbol->home : 0;
    return homes;
}

// A scalar that reads a field, or may fail, is evaluated once and before the body, as in a call.
static Expr *evaluated(Arena *arena, Nodes *nodes, Span span, Symbol *name, Expr *value) {
    if (!value->reads_field && !value->can_fail && !value->has_block)
        return value;
    Symbol *held = symbol_new(value->program, SYMBOL_VALUE, name->name, value->type);
    PUSH(arena, *nodes, node_let(span, held, value));
    return expr_of(held);
}

static void inline_call(Passes *passes, Rewriter *renamer, const Node *call, Nodes *nodes) {
    Copier copier = {rewriter_new(passes->program), homes_in_caller(passes->arena, call)};
    for (int i = 0; i < call->arguments.count; i++) {
        Symbol *parameter = call->callee->parameters.items[i].symbol;
        Expr *argument = call->arguments.items[i];
        if (parameter->rank > 0)
            rewriter_rename(&copier.rewriter, parameter, argument->symbol);
        else if (parameter->kind != SYMBOL_SIZE)
            rewriter_replace(&copier.rewriter, expr_of(parameter),
                             evaluated(passes->arena, nodes, call->span, parameter, argument));
    }
    for (int i = 0; i < call->sizes.count; i++)
        rewriter_replace(&copier.rewriter, expr_of(call->sizes.items[i]),
                         evaluated(passes->arena, nodes, call->span, call->sizes.items[i],
                                   call->size_values.items[i]));
    Region body = copy_region(&copier, &call->callee->body);
    EACH (node, body.nodes)
        PUSH(passes->arena, *nodes, node);
    for (int i = 0; i < call->results.count; i++)
        define_as(renamer, nodes, call->span, call->results.items[i], body.results.items[i]);
}

static bool is_small_leaf(Arena *arena, const Kernel *kernel) {
    Contents contents = region_contents(arena, &kernel->body);
    EACH (node, contents.nodes)
        if (node->kind == NODE_CALL)
            return false;
    return contents.nodes.count <= MAX_INLINED_NODES;
}

typedef struct {
    Passes *passes;
    Rewriter renamer;
    int inlined;
} Inlining;

static void inline_in_region(Inlining *inlining, Kernel *kernel, Region *region, bool in_loop) {
    Passes *passes = inlining->passes;
    Nodes nodes = {0};
    EACH (node, region->nodes) {
        inline_in_region(inlining, kernel, &node->body, in_loop || node->kind == NODE_REPEAT);
        inline_in_region(inlining, kernel, &node->otherwise, in_loop);
        // Outside a loop a call costs nothing that a copy of the callee's code would win back.
        if (node->kind != NODE_CALL || !in_loop || !is_small_leaf(passes->arena, node->callee)) {
            PUSH(passes->arena, nodes, node);
            continue;
        }
        node->arguments = rewrite_exprs(&inlining->renamer, node->arguments);
        inline_call(passes, &inlining->renamer, node, &nodes);
        remark(passes->report, kernel, node->span, "`%s` is written out here", node->callee->name);
        inlining->inlined++;
    }
    region->nodes = nodes;
}

// Whether a kernel is called from a loop, so that its own calls are in one too.
static bool is_called_in_loop(const Region *region, const Kernel *kernel, bool in_loop) {
    EACH (node, region->nodes)
        if ((in_loop && node->callee == kernel) ||
            is_called_in_loop(&node->body, kernel, in_loop || node->kind == NODE_REPEAT) ||
            is_called_in_loop(&node->otherwise, kernel, in_loop))
            return true;
    return false;
}

static bool inline_in_kernel(Passes *passes, Kernel *kernel) {
    bool in_loop = false;
    EACH (caller, passes->program->kernels)
        in_loop |= is_called_in_loop(&caller->body, kernel, false);
    Contents contents = region_contents(passes->arena, &kernel->body);
    EACH (node, contents.nodes)
        in_loop &= node->callee != kernel;
    Inlining inlining = {passes, rewriter_new(passes->program)};
    inline_in_region(&inlining, kernel, &kernel->body, in_loop);
    if (inlining.inlined > 0)
        rewrite_region(&inlining.renamer, &kernel->body);
    return inlining.inlined > 0;
}

// A kernel whose calls are all written out is a leaf in the next round.
void pass_inline(Passes *passes) {
    for (bool changed = true; changed;) {
        changed = false;
        EACH (kernel, passes->program->kernels)
            changed |= inline_in_kernel(passes, kernel);
    }
}
