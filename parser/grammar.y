// The grammar of .stn. Line breaks mean nothing, yet statements need no separator: each starts with
// a name or a keyword, and neither can continue the expression before it.

%require "3.7"
%expect 0
%locations
%define api.prefix {stn_}
%define api.pure full
%define api.location.type {Span}
%define api.token.prefix {TOKEN_}
%define api.token.raw
%define api.value.type union
%define parse.error custom
// Without look-ahead correction, the lists of expected tokens would be wrong.
%define parse.lac full
%param {Parser *parser}

%code requires {
#include "lang/ast.h"

typedef struct Parser Parser;
}

%code {
#include "parser/build.h"
#include "parser/depth.h"
#include "parser/literals.h"
#include "parser/parser.h"
#include "parser/syntax_error.h"

// No construct holds more than 20 symbols for each level of the tree.
#define YYMAXDEPTH (20 * MAX_AST_DEPTH)

#define YYLLOC_DEFAULT(whole, parts, count)                                                        \
    ((whole) = (count) > 0 ? span_across(YYRHSLOC(parts, 1), YYRHSLOC(parts, count))               \
                           : end_of(YYRHSLOC(parts, 0)))

#define NODE(Type, ...) NEW(parser->arena, Type, __VA_ARGS__)
#define EXPR(...) NODE(AstExpr, __VA_ARGS__)
#define STMT(...) NODE(AstStmt, __VA_ARGS__)
#define DECL(...) NODE(AstDecl, __VA_ARGS__)
#define ADD(list, ...) PUSH(parser->arena, list, __VA_ARGS__)
#define START(list, ...) do { (list) = (__typeof__(list)){0}; ADD(list, __VA_ARGS__); } while (0)
#define UNARY(span, op, operand) build_unary(parser, span, op, operand)
#define BINARY(span, op, left, right) build_binary(parser, span, op, left, right)

static Span end_of(Span span) {
    return (Span){span.source, span.offset + span.length, 0};
}

// With custom syntax errors, Bison calls this only when its stack is full.
static void stn_error(const Span *span, Parser *parser, const char *message) {
    (void)message;
    report_too_deep(parser->diagnostics, *span);
}
}

%initial-action { @$ = parser->token.span; }

// tokens.c and syntax_error.c test for ranges of kinds, so each group here stays together.
%token END 0 "end of file"
%token NAME DOTTED_NAME INTEGER FLOAT
%token MIN MAX // the names `min` and `max` where `=` follows at once
%token QUOTE TEXT HOLE_START HOLE_END
%token COMMA "," COLON ":" SEMICOLON ";" QUESTION "?" ARROW "->" UNTIL ".." THROUGH "..="
%token ASSIGN "=" ADD_ASSIGN "+=" SUB_ASSIGN "-=" MUL_ASSIGN "*="
%token PLUS "+" MINUS "-" STAR "*" SLASH "/" FLOOR_DIV "//" PERCENT "%" POWER "**"
       EQ "==" NE "!=" LT "<" LE "<=" GT ">" GE ">="
%token AND "and" AS "as" BOUNDARY "boundary" BREAK "break" BY "by" CONST "const" ELSE "else"
       FALSE "false" FN "fn" FOR "for" FORALL "forall" GRID "grid" IF "if" IN "in" INOUT "inout"
       KERNEL "kernel" LET "let" MAP "map" NOT "not" OR "or" OUT "out" REPEAT "repeat"
       REQUIRE "require" RETURN "return" REVERSE "reverse" SET "set" SPARSE "sparse" STAGE "stage"
       STENCIL "stencil" SWEEP "sweep" THEN "then" TRUE "true" USE "use" VAR "var" WHERE "where"
%token LPAREN "(" RPAREN ")" LBRACKET "[" RBRACKET "]" LBRACE "{" RBRACE "}"
%token UNARY // only a precedence, and the last kind

%precedence "else"
%left "or"
%left "and"
%precedence "not"
%left "==" "!=" "<" "<=" ">" ">=" // build_comparison refuses a chain
%left "+" "-"
%left "*" "/" "//" "%"
%precedence UNARY
%right "**"

%type <AstDecl *> declaration
%type <AstFunction *> function parameters parameter_list kernel_parameters kernel_parameter_list body
%type <AstParameter> parameter kernel_parameter typed_parameter
%type <Intent> intent
%type <AstType> type type.opt
%type <AstBlock> block statements otherwise
%type <AstStmt *> statement branch
%type <Op> assignment comparison
%type <AstDomain> domain binders
%type <AstBinder> binder range forward_range
%type <AstExpr *> expr expr.opt operand call target index piece rule.opt filter.opt step.opt value.opt
%type <AstExprs> exprs indices subscript pieces message.opt
%type <AstArguments> arguments extents
%type <AstArgument> argument
%type <AstNames> names index_names counter.opt
%type <AstName> name module value_type.opt
%type <bool> until question.opt

