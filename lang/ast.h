// The syntax tree: what the text says, with no meaning attached.
// Names are interned with g_intern_string, so equal names are equal pointers.
#ifndef STNC_LANG_AST_H
#define STNC_LANG_AST_H

#include "lang/operators.h"
#include "lang/source.h"

typedef struct AstExpr AstExpr;
typedef struct AstStmt AstStmt;
typedef struct AstModule AstModule;

typedef struct {
    const char *text; // NULL where a name is optional and absent
    Span span;
} AstName;

typedef LIST(AstName) AstNames;
typedef LIST(AstExpr *) AstExprs;
typedef LIST(AstStmt *) AstBlock;

// `i in a..b by s`, `(j, i) in Plate`, `j in reverse A[i, :]`
typedef struct {
    Span span;
    AstNames names;
    AstExpr *from; // the start of a range, or the space
    AstExpr *to;   // NULL for a space
    AstExpr *step; // optional
    bool closed, reverse;
} AstBinder;

typedef struct {
    LIST(AstBinder) binders;
    AstExpr *filter; // optional
} AstDomain;

// `value` or `name = value`. In a grid's extents, `n = 100` is a size with its default.
typedef struct {
    AstName name;
    AstExpr *value;
} AstArgument;

typedef LIST(AstArgument) AstArguments;

typedef enum {
    AST_INTEGER,   // number.i
    AST_FLOAT,     // number.f
    AST_BOOL,      // number.i
    AST_TEXT,      // text: a literal piece of a `require` message
    AST_NAME,      // text
    AST_OPERATOR,  // op, operands (one or two)
    AST_IF,        // operands: condition, then, else
    AST_CALL,      // base, arguments
    AST_REDUCTION, // base (an AST_NAME), operands (the term), domain
    AST_INDEX,     // base, operands
    AST_ARRAY,     // operands
    AST_PAIR,      // operands: `(left, right)`, which only a boundary rule may be
    AST_COLON,     // `:` among the operands of an AST_INDEX
    AST_BINDER,    // domain (one binder): `i in 1..n` among the operands of an AST_INDEX
} AstExprKind;

struct AstExpr {
    AstExprKind kind;
    Span span; // the whole expression
    Number number;
    const char *text;
    Op op;
    AstExpr *base;
    AstExprs operands;
    AstArguments arguments;
    AstDomain domain;
};

// `f32` or `f32[9, Plate]`. The scalar's name is NULL where no type is written.
typedef struct {
    AstName scalar;
    AstExprs axes;
} AstType;

typedef enum { INTENT_IN, INTENT_INOUT, INTENT_OUT } Intent;

// Only a kernel's parameters have an intent, a type and a rule.
typedef struct {
    AstName name;
    const char *doc; // the `##` lines before it, or NULL
    Intent intent;
    AstType type;
    AstExpr *rule, *fallback; // both optional; `fallback` is the default value
} AstParameter;

// A `fn`, `stencil`, `stage` or `kernel`. A body `= e` is an empty block with the one result e.
typedef struct {
    AstName name;
    LIST(AstParameter) parameters;
    AstNames indices; // of a stencil or stage
    AstBlock body;
    AstExprs results; // what the closing `return` lists
} AstFunction;

typedef enum {
    AST_LET,      // names, type, rule, value; the rule may be written before or after the value
    AST_VAR,      // the same with one name; the value is optional
    AST_STAGE,    // function
    AST_FUNCTION, // function: a local `fn` or `stencil`
    AST_ASSIGN,   // target (AST_NAME, or AST_INDEX of one), combiner, value, condition (`where`)
    AST_FORALL,   // domain, body
    AST_SWEEP,    // domain, body
    AST_REPEAT,   // value (the count, optional), names (the counter, optional), body
    AST_BREAK,
    AST_BRANCH,  // condition, body, otherwise (`else if` is a block of one branch)
    AST_REQUIRE, // condition, message (AST_TEXT pieces and the expressions in braces; optional)
    AST_INVOKE,  // value: an AST_CALL
} AstStmtKind;

struct AstStmt {
    AstStmtKind kind;
    Span span;
    AstNames names;
    AstType type;
    Op combiner; // OP_NONE for `=`; else OP_ADD, OP_SUB, OP_MUL, OP_MIN or OP_MAX
    AstExpr *target, *value, *rule, *condition;
    AstFunction *function;
    AstDomain domain;
    AstBlock body, otherwise;
    AstExprs message;
};

typedef enum {
    DECL_GRID,     // axes, rule
    DECL_SET,      //
    DECL_MAP,      // axes, target, optional
    DECL_SPARSE,   // axes, value_type; if derived, point and domain
    DECL_CONST,    // value
    DECL_FUNCTION, // function: a `fn`, or a `stencil` if it has indices
    DECL_KERNEL,   // function
    DECL_USE,      // module; `name` is the dotted name or the path
} AstDeclKind;

typedef struct {
    AstDeclKind kind;
    AstName name;
    const char *doc; // the `##` lines before it, without their marks, or NULL
    AstArguments axes;
    AstName target, value_type;
    bool optional;
    AstExpr *rule, *value;
    AstExprs point;
    AstDomain domain;
    AstFunction *function;
    AstModule *module; // a file that is used twice is loaded once
} AstDecl;

struct AstModule {
    const Source *source;
    LIST(AstDecl *) declarations;
};

#endif
