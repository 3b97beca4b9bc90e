" Syntax of the .stn stencil language.
if exists('b:current_syntax')
  finish
endif

syntax keyword stnKeyword and as boundary break by const else fn for forall grid if in inout
syntax keyword stnKeyword kernel let map not or out repeat require return reverse set sparse
syntax keyword stnKeyword stage stencil sweep then use var where
syntax keyword stnConstant false inf pi true
syntax keyword stnType bool f32 f64 i16 i32 i64 u16 u8
syntax keyword stnRule clamp constant mirror none periodic symmetric
syntax keyword stnBuiltin abs acos all any asin atan atan2 bitand bitor bitxor cbrt ceil clip cos
syntax keyword stnBuiltin cosh count erf exp floor hypot isnan log log10 log2 max min product
syntax keyword stnBuiltin random round shl shr sign sin sinh size sqrt sum tan tanh

" The point in 1..n belongs to the range.
syntax match stnNumber /\v(<\d[0-9_]*(\.\.@![0-9_]*)?|\.@<!\.\d[0-9_]*)([eE][-+]?\d[0-9_]*)?/
syntax region stnString start=/"/ end=/"/ oneline contains=stnEscape,stnHole
syntax match stnHole /{[^{}"]*}/ contained
syntax match stnEscape /\\.\|{{\|}}/ contained
syntax match stnComment /#.*/ contains=@Spell
syntax match stnDoc /^\s*###\@!.*/ contains=@Spell

highlight default link stnKeyword Keyword
highlight default link stnConstant Constant
highlight default link stnType Type
highlight default link stnRule Special
highlight default link stnBuiltin Function
highlight default link stnNumber Number
highlight default link stnString String
highlight default link stnHole Special
highlight default link stnEscape SpecialChar
highlight default link stnComment Comment
highlight default link stnDoc SpecialComment

let b:current_syntax = 'stn'