%%

// Declarations

file
  : %empty
  | file ";"
  | file declaration  { add_declaration(parser, @2, $2); }
  | file error        { if (!skip_declaration(parser, @2)) YYABORT; yyclearin; yyerrok; }
  ;

declaration
  : "grid" name "[" arguments comma.opt "]" rule.opt
      { $$ = DECL(DECL_GRID, $name, .axes = $arguments, .rule = $7); }
  | "set" name
      { $$ = DECL(DECL_SET, $name); }
  | "map" name "[" extents comma.opt "]" "->" name question.opt
      { $$ = DECL(DECL_MAP, $2, .axes = $extents, .target = $8, .optional = $9); }
  | "sparse" name "[" extents comma.opt "]" value_type.opt
      { $$ = DECL(DECL_SPARSE, $name, .axes = $extents, .value_type = $7); }
  | "sparse" name "[" extents comma.opt "]" value_type.opt "=" "(" exprs comma.opt "for" domain ")"
      { $$ = DECL(DECL_SPARSE, $name, .axes = $extents, .value_type = $7, .point = $exprs,
                  .domain = $domain); }
  | "const" name "=" expr
      { $$ = DECL(DECL_CONST, $name, .value = $expr); }
  | function
      { $$ = DECL(DECL_FUNCTION, $function->name, .function = $function); }
  | "kernel" name kernel_parameters block
      { $$ = DECL(DECL_KERNEL, $name, .function = $3); $3->name = $name; $3->body = $block; }
  | "use" module
      { $$ = DECL(DECL_USE, $module); }
  ;

extents
  : expr              { START($$, {.value = $1}); }
  | extents "," expr  { $$ = $1; ADD($$, {.value = $3}); }
  ;

value_type.opt: %empty { $$ = (AstName){0}; } | ":" name { $$ = $2; } ;
question.opt: %empty { $$ = false; } | "?" { $$ = true; } ;

module
  : name
  | DOTTED_NAME       { $$ = name_value(@1); }
  | QUOTE TEXT QUOTE  { $$ = (AstName){g_intern_string(text_value(parser->arena, @2)), @$}; }
  ;

// Functions and kernels

function
  : "fn" name parameters body                   { $$ = build_function(parser, $2, $3, (AstNames){0}, $4); }
  | "stencil" name parameters index_names body  { $$ = build_function(parser, $2, $3, $4, $5); }
  ;

index_names: "[" names comma.opt "]" { $$ = $2; } ;

body
  : "=" expr            { $$ = NODE(AstFunction, .name = {0}); ADD($$->results, $2); }
  | "{" statements "}"  { $$ = build_body_without_result(parser, @$, @3); }
  | "{" statements "return" exprs comma.opt semicolons "}"
                        { $$ = NODE(AstFunction, .body = $2, .results = $4); }
  ;

parameters
  : "(" ")"                           { $$ = NODE(AstFunction, .name = {0}); }
  | "(" parameter_list comma.opt ")"  { $$ = $2; }
  ;

parameter_list
  : parameter                     { $$ = NODE(AstFunction, .name = {0}); ADD($$->parameters, $1); }
  | parameter_list "," parameter  { $$ = $1; ADD($$->parameters, $3); }
  ;

parameter: name value.opt { $$ = (AstParameter){.name = $1, .fallback = $2}; } ;

kernel_parameters
  : "(" ")"                                  { $$ = NODE(AstFunction, .name = {0}); }
  | "(" kernel_parameter_list comma.opt ")"  { $$ = $2; }
  ;

kernel_parameter_list
  : kernel_parameter                            { $$ = NODE(AstFunction, .name = {0}); ADD($$->parameters, $1); }
  | kernel_parameter_list "," kernel_parameter  { $$ = $1; ADD($$->parameters, $3); }
  ;

kernel_parameter
  : typed_parameter         { $$ = $1; $$.doc = lexer_doc_before(&parser->lexer, @$); }
  | intent typed_parameter  { $$ = $2; $$.doc = lexer_doc_before(&parser->lexer, @$); $$.intent = $1; }
  ;

typed_parameter
  : name ":" type rule.opt value.opt
      { $$ = (AstParameter){.name = $1, .type = $3, .rule = $4, .fallback = $5}; }
  ;

intent
  : "in"     { $$ = INTENT_IN; }
  | "inout"  { $$ = INTENT_INOUT; }
  | "out"    { $$ = INTENT_OUT; }
  ;

type
  : name                          { $$ = (AstType){$1}; }
  | name "[" exprs comma.opt "]"  { $$ = (AstType){$1, $3}; }
  ;

