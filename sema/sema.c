#include "sema/sema.h"

#include "sema/declarations.h"
#include "sema/kernel.h"
#include "sema/needs.h"
#include "sema/prove/prove.h"
#include "sema/variables.h"

typedef LIST(Namespace *) Namespaces;

static void add_declaration(Checker *checker, Namespace *namespace, const AstDecl *declaration) {
    AstName name = declaration->name;
    Global *global = g_hash_table_lookup(namespace->by_name, name.text);
    if (!global) {
        global = NEW(checker->arena, Global, .namespace = namespace);
        g_hash_table_insert(namespace->by_name, (char *)name.text, global);
        PUSH(checker->arena, namespace->globals, global);
    } else if (declaration->kind != DECL_FUNCTION ||
               LAST(global->declarations)->kind != DECL_FUNCTION) {
        report_error(checker->diagnostics, name.span, "`%s` is already declared", name.text);
        report_note(checker->diagnostics, LAST(global->declarations)->name.span,
                    "its first declaration");
        return;
    }
    PUSH(checker->arena, global->declarations, declaration);
}

static Namespace *gather_names(Checker *checker, const AstModule *module, Namespaces *all) {
    Namespace *namespace = g_hash_table_lookup(checker->namespaces, module);
    if (namespace)
        return namespace;
    namespace = NEW(checker->arena, Namespace, .by_name = arena_map(checker->arena),
                    .visible = arena_map(checker->arena));
    g_hash_table_insert(checker->namespaces, (AstModule *)module, namespace);
    EACH (declaration, module->declarations) {
        if (declaration->kind == DECL_USE)
            PUSH(checker->arena, namespace->used, gather_names(checker, declaration->module, all));
        else
            add_declaration(checker, namespace, declaration);
    }
    PUSH(checker->arena, *all, namespace);
    return namespace;
}

typedef void Visit(Checker *checker, Global *global);

static void visit_globals(Checker *checker, Namespaces all, AstDeclKind kind, Visit *visit) {
    EACH (namespace, all)
        EACH (global, namespace->globals)
            if (global->declarations.items[0]->kind == kind)
                visit(checker, global);
}

static void check_declaration(Checker *checker, Global *global) {
    global_value(checker, global, global->declarations.items[0]->name.span);
}

// Sizes come first, since anything may name them. Kernels come last, after those that derive
// spaces.
static void check_declarations(Checker *checker, Namespaces all) {
    static const AstDeclKind with_extents[] = {DECL_GRID, DECL_MAP, DECL_SPARSE};
    static const AstDeclKind rest[] = {DECL_GRID,  DECL_MAP,      DECL_SPARSE,
                                       DECL_CONST, DECL_FUNCTION, DECL_KERNEL};
    visit_globals(checker, all, DECL_SET, check_declaration);
    for (size_t i = 0; i < G_N_ELEMENTS(with_extents); i++)
        visit_globals(checker, all, with_extents[i], declare_sizes_of);
    for (size_t i = 0; i < G_N_ELEMENTS(rest); i++)
        visit_globals(checker, all, rest[i], check_declaration);
}

static void check_kernel(Checker *checker, Signature *kernel, const Namespace *main) {
    kernel->ir->exported = kernel->ast && kernel->namespace == main && kernel->ir->name[0] != '_';
    bool whole = !kernel->ast || attempt(checker, check_kernel_body, kernel);
    drop_stage(checker);
    // The statements that survived an error are proved too, so that one run shows all it can.
    if (whole && !is_hopeless(checker))
        prove_kernel(checker, kernel->ir);
    PUSH(checker->arena, checker->program->kernels, kernel->ir);
}

Program *check_program(Arena *arena, Diagnostics *diagnostics, const AstModule *module) {
    Checker checker = {.arena = arena,
                       .diagnostics = diagnostics,
                       .program = program_new(arena),
                       .namespaces = arena_map(arena),
                       .sizes = arena_map(arena),
                       .grid_sizes = arena_map(arena)};
    Namespaces all = {0};
    const Namespace *main = gather_names(&checker, module, &all);
    check_declarations(&checker, all);
    EACH (kernel, checker.kernels)
        check_kernel(&checker, kernel, main);
    if (diagnostics_error_count(diagnostics) > 0)
        return NULL;
    find_needs(checker.program);
    return checker.program;
}
