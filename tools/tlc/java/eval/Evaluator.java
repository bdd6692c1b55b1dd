package tlafit.eval;

import java.io.OutputStream;
import java.io.PrintStream;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import tla2sany.semantic.ASTConstants;
import tla2sany.semantic.ExprNode;
import tla2sany.semantic.FormalParamNode;
import tla2sany.semantic.LabelNode;
import tla2sany.semantic.LetInNode;
import tla2sany.semantic.LevelConstants;
import tla2sany.semantic.LevelNode;
import tla2sany.semantic.ModuleNode;
import tla2sany.semantic.OpArgNode;
import tla2sany.semantic.OpDefNode;
import tla2sany.semantic.Subst;
import tla2sany.semantic.SubstInNode;
import tla2sany.semantic.SymbolNode;
import tlafit.Json;
import tlafit.Modules;
import tlc2.tool.Action;
import tlc2.tool.EvalControl;
import tlc2.tool.FingerprintException;
import tlc2.tool.ITool;
import tlc2.tool.StateVec;
import tlc2.tool.TLCState;
import tlc2.tool.coverage.CostModel;
import tlc2.tool.impl.FastTool;
import tlc2.util.Context;
import tlc2.util.FP64;
import tlc2.value.impl.BoolValue;
import tlc2.value.impl.IntValue;
import tlc2.value.impl.LazyValue;
import tlc2.value.impl.StringValue;
import tlc2.value.impl.TupleValue;
import tlc2.value.impl.Value;
import util.ToolIO;

/**
 * TLC's evaluator. Every value, truth and successor state in a replay or a hunt comes from here.
 */
public final class Evaluator {
  public final ITool tool;
  private final ModuleNode root;
  private final ThreadLocal<Term.Memo<Boolean>> acting = ThreadLocal.withInitial(Term.Memo::new);

  /**
   * `Both(a, b) == a /\ b`, through which TLC is handed conjuncts from different scopes as one
   * action.
   */
  private final OpDefNode both;

  /** Loads a module of the request's folder, with its configuration. */
  public static Evaluator load(Json request, String module, String both) {
    // Nobody reads what the spec prints.
    ToolIO.out = ToolIO.err = new PrintStream(OutputStream.nullOutputStream());
    System.setOut(ToolIO.out);
    FP64.Init(0);
    return new Evaluator(new FastTool(module, module, Modules.of(request)), both);
  }

  private Evaluator(FastTool tool, String both) {
    this.tool = tool;
    this.root = tool.getSpecProcessor().getRootModule();
    this.both = definition(both);
  }

  /** Those that are false, or cannot be evaluated. */
  public List<ExprNode> brokenAssumptions() {
    return Stream.of(tool.getAssumptions()).filter(assumption -> !isTrue(assumption)).toList();
  }

  private boolean isTrue(ExprNode assumption) {
    try {
      return tool.isValid(assumption);
    } catch (RuntimeException unevaluable) {
      return false;
    }
  }

  public OpDefNode definition(String name) {
    return name == null ? null : root.getOpDef(name);
  }

  /** The body of an operator of the harness. Arguments and parameters pair up from the first. */
  public Term call(OpDefNode operator, List<Value> arguments) {
    Context context = Context.Empty;
    FormalParamNode[] parameters = operator.getParams();
    int count = Math.min(parameters.length, arguments.size());
    for (int i = 0; i < count; i++) context = context.cons(parameters[i], arguments.get(i));
    return new Term(operator.getBody(), context, Term.Scope.ROOT);
  }

  public Value value(Term term, State state) {
    return value(term, state, null);
  }

  /** Either state may be null if the term does not read it. */
  public Value value(Term term, State state, State next) {
    TLCState now = state == null ? TLCState.Empty : state.tlc;
    TLCState primed = next == null ? TLCState.Empty : next.tlc;
    return (Value) tool.eval(term.node(), term.context(), now, primed, EvalControl.Clear);
  }

  /** Null where the term has no value. */
  public Value valueOrNull(Term term, State state, State next) {
    try {
      return value(term, state, next);
    } catch (RuntimeException | StackOverflowError unevaluable) {
      return null;
    }
  }