type.opt: %empty { $$ = (AstType){0}; } | ":" type { $$ = $2; } ;
rule.opt: %empty { $$ = NULL; } | "boundary" expr { $$ = $2; } ;
value.opt: %empty { $$ = NULL; } | "=" expr { $$ = $2; } ;

// Statements

block: "{" statements "}" { $$ = $2; } ;

statements
  : %empty                { $$ = (AstBlock){0}; }
  | statements ";"
  | statements statement  { $$ = $1; ADD($$, $2); }
  | statements error      { $$ = $1; if (!skip_statement(parser, @2)) YYABORT; yyclearin; yyerrok; }
  ;

statement
  : "let" names comma.opt type.opt rule.opt "=" expr rule.opt
      { $$ = build_binding(parser, STMT(AST_LET, @$, $names, $4, .rule = $5, .value = $expr), $8); }
  | "var" name type.opt rule.opt "=" expr rule.opt
      { $$ = STMT(AST_VAR, @$, .type = $3, .rule = $4, .value = $expr); ADD($$->names, $name);
        build_binding(parser, $$, $7); }
  | "var" name type.opt rule.opt
      { $$ = STMT(AST_VAR, @$, .type = $3, .rule = $4); ADD($$->names, $name);
        build_binding(parser, $$, NULL); }
  | "stage" name index_names body
      { $$ = STMT(AST_STAGE, @$, .function = build_function(parser, $2, NULL, $3, $4)); }
  | function
      { $$ = STMT(AST_FUNCTION, @$, .function = $1); }
  | target assignment expr filter.opt
      { $$ = STMT(AST_ASSIGN, @$, .target = $1, .combiner = $2, .value = $3, .condition = $4); }
  | "forall" domain block
      { $$ = STMT(AST_FORALL, @$, .domain = $2, .body = $3); }
  | "sweep" domain block
      { $$ = STMT(AST_SWEEP, @$, .domain = $2, .body = $3); }
  | "repeat" expr.opt counter.opt block
      { $$ = STMT(AST_REPEAT, @$, .value = $2, .names = $3, .body = $4); }
  | "break"
      { $$ = STMT(AST_BREAK, @$); }
  | branch
  | "require" expr message.opt
      { $$ = STMT(AST_REQUIRE, @$, .condition = $2, .message = $3); }
  | call
      { $$ = STMT(AST_INVOKE, @$, .value = $1); }
  ;

target
  : name            { $$ = build_name(parser, $1); }
  | name subscript  { $$ = EXPR(AST_INDEX, @$, .base = build_name(parser, $1), .operands = $2); }
  ;

assignment
  : "="      { $$ = OP_NONE; }
  | "+="     { $$ = OP_ADD; }
  | "-="     { $$ = OP_SUB; }
  | "*="     { $$ = OP_MUL; }
  | MIN "="  { $$ = OP_MIN; }
  | MAX "="  { $$ = OP_MAX; }
  ;

counter.opt: %empty { $$ = (AstNames){0}; } | "as" name { START($$, $2); } ;

branch
  : "if" expr block otherwise
      { $$ = STMT(AST_BRANCH, @$, .condition = $2, .body = $3, .otherwise = $4); }
  ;

otherwise
  : %empty         { $$ = (AstBlock){0}; }
  | "else" block   { $$ = $2; }
  | "else" branch  { START($$, $2); }
  ;

message.opt: %empty { $$ = (AstExprs){0}; } | "else" QUOTE pieces QUOTE { $$ = $3; } ;

pieces: %empty { $$ = (AstExprs){0}; } | pieces piece { $$ = $1; ADD($$, $2); } ;

piece
  : TEXT                      { $$ = EXPR(AST_TEXT, @$, .text = text_value(parser->arena, @1)); }
  | HOLE_START expr HOLE_END  { $$ = $2; }
  ;

// Domains

domain: binders comma.opt filter.opt { $$ = $1; $$.filter = $3; } ;

filter.opt: %empty { $$ = NULL; } | "where" expr { $$ = $2; } ;

binders
  : binder              { $$ = (AstDomain){0}; ADD($$.binders, $1); }
  | binders "," binder  { $$ = $1; ADD($$.binders, $3); }
  ;

binder
  : name "in" range                     { $$ = $range; $$.span = @$; ADD($$.names, $name); }
  | "(" names comma.opt ")" "in" range  { $$ = $range; $$.span = @$; $$.names = $names; }
  ;

range: forward_range | "reverse" forward_range { $$ = $2; $$.reverse = true; } ;

forward_range
  : expr                      { $$ = (AstBinder){.from = $1}; }
  | expr until expr step.opt  { $$ = (AstBinder){.from = $1, .closed = $2, .to = $3, .step = $4}; }
  ;

until: ".." { $$ = false; } | "..=" { $$ = true; } ;
step.opt: %empty { $$ = NULL; } | "by" expr { $$ = $2; } ;

// Expressions

