package tlafit.replay;

import java.util.Comparator;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;
import tla2sany.semantic.FormalParamNode;
import tla2sany.semantic.OpApplNode;
import tlafit.eval.Evaluator;
import tlafit.eval.State;
import tlafit.eval.Term;
import tlc2.value.impl.BoolValue;
import tlc2.value.impl.Value;

/**
 * Narrows a false predicate down to the comparison that makes it false. `next` is null unless it
 * reads primes.
 */
record Explainer(Evaluator evaluator, State state, State next) {
  /**
   * How close a false predicate came, as the number of its comparisons that hold. Showing values is
   * put off.
   */
  record Miss(int closeness, Supplier<Blame> blame) {}

  private static final int MAX_DEPTH = 40;
  private static final int MAX_OPERAND_DEPTH = 3;

  Blame whyFalse(Term predicate) {
    return miss(predicate).blame.get();
  }

  Blame whyTrue(Term predicate) {
    return operands(evaluator.unwrap(predicate)).negated();
  }

  Miss miss(Term predicate) {
    return miss(predicate, 0);
  }

  private Miss miss(Term predicate, int depth) {
    Term term = evaluator.unwrap(predicate);
    Miss inner = null;
    try {
      if (depth < MAX_DEPTH) inner = missInside(term, depth + 1);
    } catch (RuntimeException unevaluable) {
      // The search looks at parts that TLC's own evaluation skipped. The whole term is then the
      // explanation.
    }
    return inner != null ? inner : new Miss(0, () -> operands(term));
  }

  private Miss missInside(Term term, int depth) {
    return switch (term.form()) {
      case AND -> firstFalse(term.conjuncts(), depth);
      case OR -> closestDisjunct(term, depth);
      case IMPLIES -> withPremise(term.argument(0), miss(term.argument(1), depth));
      case NOT -> witnessed(evaluator.unwrap(term.argument(0)));
      case IF, CASE -> miss(term.branches().get(evaluator.branchTaken(term, state, next)), depth);
      case EXISTS, FOR_ALL -> quantified(term, depth);
      case NAME -> evaluator.expand(term) == null ? null : miss(evaluator.expand(term), depth);
      default -> null;
    };
  }

  private Miss withPremise(Term premise, Miss conclusion) {
    return new Miss(
        conclusion.closeness,
        () -> {
          Blame blame = conclusion.blame.get();
          for (Term conjunct : premise.conjuncts()) showOperands(conjunct, blame, 0);
          return blame;
        });
  }

  /** The values for which a denied `\E` holds. Null for any other term. */
  private Miss witnessed(Term denied) {
    Term named = denied.form() == Term.Form.NAME ? evaluator.expand(denied) : null;
    if (named != null) return witnessed(evaluator.unwrap(named));
    if (denied.form() != Term.Form.EXISTS) return null;
    Term body =
        evaluator
            .bodiesOf(denied, state, next)
            .filter(one -> evaluator.holds(one, state, next))
            .findFirst()
            .orElseThrow();
    return new Miss(0, () -> showBound("", denied, body, whyTrue(body)));
  }

  private Miss firstFalse(List<Term> conjuncts, int depth) {
    Miss first = null;
    int closeness = 0;
    for (Term conjunct : conjuncts) {
      if (valueOf(conjunct) instanceof BoolValue truth && truth.val) closeness++;
      else if (first == null) first = miss(conjunct, depth);
    }
    return first == null ? null : new Miss(closeness + first.closeness, first.blame);
  }

  /** A disjunction of plain comparisons reads best whole. */
  private Miss closestDisjunct(Term disjunction, int depth) {
    Miss closest = closest(disjunction.arguments().stream().map(one -> miss(one, depth)));
    return closest.closeness > 0 ? closest : null;
  }

  private Miss quantified(Term quantifier, int depth) {
    String note = quantifier.form() == Term.Form.EXISTS ? "the nearest " : "";
    Stream<Term> bodies = evaluator.bodiesOf(quantifier, state, next);
    if (quantifier.form() == Term.Form.FOR_ALL) {
      bodies = bodies.filter(body -> !evaluator.holds(body, state, next)).limit(1);
    }
    return closest(
        bodies.map(
            body -> {
              Miss miss = miss(body, depth);
              return new Miss(
                  miss.closeness, () -> showBound(note, quantifier, body, miss.blame.get()));
            }));
  }

  private Blame showBound(String note, Term quantifier, Term body, Blame blame) {
    for (FormalParamNode[] names : quantifier.application().getBdedQuantSymbolLists()) {
      for (FormalParamNode name : names) {
        blame.show(note + name.getName(), (Value) body.context().lookup(name));
      }
    }
    return blame;
  }

  private static Miss closest(Stream<Miss> misses) {
    return misses.max(Comparator.comparingInt(Miss::closeness)).orElse(null);
  }

  /** The term with the values of those of its operands that have one. */
  Blame operands(Term term) {
    Blame blame = Blame.at(term);
    showOperands(term, blame, 0);
    if (term.form() == Term.Form.IN) {
      blame.showNearest(valueOf(term.argument(0)), valueOf(term.argument(1)));
    }
    return blame;
  }

  private void showOperands(Term term, Blame blame, int depth) {
    if (!(term.node() instanceof OpApplNode) || depth > MAX_OPERAND_DEPTH) return;
    List<Term> operands = term.sets().isEmpty() ? term.arguments() : term.sets();
    for (Term operand : operands) {
      if (!(operand.node() instanceof OpApplNode)) continue;
      Value value = valueOf(operand);
      boolean isRead =
          operand.form() == Term.Form.SELECT
              || operand.arguments().isEmpty()
              || evaluator.expand(operand) != null;
      if (value != null && (isRead || !(value instanceof BoolValue))) blame.show(operand, value);
      if (value == null || !isRead) showOperands(operand, blame, depth + 1);
    }
  }

  /** Null where the term has no value. */
  private Value valueOf(Term term) {
    return next == null && term.isAction() ? null : evaluator.valueOrNull(term, state, next);
  }
}
