#include "sema/scope.h"

#include "sema/builtins.h"
#include "sema/declarations.h"
#include "sema/kernel.h"
#include "sema/variables.h"

typedef LIST(const char *) Names;

void rebind(Checker *checker, AstName name, Value value) {
    Scope *scope = &checker->at.scope;
    scope->locals = NEW(checker->arena, Binding, name.text, name.span, value, scope->locals);
}

void declare(Checker *checker, AstName name, Value value) {
    for (const Binding *local = checker->at.scope.locals; local && local->name;
         local = local->outer) {
        if (local->name != name.text)
            continue;
        report_error(checker->diagnostics, name.span, "`%s` is already declared", name.text);
        report_help(checker->diagnostics,
                    "choose another name; to change a value, declare it with `var` and assign it");
        report_note(checker->diagnostics, local->span, "its first declaration");
        give_up(checker);
    }
    rebind(checker, name, value);
}

void enter_function_scope(Checker *checker, Scope captured) {
    checker->at.scope = captured;
    rebind(checker, (AstName){0}, (Value){0});
}

Scope capture_scope(Checker *checker) {
    Scope scope = checker->at.scope;
    for (const Binding *local = scope.locals; local && local->name; local = local->outer) {
        Variable *variable =
            local->value.kind == VALUE_VARIABLE ? find_variable(checker, local->name) : NULL;
        if (!variable)
            continue;
        Value value = {.kind = VALUE_SNAPSHOT, .snapshot = take_snapshot(checker, variable)};
        scope.locals = NEW(checker->arena, Binding, variable->name.text, variable->name.span, value,
                           scope.locals);
    }
    return scope;
}

const Binding *find_local(const Checker *checker, const char *name) {
    const Binding *local = checker->at.scope.locals;
    while (local && local->name != name)
        local = local->outer;
    return local;
}

Variable *find_variable(const Checker *checker, const char *name) {
    const Binding *local = find_local(checker, name);
    return local && local->value.kind == VALUE_VARIABLE ? local->value.variable : NULL;
}

static Global *find_in(Checker *checker, const Namespace *namespace, AstName name) {
    Global *found = g_hash_table_lookup(namespace->by_name, name.text);
    if (found)
        return found;
    EACH (used, namespace->used) {
        Global *candidate = find_in(checker, used, name);
        if (found && candidate && candidate != found)
            fail_with_help(checker, name.span, "rename one of them, or declare your own",
                           "`%s` is declared in both %s and %s", name.text,
                           found->declarations.items[0]->name.span.source->path,
                           candidate->declarations.items[0]->name.span.source->path);
        found = found ? found : candidate;
    }
    return found;
}

Global *find_global(Checker *checker, AstName name) {
    return find_in(checker, checker->at.scope.globals, name);
}

Symbol *find_size(const Checker *checker, const char *name) {
    Symbol *size = g_hash_table_lookup(checker->sizes, name);
    bool visible = symbols_contain(checker->grid_sizes, size) ||
                   (checker->kernel && symbols_contain(checker->kernel->own_sizes, size));
    return visible ? size : NULL;
}

Symbol *declare_size(Checker *checker, const char *name) {
    Symbol *size = g_hash_table_lookup(checker->sizes, name);
    if (!size) {
        size = symbol_new(checker->program, SYMBOL_SIZE, name, TYPE_I64);
        g_hash_table_insert(checker->sizes, (char *)name, size);
        PUSH(checker->arena, checker->program->sizes, size);
    }
    symbols_add(checker->kernel ? &checker->kernel->own_sizes : &checker->grid_sizes, size);
    return size;
}

static void add_globals(Arena *arena, Names *names, const Namespace *namespace) {
    EACH (global, namespace->globals)
        PUSH(arena, *names, global->declarations.items[0]->name.text);
    EACH (used, namespace->used)
        add_globals(arena, names, used);
}

const char *similar_name(Checker *checker, const char *name) {
    Names names = {0};
    for (const Binding *local = checker->at.scope.locals; local; local = local->outer)
        if (local->name)
            PUSH(checker->arena, names, local->name);
    EACH (size, checker->program->sizes)
        if (find_size(checker, size->name))
            PUSH(checker->arena, names, size->name);
    add_globals(checker->arena, &names, checker->at.scope.globals);
    for (int i = 0; builtin_name(i); i++)
        PUSH(checker->arena, names, builtin_name(i));
    return closest_name(name, names.items, names.count);
}

static const char *mend_for_unknown(Checker *checker, const char *name) {
    if (checker->at.calls && is_parameter(checker->kernel, name))
        return "a top-level function does not see a kernel's parameters; pass it as an argument";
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
