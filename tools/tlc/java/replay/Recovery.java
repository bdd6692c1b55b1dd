package tlafit.conform;

import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.ObjIntConsumer;
import tla2sany.semantic.SemanticNode;

/**
 * Guesses the states that the code was in after a line that did not match, so that the check can go
 * on. The first guess believes the line. Others believe the spec, and are marked with a number of
 * doubts.
 */
record Recovery(Plan plan) {
  private static final int MAX_WAIVED_GUARDS = 4;

  void guess(Attempt failed, ObjIntConsumer<State> use) {
    if (failed.stage != Attempt.Stage.BEFORE) {
      guessEnds(failed, use);
      return;
    }
    State corrected = set(Difference.before(failed), failed, failed.state);
    guessEnds(actedFrom(corrected, failed), use);
    if (corrected != failed.state) {
      guessEnds(actedFrom(failed.state, failed), (state, doubts) -> use.accept(state, doubts + 1));
    }
  }

  private Attempt actedFrom(State state, Attempt failed) {
    Attempt attempt = new Attempt(plan, failed.explanation, state, failed.arguments);
    attempt.guarded(attempt::act);
    return attempt;
  }

  private void guessEnds(Attempt attempt, ObjIntConsumer<State> use) {
    List<State> ends =
        (attempt.accepted.isEmpty() ? attempt.rejected : attempt.accepted)
            .stream().map(Attempt.Run::end).toList();
    if (ends.isEmpty()) {
      ends = attempt.calls.stream().flatMap(call -> forced(attempt.state, call).stream()).toList();
      correct(attempt, attempt.state, ends.isEmpty() ? 0 : 1, use);
    }
    for (State end : ends) correct(attempt, end, 0, use);
  }

  private void correct(Attempt attempt, State end, int doubts, ObjIntConsumer<State> use) {
    State corrected = set(Difference.after(attempt, end), attempt, end);
    use.accept(corrected, doubts);
    if (corrected != end) use.accept(end, doubts + 1);
  }

  /**
   * Where a disabled action would lead without its false guards. Its effects on unrecorded state
   * then survive.
   */
  private List<State> forced(State state, Walk.Call call) {
    Set<SemanticNode> waived = new HashSet<>();
    while (true) {
      Walk walk = Walk.deep(plan, state, call, waived);
      if (!walk.steps.isEmpty()) return walk.steps.stream().map(Walk.Step::to).toList();
      Walk.Stop furthest =
          walk.stops.stream().max(Comparator.comparingInt(Walk.Stop::progress)).orElse(null);
      if (furthest == null || !furthest.waivable() || waived.size() == MAX_WAIVED_GUARDS) {
        return List.of();
      }
      waived.add(furthest.node());
    }
  }

  private State set(List<Difference> differences, Attempt attempt, State state) {
    return Correction.of(state, differences, attempt, plan.evaluator);
  }
}
