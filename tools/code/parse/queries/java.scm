; The captures are explained in ../outline.ts.

(method_declaration name: (_) @name body: (_)) @function
(constructor_declaration name: (_) @name) @function
(class_declaration name: (_) @name) @type
(interface_declaration name: (_) @name) @type
(enum_declaration name: (_) @name) @type
(record_declaration name: (_) @name) @type

(field_declaration type: (_) @field.type declarator: (variable_declarator name: (_) @field))
(enum_constant name: (_) @constant)

(formal_parameter name: (_) @parameter)
(local_variable_declaration declarator: (variable_declarator name: (_) @local))
(enhanced_for_statement name: (_) @local)
(local_variable_declaration
  declarator: (variable_declarator name: (_) @fresh value: (object_creation_expression)))

(assignment_expression left: (_) @write)
(update_expression (_) @write)

(method_invocation object: (_) @call.receiver name: (_) @call)
(method_invocation !object name: (_) @call)

(switch_label (_) @case)
"synchronized" @lock
