; The captures are explained in ../outline.ts.

(function_declaration name: (_) @name) @function
(generator_function_declaration name: (_) @name) @function
(method_definition name: (_) @name) @function
(variable_declarator name: (identifier) @name value: [(arrow_function) (function_expression)]) @function
(pair key: (property_identifier) @name value: [(arrow_function) (function_expression)]) @function
(assignment_expression
  left: (member_expression object: (member_expression object: (_) @owner) property: (_) @name)
  right: (function_expression)) @function
(class_declaration name: (_) @name) @type

(assignment_expression left: (member_expression object: (this) property: (_) @field))
(program (lexical_declaration "let" (variable_declarator name: (identifier) @field)))

(formal_parameters (_) @parameter)
(statement_block (lexical_declaration (variable_declarator name: (identifier) @local)))
(statement_block
  (lexical_declaration (variable_declarator name: (identifier) @fresh value: [(new_expression) (object) (array)])))

(assignment_expression left: (_) @write)
(augmented_assignment_expression left: (_) @write)
(update_expression argument: (_) @write)

(call_expression function: [(identifier) @call (member_expression object: (_) @call.receiver property: (_) @call)])

(switch_case value: (_) @case)
