package tlafit.conform;

import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import tlafit.Json;

/**
 * The configuration's invariants, and the safety parts of its properties, checked along a trace.
 * TLC's own lists of them are of no use here, since they name each part after what it calls.
 */
final class Properties {
  /**
   * An invariant over a growing network can cost far more than the replay. Past this much time on
   * one trace, a property gets no more than its share of the time that the trace has taken, and the
   * steps in between are skipped.
   */
  private static final long FREE_NANOSECONDS = 5_000_000_000L;

  private static final double SHARE_OF_ALL = 0.75;

  /** What a conjunct of a property speaks of: `P`, `[]P` or `[][A]_v`. */
  private enum Part {
    FIRST_STATE,
    STATE,
    STEP
  }

  private static final class Check {
    String name;
    Term formula;
    boolean isInvariant;
    List<Integer> reads;
    final Set<Part> parts = EnumSet.noneOf(Part.class);
    long nanoseconds;
    int skipped;
  }

  private final Evaluator evaluator;
  private final Consumer<Fields> reply;
  private final List<Check> checks = new ArrayList<>();
  private final long started = System.nanoTime();

  Properties(Plan plan, Json properties, Consumer<Fields> reply) {
    this.evaluator = plan.evaluator;
    this.reply = reply;
    for (Json property : properties.map(one -> one)) {
      Check check = new Check();
      check.name = property.text("name");
      check.formula = evaluator.call(evaluator.definition(property.text("operator")), List.of());
      check.isInvariant = property.flag("isInvariant");
      check.reads = property.texts("reads").stream().map(State::indexOf).toList();
      for (Part part : Part.values()) {
        if (!every(check.formula, check.isInvariant, part, null)) check.parts.add(part);
      }
      // With `start`, a trace begins in the middle of a behaviour.
      if (!plan.starts.areInitial()) check.parts.remove(Part.FIRST_STATE);
      checks.add(check);
    }
  }

  List<Fields> brokenAtStart(int line, State state) {
    List<Fields> violations = new ArrayList<>();
    for (Check check : checks) {
      check(check, Part.FIRST_STATE, line, state, null, violations);
      check(check, Part.STATE, line, state, null, violations);
    }
    return violations;
  }

  /** A state is checked only if it differs from the one before in a variable that is read. */
  List<Fields> brokenBy(int line, Walk.Step step) {
    List<Fields> violations = new ArrayList<>();
    State from = step.from();
    State to = step.to();
    for (Check check : checks) {
      if (check.reads.stream().anyMatch(one -> to.get(one) != from.get(one))) {
        check(check, Part.STATE, line, to, null, violations);
        check(check, Part.STEP, line, from, to, violations);
      }
    }
    return violations;
  }

  private void check(
      Check check, Part part, int line, State state, State next, List<Fields> violations) {
    if (!check.parts.contains(part)) return;
    long start = System.nanoTime();
    if (check.nanoseconds > FREE_NANOSECONDS && spent() > SHARE_OF_ALL * (start - started)) {
      check.skipped++;
      return;
    }
    Fields about = Fields.of("line", line).with("property", check.name);
    Predicate<Term> holds = term -> evaluator.holds(term, state, next);
    try {
      if (!every(check.formula, check.isInvariant, part, holds)) {
        violations.add(about.with("type", "violation"));
      }
    } catch (RuntimeException | StackOverflowError error) {
      check.parts.clear();
      reply.accept(about.with("type", "unevaluable").with("error", Evaluator.messageOf(error)));
    }
    check.nanoseconds += System.nanoTime() - start;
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
              || holds != null && (!holds.test(term.argument(0)) || inner.test(term.argument(1)));
      default -> {
        Term meaning = evaluator.isRecursive(term) ? null : evaluator.expand(term);
        yield meaning == null || inner.test(meaning);
      }
    };
  }

  private long spent() {
    return checks.stream().mapToLong(check -> check.nanoseconds).sum();
  }

  /** Stops checking a property of which there is nothing more to learn from this trace. */
  void drop(Object name) {
    for (Check check : checks) {
      if (check.name.equals(name)) check.parts.clear();
    }
  }

  /**
   * Ends the checks, at the end of a trace or at a mismatch, after which the states are guesses.
   */
  void finish() {
    for (Check check : checks) {
      if (check.skipped == 0) continue;
      reply.accept(
          Fields.of("type", "skipped").with("property", check.name).with("steps", check.skipped));
    }
    checks.clear();
  }
}
