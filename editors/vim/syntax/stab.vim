" Syntax of stabcheck's protocol language.
if exists('b:current_syntax')
  finish
endif

syntax keyword stabDeclaration protocol param const type var shared ghost register channel input def action rule fair
syntax keyword stabDeclaration requires assume init legitimate timeout property use compose
syntax keyword stabKeyword on with when if then else for in let choose send to receive from capacity drops full loses unordered fakes
syntax keyword stabKeyword eventually always step closed converges leads recurs silent until within equivocating broadcast
syntax match stabKeyword /\v<default\ze\s*\=[^=]/
syntax match stabKeyword /\v<(of>|up\ze\s+to>)|(<on\s+)@<=edges>/
syntax keyword stabOperator and or not implies div mod is
syntax keyword stabType bool enum neighbor ident digraphs graphs rings cycles paths chains trees complete
syntax match stabType /\v<((set|list)\ze\s+of>|array\ze\[)/
syntax keyword stabConstant true false none infinite
syntax keyword stabBuiltin self n diameter max_degree nodes ins outs preds succs neighbors pred succ
syntax keyword stabBuiltin degree parent children leaf edge_count longest_hole cyclomatic
syntax keyword stabBuiltin root id ids bottom top terminal faults enabled byzantine correct coherent
syntax match stabFunction /\v<(abs|all|any|chance|count|dist|expected|first|head|len|max|min|most|moved)\ze\(/
syntax match stabFunction /\v<(next|product|snd|stable|sum|uniform|crossover|parallel|priority)\ze\(/
syntax match stabFunction /\v<(argmax|argmin|intersection|last|subset|take|union|floor|ceil|log2|sqrt|port)\ze\(/
syntax match stabBuiltin /\v\.@<=(source|target)>/
syntax match stabNumber /\v<\d[0-9_]*(\.\d[0-9_]*)?/
syntax match stabString /"[^"]*"/
syntax match stabComment "//.*" contains=@Spell
syntax region stabComment start="/\*" end="\*/" contains=@Spell

highlight default link stabDeclaration Keyword
highlight default link stabKeyword Statement
highlight default link stabOperator Operator
highlight default link stabType Type
highlight default link stabConstant Constant
highlight default link stabBuiltin Identifier
highlight default link stabFunction Function
highlight default link stabNumber Number
highlight default link stabString String
highlight default link stabComment Comment

let b:current_syntax = 'stab'
