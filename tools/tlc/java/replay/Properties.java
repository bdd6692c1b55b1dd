package tlafit.conform;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import tlafit.Json;
import tlc2.tool.Action;
import tlc2.tool.ITool;

/** The configuration's invariants and action properties, checked along a trace. */
final class Properties {
  /**
   * An invariant over a growing network can cost far more than the replay. Past this much time on
   * one trace, a property gets no more than its share of the time that the trace has taken, and the
   * steps in between are skipped.
   */
  private static final long FREE_NANOSECONDS = 5_000_000_000L;

  private static final double SHARE_OF_ALL = 0.75;

  private static final class Property {
    String name;
    Term formula;

    /** The variables that an invariant reads. Null for an action property. */
    List<Integer> reads;

    long nanoseconds;
    int skipped;
    boolean isOver;
  }

  private final Evaluator evaluator;
  private final Consumer<Fields> reply;
  private final List<Property> properties = new ArrayList<>();
  private final long started = System.nanoTime();

  /** `reads` names the variables of each invariant. Without it nothing is checked. */
  Properties(Evaluator evaluator, Json reads, Consumer<Fields> reply) {
    this.evaluator = evaluator;
    this.reply = reply;
    if (reads.value() == null) return;
    ITool tool = evaluator.tool;
    for (int i = 0; i < tool.getInvariants().length; i++) {
      String name = tool.getInvNames()[i];
      add(name, tool.getInvariants()[i], reads.texts(name).stream().map(State::indexOf).toList());
    }
    for (int i = 0; i < tool.getImpliedActions().length; i++) {
      add(tool.getImpliedActNames()[i], tool.getImpliedActions()[i], null);
    }
  }

  private void add(String name, Action formula, List<Integer> reads) {
    Property property = new Property();
    property.name = name;
    property.formula = new Term(formula.pred, formula.con, Term.Instance.ROOT);
    property.reads = reads;
    properties.add(property);
  }

  List<Fields> brokenBy(int line, Walk.Step step) {
    List<Fields> violations = brokenIn(line, step.to(), step.from());
    for (Property property : properties) {
      if (property.reads == null && step.to().changedSince(step.from())) {
        check(property, line, step.from(), step.to(), violations);
      }
    }
    return violations;
  }

  /** An invariant whose variables are as in `previous` was already checked there. */
  List<Fields> brokenIn(int line, State state, State previous) {
    List<Fields> violations = new ArrayList<>();
    for (Property property : properties) {
      if (property.reads == null) continue;
      if (previous == null
          || property.reads.stream()
              .anyMatch(variable -> state.get(variable) != previous.get(variable))) {
        check(property, line, state, null, violations);
      }
    }
    return violations;
  }

  private void check(
      Property property, int line, State state, State next, List<Fields> violations) {
    if (property.isOver) return;
    long start = System.nanoTime();
    if (property.nanoseconds > FREE_NANOSECONDS && spent() > SHARE_OF_ALL * (start - started)) {
      property.skipped++;
      return;
    }
    try {
      if (!evaluator.holds(property.formula, state, next)) {
        violations.add(
            Fields.of("type", "violation").with("line", line).with("property", property.name));
      }
    } catch (RuntimeException | StackOverflowError error) {
      property.isOver = true;
      reply.accept(
          Fields.of("type", "unevaluable")
              .with("line", line)
              .with("property", property.name)
              .with("error", Evaluator.messageOf(error)));
    }
    property.nanoseconds += System.nanoTime() - start;
  }

  private long spent() {
    return properties.stream().mapToLong(property -> property.nanoseconds).sum();
  }

  /** Stops checking a property of which there is nothing more to learn from this trace. */
  void drop(Object name) {
    properties.stream()
        .filter(property -> property.name.equals(name))
        .forEach(property -> property.isOver = true);
  }

  /**
   * Ends the checks, at the end of a trace or at a mismatch, after which the states are guesses.
   */
  void finish() {
    for (Property property : properties) {
      if (property.skipped > 0) {
        reply.accept(
            Fields.of("type", "skipped")
                .with("property", property.name)
                .with("steps", property.skipped));
      }
    }
    properties.clear();
  }
}
