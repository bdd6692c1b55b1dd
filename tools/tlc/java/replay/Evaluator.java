package tlafit.conform;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import tla2sany.semantic.ASTConstants;
import tla2sany.semantic.FormalParamNode;
import tla2sany.semantic.LabelNode;
import tla2sany.semantic.LetInNode;
import tla2sany.semantic.LevelConstants;
import tla2sany.semantic.LevelNode;
import tla2sany.semantic.ModuleNode;
import tla2sany.semantic.OpDefNode;
import tla2sany.semantic.Subst;
import tla2sany.semantic.SubstInNode;
import tlc2.tool.Action;
import tlc2.tool.EvalControl;
import tlc2.tool.FingerprintException;
import tlc2.tool.ITool;
import tlc2.tool.StateVec;
import tlc2.tool.TLCState;
import tlc2.tool.coverage.CostModel;
import tlc2.tool.impl.FastTool;
import tlc2.util.Context;
import tlc2.value.impl.BoolValue;
import tlc2.value.impl.IntValue;
import tlc2.value.impl.LazyValue;
import tlc2.value.impl.Value;

/** TLC's evaluator. Every value, truth and successor state in a replay comes from here. */
final class Evaluator {
  final ITool tool;
  private final ModuleNode root;

  /**
   * `Both(a, b) == a /\ b`, through which TLC is handed conjuncts from different scopes as one
   * action.
   */
  private final OpDefNode both;

  Evaluator(FastTool tool, String both) {
    this.tool = tool;
    this.root = tool.getSpecProcessor().getRootModule();
    this.both = definition(both);
  }

  OpDefNode definition(String name) {
    return name == null ? null : root.getOpDef(name);
  }

  /** The body of an operator of the harness. Arguments and parameters pair up from the first. */
  Term call(OpDefNode operator, List<Value> arguments) {
    Context context = Context.Empty;
    FormalParamNode[] parameters = operator.getParams();
    int count = Math.min(parameters.length, arguments.size());
    for (int i = 0; i < count; i++) context = context.cons(parameters[i], arguments.get(i));
    return new Term(operator.getBody(), context, Term.Instance.ROOT);
  }

  Value value(Term term, State state) {
    return value(term, state, null);
  }

  /** Either state may be null if the term does not read it. */
  Value value(Term term, State state, State next) {
    TLCState now = state == null ? TLCState.Empty : state.tlc;
    TLCState primed = next == null ? TLCState.Empty : next.tlc;
    return (Value) tool.eval(term.node(), term.context(), now, primed, EvalControl.Clear);
  }

  boolean holds(Term term, State state, State next) {
    Value value = value(term, state, next);
    if (value instanceof BoolValue truth) return truth.val;
    throw new IllegalArgumentException(
        "TRUE or FALSE was expected, but the value is " + Values.brief(value));
  }

  /** The assignments that satisfy all the conjuncts, which may leave variables out. */
  StateVec assignments(List<Term> conjuncts, State state) {
    Term all = conjuncts.get(conjuncts.size() - 1);
    for (int i = conjuncts.size() - 2; i >= 0; i--) {
      all = call(both, List.of(lazy(conjuncts.get(i)), lazy(all)));
    }
    return tool.getNextStates(new Action(all.node(), all.context()), state.tlc);
  }

  private static Value lazy(Term term) {
    return new LazyValue(term.node(), term.context(), false, CostModel.DO_NOT_RECORD);
  }

  /** Passes through LET, labels, substitutions, and names that stand for another expression. */
  Term unwrap(Term term) {
    if (term.node() instanceof LetInNode let) return unwrap(term.at(let.getBody()));
    if (term.node() instanceof LabelNode label) return unwrap(term.at(label.getBody()));
    if (term.node() instanceof SubstInNode instance) {
      Context inner = term.context();
      for (Subst substitution : instance.getSubsts()) {
        inner =
            inner.cons(
                substitution.getOp(), tool.getVal(substitution.getExpr(), term.context(), false));
      }
      return unwrap(term.at(instance.getBody()).in(inner));
    }
    return term;
  }

  /**
   * What a name stands for, a definition's body or a parameter's argument. Null for anything else.
   */
  Term expand(Term term) {
    if (term.form() != Term.Form.NAME) return null;
    Object meaning = tool.lookup(term.application().getOperator(), term.context(), false);
    if (meaning instanceof LazyValue argument) return term.at(argument.expr).in(argument.con);
    if (!(meaning instanceof OpDefNode definition)
        || definition.getKind() != ASTConstants.UserDefinedOpKind) return null;
    Context context =
        tool.getOpContext(definition, term.application().getArgs(), term.context(), true);
    return new Term(definition.getBody(), context, instanceInside(term, definition));
  }

