#include "sema/scope.h"

#include "lang/ast_walk.h"
#include "lang/foreign.h"
#include "sema/builtins.h"
#include "sema/declarations.h"
#include "sema/kernel.h"
#include "sema/mends.h"
#include "sema/variables.h"

void rebind(Checker *checker, AstName name, Value value) {
    Scope *scope = &checker->at.scope;
    const Binding *binding =
        NEW(checker->arena, Binding, name.text, name.span, value, scope->frame);
    scope->locals = name_map_with(checker->arena, scope->locals, name.text, binding);
}

void declare(Checker *checker, AstName name, Value value) {
    count_operation(checker, name.span);
    const Binding *earlier = find_local(checker, name.text);
    if (earlier && earlier->frame == checker->at.scope.frame &&
        earlier->value.kind != VALUE_FAULTY) {
        report_error(checker->diagnostics, name.span, "`%s` is already declared", name.text);
        report_help(checker->diagnostics,
                    "choose another name; to change a value, declare it with `var` and assign it");
        report_note(checker->diagnostics, earlier->span, "its first declaration");
        give_up(checker);
    }
    rebind(checker, name, value);
}

void enter_function_scope(Checker *checker, Scope captured) {
    checker->at.scope = captured;
    checker->at.scope.frame++;
}

static bool capture_variable(AstWalk *walk, const AstExpr *expr, const Span *span) {
    Checker *checker = walk->data;
    count_operation(checker, *span);
    Variable *variable = expr && expr->kind == AST_NAME ? find_variable(checker, expr->text) : NULL;
    if (variable)
        rebind(checker, variable->name,
               (Value){.kind = VALUE_SNAPSHOT, .snapshot = take_snapshot(checker, variable)});
    return true;
}

Scope capture_scope(Checker *checker, const AstFunction *function, const AstExpr *expr) {
    const Scope outer = checker->at.scope;
    AstWalk walk = {capture_variable, checker};
    ast_walk_function(&walk, function);
    ast_walk_expr(&walk, expr);
    const Scope captured = checker->at.scope;
    checker->at.scope = outer;
    return captured;
}

const Binding *find_local(const Checker *checker, const char *name) {
    return name_map_find(checker->at.scope.locals, name);
}

Variable *find_variable(const Checker *checker, const char *name) {
    const Binding *local = find_local(checker, name);
    return local && local->value.kind == VALUE_VARIABLE ? local->value.variable : NULL;
}

// A search looks at each file once, however many paths of `use` lead to it.
static bool is_first_visit(Checker *checker, Namespace *namespace) {
    bool is_first = namespace->last_search != checker->searches;
    namespace->last_search = checker->searches;
    return is_first;
}

typedef struct {
    AstName name;
    Global *found;
} Search;

static void search_in(Checker *checker, Search *search, Namespace *namespace) {
    if (!is_first_visit(checker, namespace))
        return;
    Global *own = g_hash_table_lookup(namespace->by_name, search->name.text);
    if (own && search->found)
        fail_with_help(checker, search->name.span, "rename one of them, or declare your own",
                       "`%s` is declared in both %s and %s", search->name.text,
                       search->found->declarations.items[0]->name.span.source->path,
                       own->declarations.items[0]->name.span.source->path);
    if (own)
        search->found = own;
    else
        EACH (used, namespace->used)
            search_in(checker, search, used);
}

Global *find_global(Checker *checker, AstName name) {
    Namespace *namespace = checker->at.scope.globals;
    gpointer known;
    if (g_hash_table_lookup_extended(namespace->visible, name.text, NULL, &known))
        return known;
    checker->searches++;
    Search search = {name};
    search_in(checker, &search, namespace);
    g_hash_table_insert(namespace->visible, (char *)name.text, search.found);
    return search.found;
}

bool is_declared(Checker *checker, AstName name) {
    return find_local(checker, name.text) || find_global(checker, name);
}

Symbol *find_size(const Checker *checker, const char *name) {
    Symbol *size = g_hash_table_lookup(checker->sizes, name);
    bool visible = g_hash_table_contains(checker->grid_sizes, size) ||
                   (size && checker->kernel && symbols_contain(checker->kernel->own_sizes, size));
    return visible ? size : NULL;
}

Symbol *declare_size(Checker *checker, const char *name) {
    Symbol *size = g_hash_table_lookup(checker->sizes, name);
    if (!size) {
        size = symbol_new(checker->program, SYMBOL_SIZE, name, TYPE_I64);
        g_hash_table_insert(checker->sizes, (char *)name, size);
        PUSH(checker->arena, checker->program->sizes, size);
    }
    if (checker->kernel)
        symbols_add(&checker->kernel->own_sizes, size);
    else
        g_hash_table_add(checker->grid_sizes, size);
    return size;
}

static void add_globals(Checker *checker, Names *names, Namespace *namespace) {
    if (!is_first_visit(checker, namespace))
        return;
    EACH (global, namespace->globals)
        PUSH(checker->arena, *names, global->declarations.items[0]->name.text);
    EACH (used, namespace->used)
        add_globals(checker, names, used);
}

const char *similar_name(Checker *checker, const char *name) {
    Names names = {0};
    name_map_list(checker->arena, checker->at.scope.locals, &names);
    EACH (size, checker->program->sizes)
        if (find_size(checker, size->name))
            PUSH(checker->arena, names, size->name);
    checker->searches++;
    add_globals(checker, &names, checker->at.scope.globals);
    for (int i = 0; builtin_name(i); i++)
        PUSH(checker->arena, names, builtin_name(i));
    return closest_name(name, names.items, names.count);
}

static const char *mend_for_unknown(Checker *checker, const char *name) {
    if (checker->at.calls && is_parameter(checker->kernel, name))
        return "a top-level function does not see a kernel's parameters; pass it as an argument";
    const char *mend = mend_for_missing_use(checker->arena, name);
    if (mend || (mend = foreign_function_mend(name)))
        return mend;
    const char *similar = similar_name(checker, name);
    return similar ? arena_printf(checker->arena, "did you mean `%s`?", similar) : NULL;
}

Value look_up(Checker *checker, AstName name) {
    const Binding *local = find_local(checker, name.text);
    Global *global = local ? NULL : find_global(checker, name);
    if (local || global) {
        Value value = local ? local->value : global_value(checker, global, name.span);
        if (value.kind == VALUE_FAULTY)
            give_up(checker);
        return value;
    }
    Symbol *size = checker->at.declares_sizes ? declare_size(checker, name.text)
                                              : find_size(checker, name.text);
    Value builtin = {0};
    if (size)
        return scalar_value(expr_of(size));
    if (find_builtin(checker, name.text, &builtin))
        return builtin;
    fail_with_help(checker, name.span, mend_for_unknown(checker, name.text), "unknown name `%s`",
                   name.text);
}
