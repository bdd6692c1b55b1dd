; The captures are explained in ../outline.ts.

(function_item name: (_) @name) @function
(struct_item name: (_) @name) @type
(enum_item name: (_) @name) @type
(trait_item name: (_) @name) @type
(impl_item type: (_) @name) @scope

((attribute_item) @attribute . [(mod_item) (function_item)] @test
  (#match? @attribute "^#\\[(cfg\\((all\\()?)?[a-z_:]*test\\b"))

(field_declaration name: (_) @field type: (_) @field.type)
(static_item name: (_) @field type: (_) @field.type)
(enum_variant name: (_) @constant)

(parameter pattern: (identifier) @parameter)
(let_declaration pattern: (identifier) @local)
(let_declaration pattern: (identifier) @fresh value: (struct_expression))

(assignment_expression left: (_) @write)
(compound_assignment_expr left: (_) @write)

(call_expression
  function: [
    (identifier) @call
    (scoped_identifier path: (_) @call.receiver name: (_) @call)
    (field_expression value: (_) @call.receiver field: (_) @call)
  ])

(match_arm pattern: (_) @case)