  /**
   * The value of a call's argument. An operator or an action goes by its name and its arguments.
   */
  public Value argument(Term given, State state) {
    if (!(given.node() instanceof OpArgNode || acts(given))) return value(given, state);
    Term term = unwrap(given);
    if (term.form() != Term.Form.NAME && !(term.node() instanceof OpArgNode)) {
      return new StringValue(Term.placeOf(term.node()));
    }
    List<Value> call = new ArrayList<>(List.of(new StringValue(term.name())));
    for (Term argument : term.allArguments()) call.add(argument(argument, state));
    return call.size() == 1 ? call.get(0) : new TupleValue(call.toArray(Value[]::new));
  }

  public boolean holds(Term term, State state, State next) {
    Value value = value(term, state, next);
    if (value instanceof BoolValue truth) return truth.val;
    throw new IllegalArgumentException(
        "TRUE or FALSE was expected, but the value is " + Values.brief(value));
  }

  /** The assignments that satisfy all the conjuncts, which may leave variables out. */
  public StateVec assignments(List<Term> conjuncts, State state) {
    Term all = conjuncts.get(conjuncts.size() - 1);
    for (int i = conjuncts.size() - 2; i >= 0; i--) {
      all = call(both, List.of(lazy(conjuncts.get(i)), lazy(all)));
    }
    return tool.getNextStates(new Action(all.node(), all.context()), state.tlc);
  }

  private static Value lazy(Term term) {
    return new LazyValue(term.node(), term.context(), false, CostModel.DO_NOT_RECORD);
  }

  /** Passes through LET, labels, substitutions, and parameters that stand for an action. */
  public Term unwrap(Term term) {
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
    Term passed = term.passed();
    return passed == term || passed.node() instanceof OpArgNode ? term : unwrap(passed);
  }

  private Object meaningOf(Term term) {
    if (term.form() != Term.Form.NAME) return null;
    return tool.lookup(term.application().getOperator(), term.context(), false);
  }

  /** The definition that a term calls, after the configuration's overrides, or null. */
  public OpDefNode calleeOf(Term term) {
    return meaningOf(term) instanceof OpDefNode callee
            && callee.getKind() == ASTConstants.UserDefinedOpKind
        ? callee
        : null;
  }

  public boolean isRecursive(Term term) {
    return meaningOf(term) instanceof OpDefNode callee && callee.getInRecursive();
  }

  /**
   * What a name stands for, a definition's body or a parameter's argument. Null for anything else.
   */
  public Term expand(Term term) {
    if (meaningOf(term) instanceof LazyValue argument) return term.at(argument);
    OpDefNode callee = calleeOf(term);
    if (callee == null) return null;
    Context context = tool.getOpContext(callee, term.application().getArgs(), term.context(), true);
    return new Term(callee.getBody(), context, scopeInside(term, callee));
  }

  /** The body of the copy of a call's operator that has this suffix, or null if there is none. */
  public Term expandCopy(Term call, String suffix) {
    OpDefNode callee = calleeOf(call);
    if (callee == null) return null;
    String name = callee.getName() + suffix;
    boolean isFromRoot = call.scope().prefix().isEmpty() && definition(name) != null;
    OpDefNode copy = (isFromRoot ? root : callee.getOriginallyDefinedInModuleNode()).getOpDef(name);
    if (copy == null) return null;
    Context context = tool.getOpContext(copy, call.application().getArgs(), call.context(), true);
    return new Term(copy.getBody(), context, Term.Scope.ROOT);
  }

  private Term.Scope scopeInside(Term call, OpDefNode callee) {
    Term.Scope outer = call.passed().scope();
    List<Term> arguments = call.arguments();
    Map<SymbolNode, Term> passed = outer.passed();
    for (int i = 0; i < arguments.size(); i++) {
      Term argument = arguments.get(i);
      if (!acts(argument)) continue;
      passed = new LinkedHashMap<>(passed);
      boolean isName = argument.arguments().isEmpty();
      passed.put(callee.getParams()[i], isName ? argument.passed() : argument);
    }
    String name = callee.getName().toString();
    String prefix = name.substring(0, name.lastIndexOf('!') + 1);
    if (prefix.isEmpty() && passed == outer.passed()) return outer;
    List<Term> inherited = new ArrayList<>(outer.arguments());
    if (!prefix.isEmpty()) {
      inherited.addAll(arguments.subList(0, callee.getArity() - callee.getSource().getArity()));
    }
    return Term.Scope.of(outer.prefix() + prefix, inherited, passed);
  }

