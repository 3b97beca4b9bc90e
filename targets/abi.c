#include "targets/abi.h"

stn_type abi_type(Type type) {
    static const stn_type types[TYPE_COUNT] = {
        [TYPE_F32] = STN_F32, [TYPE_F64] = STN_F64,   [TYPE_U8] = STN_U8,
        [TYPE_I16] = STN_I16, [TYPE_U16] = STN_U16,   [TYPE_I32] = STN_I32,
        [TYPE_I64] = STN_I64, [TYPE_BOOL] = STN_BOOL, [TYPE_WEAK] = STN_F64,
    };
    return types[type];
}

stn_combiner abi_combiner(Op op) {
    static const stn_combiner combiners[OP_COUNT] = {
        [OP_NONE] = STN_ASSIGN, [OP_ADD] = STN_PLUS,  [OP_SUB] = STN_MINUS,
        [OP_MUL] = STN_TIMES,   [OP_MIN] = STN_LEAST, [OP_MAX] = STN_MOST,
    };
    return combiners[op];
}

int abi_status(const Site *site) {
    return site->kind == SITE_DIVISOR ? STN_ERROR_DIVISION : STN_ERROR_INDEX;
}

int abi_size_index(const Symbol *size) {
    int index = 0;
    while (size->program->sizes.items[index] != size)
        index++;
    return index;
}

stn_kernel_layout abi_layout(const KernelLayout *layout) {
    stn_kernel_layout table = {layout->is_on_mesh};
    EACH (axis, layout->axes) {
        bool is_constant = expr_is_constant(axis.length);
        table.axes[table.axis_count++] =
            (stn_grid_axis){axis.dimension, is_constant ? -1 : abi_size_index(axis.length->symbol),
                            is_constant ? axis.length->value.i : 0, axis.appeal};
    }
    return table;
}

static const stn_extent *abi_extent(Expr *expr) {
    static const stn_extent_kind kinds[OP_COUNT] = {
        [OP_ADD] = STN_EXTENT_ADD, [OP_SUB] = STN_EXTENT_SUB,       [OP_NEG] = STN_EXTENT_SUB,
        [OP_MUL] = STN_EXTENT_MUL, [OP_FLOOR_DIV] = STN_EXTENT_DIV, [OP_MOD] = STN_EXTENT_MOD,
        [OP_MIN] = STN_EXTENT_MIN, [OP_MAX] = STN_EXTENT_MAX,
    };
    Arena *arena = expr->program->arena;
    if (expr_is_constant(expr))
        return NEW(arena, stn_extent, STN_EXTENT_CONSTANT, expr->value.i);
    if (expr_symbol(expr))
        return expr->symbol->kind == SYMBOL_POINTS
                   ? NEW(arena, stn_extent, STN_EXTENT_POINTS, expr->symbol->space->index)
                   : NEW(arena, stn_extent, STN_EXTENT_SIZE, abi_size_index(expr->symbol));
    Expr *left = expr->op == OP_NEG ? expr_integer(expr->program, 0) : expr->operands[0];
    Expr *right = expr->operands[expr->count - 1];
    if (expr->op == OP_ADD && expr_is_constant(right) && right->value.i < 0)
        return NEW(arena, stn_extent, STN_EXTENT_SUB, 0, abi_extent(left),
                   abi_extent(expr_unary(OP_NEG, right)));
    return NEW(arena, stn_extent, kinds[expr->op], 0, abi_extent(left), abi_extent(right));
}

static stn_parameter_info abi_parameter(const Parameter *parameter) {
    static const stn_intent intents[] = {
        [INTENT_IN] = STN_IN, [INTENT_INOUT] = STN_INOUT, [INTENT_OUT] = STN_OUT};
    const Symbol *symbol = parameter->symbol;
    stn_parameter_info info = {.name = parameter->name,
                               .doc = parameter->doc,
                               .type = abi_type(parameter->type),
                               .intent = intents[parameter->intent],
                               .rank = symbol->rank,
                               .has_default = parameter->default_value != NULL,
                               .size = symbol->kind == SYMBOL_SIZE ? abi_size_index(symbol) : -1};
    info.default_value.i = info.has_default ? parameter->default_value->value.i : 0;
    for (int axis = 0; axis < symbol->rank; axis++)
        info.extents[axis] = abi_extent(symbol->extents[axis]);
    return info;
}

static stn_kernel_info abi_kernel(Arena *arena, Kernel *kernel, KernelRunner *run) {
    LIST(stn_parameter_info) parameters = {0};
    LIST(int) sizes = {0};
    LIST(int) spaces = {0};
    EACH_REF (parameter, kernel->parameters)
        PUSH(arena, parameters, abi_parameter(parameter));
    EACH (size, kernel->sizes)
        PUSH(arena, sizes, abi_size_index(size));
    EACH (space, kernel->spaces)
        PUSH(arena, spaces, space->index);
    return (stn_kernel_info){
        kernel->name,     kernel->doc, parameters.count, sizes.count, spaces.count,
        parameters.items, sizes.items, spaces.items,     run,         kernel};
}

static stn_space_info abi_space(Arena *arena, const Space *space, KernelRunner *run) {
    stn_space_info info = {.name = space->name,
                           .doc = space->doc,
                           .kind = space->is_map ? STN_SPACE_MAP : STN_SPACE_SPARSE,
                           .rank = space->rank,
                           .target = space->is_map ? abi_size_index(space->entries->set) : -1,
                           .optional = space->optional,
                           .has_values = !space->is_map && space->entries,
                           .value_type =
                               space->entries ? abi_type(space->entries->type) : STN_BOOL};
    for (int axis = 0; axis < space->rank; axis++)
        info.extents[axis] = abi_extent(space->extents[axis]);
    if (space->derive) {
        stn_kernel_info derive = abi_kernel(arena, space->derive, run);
        info.derive = arena_copy(arena, &derive, sizeof derive);
    }
    return info;
}

stn_module *abi_module(Program *program, const char *name, KernelRunner *run) {
    Arena *arena = program->arena;
    LIST(stn_size_info) sizes = {0};
    LIST(stn_space_info) spaces = {0};
    LIST(stn_kernel_info) kernels = {0};
    EACH (size, program->sizes)
        PUSH(arena, sizes,
             (stn_size_info){size->name, size->is_set, size->default_value != NULL,
                             size->default_value ? size->default_value->value.i : 0});
    EACH (space, program->spaces)
        PUSH(arena, spaces, abi_space(arena, space, run));
    EACH (kernel, program->kernels)
        if (kernel->exported)
            PUSH(arena, kernels, abi_kernel(arena, kernel, run));
    return NEW(arena, stn_module, name, sizes.count, spaces.count, kernels.count, sizes.items,
               spaces.items, kernels.items);
}
