package tlafit.explore;

import java.util.Collections;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.Set;
import tla2sany.semantic.SemanticNode;
import tlafit.eval.Evaluator;
import tlafit.eval.Formula;
import tlafit.eval.State;
import tlafit.eval.Term;
import tlc2.value.impl.BoolValue;
import tlc2.value.impl.IntValue;
import tlc2.value.impl.Value;

/**
 * How a state satisfies a property: the outcome of each of its tests, also of those that a false
 * premise would skip. A state that nearly breaks the property has a pattern of its own.
 */
final class Patterns {
  private static final Set<String> ORDERS = Set.of("<", ">", "\\leq", "\\geq");
  private static final int MOST_TESTS = 400;

  private final Evaluator evaluator;

  /** Tests that have no value unless those before them hold. */
  private final Set<SemanticNode> guarded = Collections.newSetFromMap(new IdentityHashMap<>());

  private State state;
  private int testsLeft;

  /** The truth of the term that was visited last. */
  private boolean holds;

  Patterns(Evaluator evaluator) {
    this.evaluator = evaluator;
  }

  long of(Formula formula, State state) {
    this.state = state;
    testsLeft = MOST_TESTS;
    try {
      return of(formula.body);
    } catch (RuntimeException | StackOverflowError unevaluable) {
      return 0;
    }
  }

  private long of(Term given) {
    Term term = evaluator.unwrap(given);
    holds = true;
    if (testsLeft <= 0) return 0;
    return switch (term.form()) {
      case AND, OR, IMPLIES -> ofConnective(term);
      case FOR_ALL, EXISTS -> ofQuantifier(term);
      case ALWAYS -> of(term.argument(0));
      case NOT -> {
        long pattern = of(term.argument(0));
        holds = !holds;
        yield pattern;
      }
      default -> term.isAction() && evaluator.calleeOf(term) == null ? 0 : ofTest(term);
    };
  }

  private long ofConnective(Term term) {
    boolean isAnd = term.form() == Term.Form.AND;
    boolean isSettled = false;
    boolean isPremise = term.form() == Term.Form.IMPLIES;
    long pattern = 5;
    for (Term part : term.arguments()) {
      if (isSettled && guarded.contains(part.node())) continue;
      try {
        pattern = Hashes.mix(pattern, of(part));
      } catch (RuntimeException unevaluable) {
        if (!isSettled) throw unevaluable;
        guarded.add(part.node());
      }
      isSettled |= isAnd || isPremise ? !holds : holds;
      isPremise = false;
    }
    holds = isAnd != isSettled;
    return pattern;
  }

  /** Which patterns the members show, and neither how often nor in which order. */
  private long ofQuantifier(Term term) {
    boolean isForAll = term.form() == Term.Form.FOR_ALL;
    boolean isSettled = false;
    Set<Long> patterns = new HashSet<>();
    for (Term body : evaluator.bodiesOf(term, state, null).limit(MOST_TESTS).toList()) {
      patterns.add(of(body));
      isSettled |= holds != isForAll;
    }
    holds = isForAll != isSettled;
    long pattern = 7;
    for (long one : patterns) pattern += Hashes.mix(11, one);
    return pattern;
  }

  private long ofTest(Term term) {
    boolean isOrder =
        term.form() == Term.Form.NAME
            && ORDERS.contains(term.application().getOperator().getName().toString());
    Term meaning = isOrder || evaluator.isRecursive(term) ? null : evaluator.expand(term);
    if (meaning != null) return of(meaning);
    testsLeft--;
    holds = ((BoolValue) evaluator.value(term, state)).val;
    if (!isOrder && term.form() != Term.Form.EQUALS) return holds ? 1 : 2;
    Value left = evaluator.value(term.argument(0), state);
    if (!(left instanceof IntValue number)
        || term.argument(0).isConstant() && term.argument(1).isConstant()) return holds ? 1 : 2;
    return 4 + Integer.signum(number.compareTo(evaluator.value(term.argument(1), state)));
  }
}
