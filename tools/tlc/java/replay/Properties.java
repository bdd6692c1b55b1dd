package tlafit.replay;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import tlafit.Json;
import tlafit.eval.Evaluator;
import tlafit.eval.Fields;
import tlafit.eval.Formula;
import tlafit.eval.Formula.Part;
import tlafit.eval.State;

/** The configuration's properties, checked along a trace. */
final class Properties {
  /**
   * An invariant over a growing network can cost far more than the replay. Past this much time on
   * one trace, a property gets no more than its share of the time that the trace has taken, and the
   * steps in between are skipped.
   */
  private static final long FREE_NANOSECONDS = 5_000_000_000L;

  private static final double SHARE_OF_ALL = 0.75;

  private static final class Check {
    Formula formula;
    long nanoseconds;
    int skipped;
  }

  private final Consumer<Fields> reply;
  private final List<Check> checks = new ArrayList<>();
  private final long started = System.nanoTime();

  private final boolean goesOn;
  private boolean isGuessing;

  Properties(Plan plan, Json request, Consumer<Fields> reply) {
    this.reply = reply;
    goesOn = request.flag("pastMismatches");
    for (Json property : request.get("properties").map(one -> one)) {
      Check check = new Check();
      check.formula = new Formula(plan.evaluator, property);
      // With `start`, a trace begins in the middle of a behaviour.
      if (!plan.starts.areInitial()) check.formula.parts.remove(Part.FIRST_STATE);
      checks.add(check);
    }
  }

  static Properties none(Plan plan) {
    return new Properties(plan, new Json(Map.of()), record -> {});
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
  List<Fields> brokenBy(int line, State from, State to, boolean isOneStep) {
    List<Fields> violations = new ArrayList<>();
    for (Check check : checks) {
      if (check.formula.isTouched(from, to)) {
        check(check, Part.STATE, line, to, null, violations);
        if (isOneStep) check(check, Part.STEP, line, from, to, violations);
      }
    }
    return violations;
  }

  private void check(
      Check check, Part part, int line, State state, State next, List<Fields> violations) {
    if (!check.formula.parts.contains(part)) return;
    long start = System.nanoTime();
    if (check.nanoseconds > FREE_NANOSECONDS && spent() > SHARE_OF_ALL * (start - started)) {
      check.skipped++;
      return;
    }
    Fields about = Fields.of("line", line).with("property", check.formula.name);
    try {
      if (!check.formula.holds(part, state, next)) {
        violations.add(about.with("type", isGuessing ? "breach" : "violation"));
      }
    } catch (RuntimeException | StackOverflowError error) {
      check.formula.parts.clear();
      if (isGuessing) return;
      reply.accept(about.with("type", "unevaluable").with("error", Evaluator.messageOf(error)));
    }
    check.nanoseconds += System.nanoTime() - start;
  }

  private long spent() {
    return checks.stream().mapToLong(check -> check.nanoseconds).sum();
  }

  /** Stops checking a property of which there is nothing more to learn from this trace. */
  void drop(Object name) {
    for (Check check : checks) {
      if (check.formula.name.equals(name)) check.formula.parts.clear();
    }
  }

  /**
   * Ends the checks, at the end of a trace or at a mismatch. After that the states are guesses, in
   * which they go on only on request.
   */
  void finish() {
    if (isGuessing) return;
    isGuessing = true;
    for (Check check : checks) {
      if (check.skipped == 0) continue;
      reply.accept(
          Fields.of("type", "skipped").with("property", check.formula.name).with("steps", check.skipped));
    }
    if (!goesOn) checks.clear();
  }
}