expr
  : operand
  | "if" expr "then" expr "else" expr
      { $$ = EXPR(AST_IF, @$); ADD($$->operands, $2); ADD($$->operands, $4); ADD($$->operands, $6); }
  | expr comparison expr %prec "=="
      { $$ = build_comparison(parser, @$, $2, @1, $1, $3); }
  | expr "or" expr        { $$ = BINARY(@$, OP_OR, $1, $3); }
  | expr "and" expr       { $$ = BINARY(@$, OP_AND, $1, $3); }
  | expr "+" expr         { $$ = BINARY(@$, OP_ADD, $1, $3); }
  | expr "-" expr         { $$ = BINARY(@$, OP_SUB, $1, $3); }
  | expr "*" expr         { $$ = BINARY(@$, OP_MUL, $1, $3); }
  | expr "/" expr         { $$ = BINARY(@$, OP_DIV, $1, $3); }
  | expr "//" expr        { $$ = BINARY(@$, OP_FLOOR_DIV, $1, $3); }
  | expr "%" expr         { $$ = BINARY(@$, OP_MOD, $1, $3); }
  | expr "**" expr        { $$ = BINARY(@$, OP_POW, $1, $3); }
  | "not" expr            { $$ = UNARY(@$, OP_NOT, $2); }
  | "-" expr %prec UNARY  { $$ = UNARY(@$, OP_NEG, $2); }
  | "+" expr %prec UNARY  { $$ = UNARY(@$, OP_PLUS, $2); }
  ;

comparison
  : "=="  { $$ = OP_EQ; }
  | "!="  { $$ = OP_NE; }
  | "<"   { $$ = OP_LT; }
  | "<="  { $$ = OP_LE; }
  | ">"   { $$ = OP_GT; }
  | ">="  { $$ = OP_GE; }
  ;

operand
  : INTEGER                          { $$ = EXPR(AST_INTEGER, @$, integer_value(parser->diagnostics, @1)); }
  | FLOAT                            { $$ = EXPR(AST_FLOAT, @$, float_value(parser->diagnostics, @1)); }
  | "true"                           { $$ = EXPR(AST_BOOL, @$, {.i = 1}); }
  | "false"                          { $$ = EXPR(AST_BOOL, @$, {.i = 0}); }
  | name                             { $$ = build_name(parser, $1); }
  | call
  | operand subscript                { $$ = EXPR(AST_INDEX, @$, .base = $1, .operands = $2); }
  | "[" exprs comma.opt "]"          { $$ = EXPR(AST_ARRAY, @$, .operands = $2); }
  | "(" expr ")"                     { $$ = $2; }
  | "(" expr "," expr comma.opt ")"  { $$ = EXPR(AST_PAIR, @$); ADD($$->operands, $2); ADD($$->operands, $4); }
  | name "(" expr "for" domain ")"
      { $$ = EXPR(AST_REDUCTION, @$, .base = build_name(parser, $1), .domain = $5);
        ADD($$->operands, $3); }
  ;

call
  : name "(" ")"                      { $$ = EXPR(AST_CALL, @$, .base = build_name(parser, $1)); }
  | name "(" arguments comma.opt ")"  { $$ = EXPR(AST_CALL, @$, .base = build_name(parser, $1), .arguments = $3); }
  ;

arguments: argument { START($$, $1); } | arguments "," argument { $$ = $1; ADD($$, $3); } ;

argument
  : expr           { $$ = (AstArgument){.value = $1}; }
  | name "=" expr  { $$ = (AstArgument){$1, $3}; }
  ;

subscript: "[" indices comma.opt "]" { $$ = $2; } ;

indices: index { START($$, $1); } | indices "," index { $$ = $1; ADD($$, $3); } ;

index
  : expr
  | ":"              { $$ = EXPR(AST_COLON, @$); }
  | name "in" range  { $$ = build_binder_index(parser, @$, $1, $3); }
  ;

exprs: expr { START($$, $1); } | exprs "," expr { $$ = $1; ADD($$, $3); } ;
expr.opt: %empty { $$ = NULL; } | expr ;

// Names and punctuation

name: word { $$ = name_value(@1); } ;
word: NAME | MIN | MAX ;
names: name { START($$, $1); } | names "," name { $$ = $1; ADD($$, $3); } ;

comma.opt: %empty | "," ;
semicolons: %empty | semicolons ";" ;

%%

static int yyreport_syntax_error(const yypcontext_t *context, Parser *parser) {
    yysymbol_kind_t kinds[TOKEN_COUNT];
    int count = yypcontext_expected_tokens(context, kinds, TOKEN_COUNT);
    Expected expected = {0};
    for (int i = 0; i < count; i++)
        expected.names[kinds[i]] = yysymbol_name(kinds[i]);
    report_syntax_error(parser, &expected);
    return 0;
}
