; The captures are explained in ../outline.ts.

(function_declaration name: (_) @name) @function
(method_declaration
  receiver: (parameter_list (parameter_declaration type: (_) @owner))
  name: (_) @name) @function
(type_spec name: (_) @name) @type

(field_declaration name: (_) @field type: (_) @field.type)
(source_file (var_declaration (var_spec name: (_) @field)))
(source_file (var_declaration (var_spec_list (var_spec name: (_) @field))))
(source_file (const_declaration (const_spec name: (_) @constant)))

(parameter_declaration name: (_) @parameter)
(short_var_declaration left: (expression_list (identifier) @local))
(range_clause left: (expression_list (identifier) @local))
(var_spec name: (_) @local)
(short_var_declaration
  left: (expression_list . (identifier) @fresh)
  right: (expression_list . [(composite_literal) (unary_expression operand: (composite_literal))]))

(assignment_statement left: (expression_list (_) @write))
(inc_statement (_) @write)
(dec_statement (_) @write)

(call_expression
  function: [(identifier) @call (selector_expression operand: (_) @call.receiver field: (_) @call)]
  arguments: (_) @call.arguments)

(expression_case value: (expression_list (_) @case))
(type_case type: (_) @case)
(send_statement) @send
