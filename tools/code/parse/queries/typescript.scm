; inherits: javascript

(abstract_class_declaration name: (_) @name) @type
(interface_declaration name: (_) @name) @type
(enum_declaration name: (_) @name) @type
(public_field_definition name: (_) @name value: [(arrow_function) (function_expression)]) @function

(public_field_definition name: (_) @field type: (type_annotation (_) @field.type)?)
(required_parameter (accessibility_modifier) pattern: (identifier) @field)
(required_parameter pattern: (identifier) @parameter)
(enum_body [(property_identifier) @constant (enum_assignment name: (_) @constant)])
