package tlafit.conform;

import java.util.ArrayList;
import java.util.List;
import tla2sany.semantic.ExprOrOpArgNode;
import tla2sany.semantic.LevelConstants;
import tla2sany.semantic.LevelNode;
import tla2sany.semantic.OpApplNode;
import tla2sany.semantic.SemanticNode;
import tla2sany.st.Location;
import tlc2.tool.BuiltInOPs;
import tlc2.tool.ToolGlobals;
import tlc2.util.Context;

/**
 * An expression with the values of its free names, inside a chain of instances that may be empty.
 */
record Term(SemanticNode node, Context context, Instance instance) {
  /**
   * For `I(p)!Op`, the prefix `I!` and the argument `p`, which the operators that `Op` calls
   * inherit.
   */
  record Instance(String prefix, List<Term> arguments) {
    static final Instance ROOT = new Instance("", List.of());
  }

  /** The forms that actions and predicates are put together from. */
  enum Form {
    AND,
    OR,
    IMPLIES,
    EXISTS,
    FOR_ALL,
    IF,
    CASE,
    IN,
    EQUALS,
    SUBSET_OF,
    MINUS,
    SELECT,
    TUPLE,
    RECORD,
    NAME,
    OTHER
  }

  static Form formOf(SemanticNode node) {
    if (!(node instanceof OpApplNode application)) return Form.OTHER;
    return switch (BuiltInOPs.getOpCode(application.getOperator().getName())) {
      case 0 -> Form.NAME;
      case ToolGlobals.OPCODE_cl, ToolGlobals.OPCODE_land -> Form.AND;
      case ToolGlobals.OPCODE_dl, ToolGlobals.OPCODE_lor -> Form.OR;
      case ToolGlobals.OPCODE_implies -> Form.IMPLIES;
      case ToolGlobals.OPCODE_be -> Form.EXISTS;
      case ToolGlobals.OPCODE_bf -> Form.FOR_ALL;
      case ToolGlobals.OPCODE_ite -> Form.IF;
      case ToolGlobals.OPCODE_case -> Form.CASE;
      case ToolGlobals.OPCODE_eq -> Form.EQUALS;
      case ToolGlobals.OPCODE_subseteq -> Form.SUBSET_OF;
      case ToolGlobals.OPCODE_setdiff -> Form.MINUS;
      case ToolGlobals.OPCODE_in -> Form.IN;
      case ToolGlobals.OPCODE_fa, ToolGlobals.OPCODE_rs -> Form.SELECT;
      case ToolGlobals.OPCODE_tup -> Form.TUPLE;
      case ToolGlobals.OPCODE_rc -> Form.RECORD;
      default -> Form.OTHER;
    };
  }

  /** How tlafit finds the same expression in its own syntax tree. */
  static String placeOf(SemanticNode node) {
    Location at = node.getLocation();
    return "%s:%d:%d:%d:%d"
        .formatted(at.source(), at.beginLine(), at.beginColumn(), at.endLine(), at.endColumn());
  }

  static String prefixOf(String name) {
    return name.substring(0, name.lastIndexOf('!') + 1);
  }

  /** Whether it reads no variable, as a test of a message's type does. */
  boolean isConstant() {
    return ((LevelNode) node).getLevel() == LevelConstants.ConstantLevel;
  }

  Form form() {
    return formOf(node);
  }

  OpApplNode application() {
    return (OpApplNode) node;
  }

  /** The applied operator, as the root module would write it. */
  String name() {
    return instance.prefix + application().getOperator().getName();
  }

  Term at(SemanticNode inner) {
    return new Term(inner, context, instance);
  }

  Term in(Context inner) {
    return new Term(node, inner, instance);
  }

  Term argument(int index) {
    return at(application().getArgs()[index]);
  }

  List<Term> conjuncts() {
    if (form() != Form.AND) return List.of(this);
    List<Term> conjuncts = new ArrayList<>();
    for (Term argument : arguments()) conjuncts.addAll(argument.conjuncts());
    return conjuncts;
  }

  List<Term> arguments() {
    if (!(node instanceof OpApplNode application)) return List.of();
    ExprOrOpArgNode[] nodes = application.getArgs();
    Term[] terms = new Term[nodes.length];
    for (int i = 0; i < nodes.length; i++) terms[i] = at(nodes[i]);
    return List.of(terms);
  }
}