  private static Term.Instance instanceInside(Term call, OpDefNode definition) {
    String prefix = Term.prefixOf(definition.getName().toString());
    if (prefix.isEmpty()) return call.instance();
    List<Term> arguments = new ArrayList<>(call.instance().arguments());
    arguments.addAll(
        call.arguments().subList(0, definition.getArity() - definition.getSource().getArity()));
    return new Term.Instance(call.instance().prefix() + prefix, arguments);
  }

  /**
   * Whether a term may read primed variables. SANY's level misses an action that came in as an
   * argument.
   */
  boolean acts(Term term) {
    if (((LevelNode) term.node()).getLevel() >= LevelConstants.ActionLevel) return true;
    Term inner = unwrap(term);
    return switch (inner.form()) {
      case NAME -> {
        Object meaning = tool.lookup(inner.application().getOperator(), inner.context(), false);
        if (meaning instanceof LazyValue argument) {
          yield acts(inner.at(argument.expr).in(argument.con));
        }
        if (meaning instanceof OpDefNode definition
            && definition.getLevel() >= LevelConstants.ActionLevel) yield true;
        yield anyActs(inner.arguments());
      }
      default -> anyActs(inner.arguments());
    };
  }

  private boolean anyActs(List<Term> terms) {
    for (Term term : terms) {
      if (term.node() != null && acts(term)) return true;
    }
    return false;
  }

  /** The branch that an IF or a CASE takes, as an index for {@link Structure#branchesOf}. */
  int branchTaken(Term choice, State state, State next) {
    List<Term> conditions = Structure.conditionsOf(choice);
    for (int i = 0; i < conditions.size(); i++) {
      if (conditions.get(i) == null || holds(conditions.get(i), state, next)) return i;
    }
    throw new IllegalStateException("No condition of the CASE is true, and it has no OTHER.");
  }

  /** Hands `use` the body of a quantifier once for each way to bind its names. */
  void forEachBinding(Term quantifier, State state, State next, Consumer<Term> use) {
    bind(
        quantifier.argument(0),
        boundsOf(quantifier, state, next),
        0,
        bound -> Values.members(bound.set),
        use);
  }

  /** One name, or one tuple of names, with the set that it ranges over. */
  record Bound(List<FormalParamNode> names, boolean tuple, Term setTerm, Value set) {}

  List<Bound> boundsOf(Term quantifier, State state, State next) {
    List<Bound> bounds = new ArrayList<>();
    FormalParamNode[][] names = quantifier.application().getBdedQuantSymbolLists();
    for (int i = 0; i < names.length; i++) {
      Term setTerm = quantifier.at(quantifier.application().getBdedQuantBounds()[i]);
      Value set = value(setTerm, state, next);
      if (quantifier.application().isBdedQuantATuple()[i]) {
        bounds.add(new Bound(List.of(names[i]), true, setTerm, set));
      } else {
        for (FormalParamNode name : names[i]) {
          bounds.add(new Bound(List.of(name), false, setTerm, set));
        }
      }
    }
    return bounds;
  }

  static void bind(
      Term body,
      List<Bound> bounds,
      int index,
      Function<Bound, List<Value>> choices,
      Consumer<Term> use) {
    if (index == bounds.size()) {
      use.accept(body);
      return;
    }
    Bound bound = bounds.get(index);
    for (Value choice : choices.apply(bound)) {
      Context context = body.context();
      for (int i = 0; i < bound.names.size(); i++) {
        Value value = bound.tuple ? Values.select(choice, IntValue.gen(i + 1)) : choice;
        if (value == null) {
          throw new IllegalArgumentException(
              Values.brief(choice) + " does not fit the tuple of names.");
        }
        context = context.cons(bound.names.get(i), value);
      }
      bind(body.in(context), bounds, index + 1, choices, use);
    }
  }

  static String messageOf(Throwable error) {
    if (error instanceof StackOverflowError) {
      return "The evaluation overflowed the stack. Does a recursion lack an end?";
    }
    if (error instanceof FingerprintException wrapper) return messageOf(wrapper.getRootCause());
    return error.getMessage() == null ? error.toString() : error.getMessage();
  }
}
