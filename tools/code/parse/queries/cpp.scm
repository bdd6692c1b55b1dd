; inherits: c

(function_definition declarator: (reference_declarator (function_declarator declarator: (_) @name)) body: (_)) @function
(class_specifier name: (_) @name body: (_)) @type

(parameter_declaration declarator: (reference_declarator (identifier) @parameter))
(init_declarator declarator: (reference_declarator (identifier) @local))

(call_expression function: (qualified_identifier name: (identifier) @call) arguments: (_) @call.arguments)

; A guard takes its lock by being declared.
(compound_statement (declaration type: (_) @lock (#match? @lock "(_lock|lock_guard|Lock|Guard)(<.*)?$")))
