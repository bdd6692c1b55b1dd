package tlafit.eval;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import tla2sany.semantic.LevelConstants;
import tla2sany.semantic.LevelNode;
import tla2sany.semantic.OpApplNode;
import tla2sany.semantic.OpArgNode;
import tla2sany.semantic.SemanticNode;
import tla2sany.semantic.SymbolNode;
import tla2sany.st.Location;
import tlc2.tool.BuiltInOPs;
import tlc2.tool.ToolGlobals;
import tlc2.util.Context;
import tlc2.value.impl.LazyValue;

/** An expression with the values of its free names. */
public record Term(SemanticNode node, Context context, Scope scope) {
  /**
   * What TLC's context forgets. Inside `I(p)!Op`: the prefix `I!` and the argument `p`, which the
   * operators that `Op` calls inherit. `passed` holds the actions that parameters stand for. Scopes
   * with the same `key` call the same operators.
   */
  public record Scope(
      String prefix, List<Term> arguments, Map<SymbolNode, Term> passed, String key) {
    public static final Scope ROOT = of("", List.of(), Map.of());

    public static Scope of(String prefix, List<Term> arguments, Map<SymbolNode, Term> passed) {
      StringBuilder key = new StringBuilder(prefix);
      passed.forEach(
          (name, action) ->
              key.append("(%d %d %s)".formatted(name.myUID, action.node.myUID, action.scope.key)));
      return new Scope(prefix, arguments, passed, key.toString());
    }
  }

  /** What is known of terms whatever the values of their names. */
  public static final class Memo<T> {
    private final Map<String, Map<SemanticNode, T>> byScope = new HashMap<>();

    public Map<SemanticNode, T> of(Term term) {
      return byScope.computeIfAbsent(term.scope.key, key -> new IdentityHashMap<>());
    }
  }

  /** The forms that actions and predicates are put together from. */
  public enum Form {
    AND(ToolGlobals.OPCODE_cl, ToolGlobals.OPCODE_land),
    OR(ToolGlobals.OPCODE_dl, ToolGlobals.OPCODE_lor),
    NOT(ToolGlobals.OPCODE_lnot),
    IMPLIES(ToolGlobals.OPCODE_implies),
    EXISTS(ToolGlobals.OPCODE_be),
    FOR_ALL(ToolGlobals.OPCODE_bf),
    IF(ToolGlobals.OPCODE_ite),
    CASE(ToolGlobals.OPCODE_case),
    IN(ToolGlobals.OPCODE_in),
    EQUALS(ToolGlobals.OPCODE_eq),
    SUBSET_OF(ToolGlobals.OPCODE_subseteq),
    MINUS(ToolGlobals.OPCODE_setdiff),
    SELECT(ToolGlobals.OPCODE_fa, ToolGlobals.OPCODE_rs),
    TUPLE(ToolGlobals.OPCODE_tup),
    SET(ToolGlobals.OPCODE_se),
    IMAGE(ToolGlobals.OPCODE_soa),
    RECORD(ToolGlobals.OPCODE_rc),
    PRIME(ToolGlobals.OPCODE_prime),
    ENABLED(ToolGlobals.OPCODE_enabled),
    ALWAYS(ToolGlobals.OPCODE_box),
    STEP_OR_STUTTER(ToolGlobals.OPCODE_sa),
    NAME(0),
    OTHER;

    private static final Form[] BY_OPCODE = new Form[256];
    private final int[] opcodes;

    static {
      Arrays.fill(BY_OPCODE, OTHER);
      for (Form form : values()) for (int opcode : form.opcodes) BY_OPCODE[opcode] = form;
    }

    Form(int... opcodes) {
      this.opcodes = opcodes;
    }
  }

  public Form form() {
    if (!(node instanceof OpApplNode application)) return Form.OTHER;
    return Form.BY_OPCODE[BuiltInOPs.getOpCode(application.getOperator().getName())];
  }

  /** How tlafit finds the same expression in its own syntax tree. */
  public static String placeOf(SemanticNode node) {
    Location at = node.getLocation();
    return "%s:%d:%d:%d:%d"
        .formatted(at.source(), at.beginLine(), at.beginColumn(), at.endLine(), at.endColumn());
  }

  /** Whether it reads no variable, as a test of a message's type does. */
  public boolean isConstant() {
    return ((LevelNode) node).getLevel() == LevelConstants.ConstantLevel;
  }

  /** Whether SANY takes it for an action or a temporal formula. */
  public boolean isAction() {
    return ((LevelNode) node).getLevel() >= LevelConstants.ActionLevel;
  }

  public OpApplNode application() {
    return (OpApplNode) node;
  }

  private SymbolNode operator() {
    return node instanceof OpArgNode argument ? argument.getOp() : application().getOperator();
  }

  /** The action that was passed for the parameter that this names or applies, or else itself. */
  public Term passed() {
    boolean isName = node instanceof OpArgNode || node instanceof OpApplNode;
    return isName && !scope.passed.isEmpty() ? scope.passed.getOrDefault(operator(), this) : this;
  }

  /** The operator that is applied or passed, as the root module would write it. */
  public String name() {
    Term named = passed();
    return named.scope.prefix + named.operator().getName();
  }

  /** The arguments of a call, as the root module would write them. */
  public List<Term> allArguments() {
    List<Term> all = new ArrayList<>(passed().scope.arguments);
    all.addAll(arguments());
    return all;
  }

  /** The conditions of an IF or a CASE, one for each branch. That of ELSE or OTHER is null. */
  public List<Term> conditions() {
    if (form() == Form.IF) return Arrays.asList(argument(0), null);
    return arguments().stream()
        .map(arm -> arm.argument(0).node == null ? null : arm.argument(0))
        .toList();
  }

  public List<Term> branches() {
    if (form() == Form.IF) return List.of(argument(1), argument(2));
    return arguments().stream().map(arm -> arm.argument(1)).toList();
  }

  public Term at(SemanticNode inner) {
    return new Term(inner, context, scope);
  }

  public Term at(LazyValue argument) {
    return new Term(argument.expr, argument.con, scope);
  }

  public Term in(Context inner) {
    return new Term(node, inner, scope);
  }

  public Term argument(int index) {
    return at(application().getArgs()[index]);
  }

  /** The sets that a quantifier, a CHOOSE or a constructor draws its names from. */
  public List<Term> sets() {
    return all(application().getBdedQuantBounds());
  }

  public List<Term> conjuncts() {
    if (form() != Form.AND) return List.of(this);
    return arguments().stream().flatMap(argument -> argument.conjuncts().stream()).toList();
  }

  public List<Term> arguments() {
    return node instanceof OpApplNode application ? all(application.getArgs()) : List.of();
  }

  private List<Term> all(SemanticNode[] nodes) {
    if (nodes == null) return List.of();
    Term[] terms = new Term[nodes.length];
    for (int i = 0; i < nodes.length; i++) terms[i] = at(nodes[i]);
    return List.of(terms);
  }
}
