; The captures are explained in ../outline.ts.

(function_definition
  declarator: [
    (function_declarator declarator: (_) @name)
    (pointer_declarator (function_declarator declarator: (_) @name))
    (pointer_declarator (pointer_declarator (function_declarator declarator: (_) @name)))
  ]
  body: (_)) @function
(struct_specifier name: (_) @name body: (_)) @type
(enum_specifier name: (_) @name body: (_)) @type
(type_definition
  type: [(struct_specifier !name body: (_)) (enum_specifier !name body: (_))]
  declarator: (type_identifier) @name) @type

(field_declaration
  type: (_) @field.type
  declarator: [(field_identifier) @field (pointer_declarator (field_identifier) @field) (array_declarator (field_identifier) @field)])
(translation_unit
  (declaration
    type: (_) @field.type
    declarator: [(identifier) @field (_ declarator: (identifier) @field !parameters)]))
(enumerator name: (_) @constant)

(parameter_declaration declarator: [(identifier) @parameter (pointer_declarator (identifier) @parameter)])
(declaration declarator: [(identifier) @fresh (init_declarator declarator: (identifier) @fresh)])
(declaration declarator: [(pointer_declarator (identifier) @local) (init_declarator (pointer_declarator (identifier) @local))])

(assignment_expression left: (_) @write)
(update_expression argument: (_) @write)

(call_expression
  function: [(identifier) @call (field_expression argument: (_) @call.receiver field: (_) @call)]
  arguments: (_) @call.arguments)

(case_statement value: (_) @case)
