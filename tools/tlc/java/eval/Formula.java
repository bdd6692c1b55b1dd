package tlafit.eval;

import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import tlafit.Json;

/**
 * An invariant, or the safety parts of a property. TLC's own lists of them are of no use here,
 * since they name each part after what it calls.
 */
public final class Formula {
  /** What a conjunct of a property speaks of: `P`, `[]P` or `[][A]_v`. */
  public enum Part {
    FIRST_STATE,
    STATE,
    STEP
  }

  public final String name;
  public final Term body;
  public final int[] reads;
  public final Set<Part> parts = EnumSet.noneOf(Part.class);
  private final Evaluator evaluator;
  private final boolean isInvariant;

  public Formula(Evaluator evaluator, Json json) {
    this.evaluator = evaluator;
    name = json.text("name");
    body = evaluator.call(evaluator.definition(json.text("operator")), List.of());
    isInvariant = json.flag("isInvariant");
    reads = json.texts("reads").stream().mapToInt(State::indexOf).toArray();
    for (Part part : Part.values()) if (!every(body, isInvariant, part, null)) parts.add(part);
  }

  /** `next` is null but for a step. */
  public boolean holds(Part part, State state, State next) {
    if (!parts.contains(part)) return true;
    return every(body, isInvariant, part, term -> evaluator.holds(term, state, next));
  }

  /** The conjunct that keeps it from holding, or null. That of a step has the form `[A]_v`. */
  public Term firstFalse(Part part, State state, State next) {
    Term[] last = {null};
    Predicate<Term> holds = term -> evaluator.holds(last[0] = term, state, next);
    return !parts.contains(part) || every(body, isInvariant, part, holds) ? null : last[0];
  }

  /** Whether a step changes a variable that it reads. Any other step cannot break it. */
  public boolean isTouched(State from, State to) {
    return to.differsIn(reads, from);
  }

  /**
   * Whether each such part of a formula holds. Without `holds`, none does, which tells whether
   * there is one. `always` says that the formula stands under a `[]`.
   */
  private boolean every(Term formula, boolean always, Part part, Predicate<Term> holds) {
    Term term = evaluator.unwrap(formula);
    boolean isStep = term.form() == Term.Form.STEP_OR_STUTTER;
    // An action that is passed on may only end up under ENABLED, which SANY's level knows.
    boolean acts = term.scope().passed().isEmpty() ? term.isAction() : evaluator.acts(term);
    if (isStep || !acts) {
      Part own = isStep ? Part.STEP : always ? Part.STATE : Part.FIRST_STATE;
      return part != own || holds != null && holds.test(term);
    }
    Predicate<Term> inner = one -> every(one, always, part, holds);
    Predicate<Term> lacksPart = one -> every(one, always, part, null);
    return switch (term.form()) {
      case ALWAYS -> every(term.argument(0), true, part, holds);
      case AND -> term.arguments().stream().allMatch(inner);
      case FOR_ALL ->
          lacksPart.test(term.argument(0))
              || holds != null && evaluator.bodiesOf(term, null, null).allMatch(inner);
      case IMPLIES ->
          !term.argument(0).isConstant()
              || lacksPart.test(term.argument(1))
              || holds != null && (!isGranted(term.argument(0), holds) || inner.test(term.argument(1)));
      default -> {
        Term meaning = evaluator.isRecursive(term) ? null : evaluator.expand(term);
        yield meaning == null || inner.test(meaning);
      }
    };
  }

  /** A condition that reads the state says nothing of the later states in which it holds. */
  private boolean isGranted(Term condition, Predicate<Term> holds) {
    return evaluator.isFixed(condition, List.of()) && holds.test(condition);
  }
}
