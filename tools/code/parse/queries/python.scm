; The captures are explained in ../outline.ts.

(function_definition name: (_) @name) @function
(class_definition name: (_) @name) @type

(assignment left: (attribute object: (identifier) @self attribute: (_) @field) (#eq? @self "self"))
(class_definition body: (block (expression_statement (assignment left: (identifier) @field type: (_) @field.type))))
(class_definition body: (block (expression_statement (assignment left: (identifier) @constant !type))))

(parameters [(identifier) @parameter (typed_parameter (identifier) @parameter)])
(assignment left: (identifier) @local)

(assignment left: [(attribute) @write (subscript) @write (pattern_list [(attribute) (subscript)] @write)])
(augmented_assignment left: (_) @write)
(delete_statement (_) @write)

(call function: [(identifier) @call (attribute object: (_) @call.receiver attribute: (_) @call)])

(case_clause (case_pattern) @case)
; Python mostly dispatches with a chain of comparisons.
(elif_clause condition: (comparison_operator (_) @case .))
((with_item value: (_) @lock) (#match? @lock "([Ll]ock|[Mm]utex|[Cc]ond)"))