  /**
   * Whether a term may read primed variables, or is temporal. SANY's level misses an action that
   * came in as an argument, or by an override.
   */
  public boolean acts(Term term) {
    if (term.isAction()) return true;
    Boolean known = acting.get().of(term).get(term.node());
    if (known == null) acting.get().of(term).put(term.node(), known = hidesAction(term));
    return known;
  }

  private boolean hidesAction(Term given) {
    if (given.passed() != given) return true;
    Term term = unwrap(given);
    if (term != given) return acts(term);
    Object meaning = meaningOf(term);
    if (meaning instanceof LazyValue argument) return acts(term.at(argument));
    if (meaning instanceof OpDefNode callee && callee.getLevel() >= LevelConstants.ActionLevel) {
      return true;
    }
    if (term.form() == Term.Form.ENABLED) return false;
    for (Term argument : term.arguments()) {
      if (argument.node() != null && acts(argument)) return true;
    }
    return false;
  }

  /**
   * Whether a term reads no variable, except through the `exempt` names. SANY's level misses one
   * that came in as an argument.
   */
  public boolean isFixed(Term term, List<FormalParamNode> exempt) {
    if (!term.isConstant()) return false;
    for (SymbolNode name : ((LevelNode) term.node()).getAllParams()) {
      Object meaning = tool.lookup(name, term.context(), false);
      boolean isFixed =
          meaning instanceof LazyValue argument
              ? isFixed(term.at(argument), exempt)
              : meaning instanceof OpDefNode operator
                  ? operator.getLevel() == LevelConstants.ConstantLevel
                  : meaning instanceof Value;
      if (!isFixed && !exempt.contains(name)) return false;
    }
    return true;
  }

  /** The branch that an IF or a CASE takes, as an index into its branches. */
  public int branchTaken(Term choice, State state, State next) {
    List<Term> conditions = choice.conditions();
    for (int i = 0; i < conditions.size(); i++) {
      if (conditions.get(i) == null || holds(conditions.get(i), state, next)) return i;
    }
    throw new IllegalStateException("No condition of the CASE is true, and it has no OTHER.");
  }

  /** The body of a quantifier, once for each way to bind its names. */
  public Stream<Term> bodiesOf(Term quantifier, State state, State next) {
    Stream<Term> bodies = Stream.of(quantifier.argument(0));
    for (Bound bound : boundsOf(quantifier, state, next)) {
      List<Value> members = Values.members(bound.set);
      bodies = bodies.flatMap(body -> members.stream().map(member -> bound.bind(body, member)));
    }
    return bodies;
  }

  /** One name, or one tuple of names, with the set that it ranges over. */
  public record Bound(List<FormalParamNode> names, boolean tuple, Term setTerm, Value set) {
    public Term bind(Term body, Value member) {
      Context context = body.context();
      for (int i = 0; i < names.size(); i++) {
        Value value = tuple ? Values.select(member, IntValue.gen(i + 1)) : member;
        if (value == null) {
          throw new IllegalArgumentException(
              Values.brief(member) + " does not fit the tuple of names.");
        }
        context = context.cons(names.get(i), value);
      }
      return body.in(context);
    }
  }

  public List<Bound> boundsOf(Term quantifier, State state, State next) {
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

  public static String messageOf(Throwable error) {
    if (error instanceof StackOverflowError) {
      return "The evaluation overflowed the stack. Does a recursion lack an end?";
    }
    if (error instanceof FingerprintException wrapper) return messageOf(wrapper.getRootCause());
    return error.getMessage() == null ? error.toString() : error.getMessage();
  }
}
