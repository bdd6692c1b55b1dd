package tlafit.replay;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import tla2sany.semantic.SemanticNode;
import tlafit.eval.Fields;
import tlafit.eval.State;

/**
 * Guesses the states that the code was in after a line that did not match, so that the check can go
 * on. A guess believes the line. Where the spec had a step, one with a doubt more believes the
 * spec.
 */
record Recovery(Plan plan, Properties properties, int line) {
  private static final int MAX_WAIVED_GUARDS = 4;

  /** The attempts must have failed at the same stage. */
  List<Candidate> guesses(List<Attempt> failed) {
    List<Candidate> guesses = new ArrayList<>();
    List<Attempt> disabled = new ArrayList<>();
    for (Attempt attempt : failed.stream().flatMap(this::pastBefore).toList()) {
      List<Attempt.Run> runs = attempt.accepted.isEmpty() ? attempt.rejected : attempt.accepted;
      if (runs.isEmpty()) disabled.add(attempt);
      for (Attempt.Run run : runs) {
        Candidate corrected = corrected(attempt, run.end());
        guesses.add(corrected);
        if (corrected.state() != run.end()) guesses.add(attempt.from.guess(run.end(), 1));
      }
    }
    guesses.addAll(withoutGuards(disabled));
    return guesses;
  }

  /** An attempt that `before` stopped goes on from the line's state, and from the spec's. */
  private Stream<Attempt> pastBefore(Attempt failed) {
    if (failed.stage != Attempt.Stage.BEFORE) return Stream.of(failed);
    State corrected = Correction.of(failed.state, Difference.before(failed), failed);
    Attempt believing = failed.actedFrom(failed.from.guess(corrected, 0));
    if (corrected == failed.state) return Stream.of(believing);
    return Stream.of(believing, failed.actedFrom(failed.from.guess(failed.state, 1)));
  }

  /**
   * The code took the step that the spec forbids, and the line says which of its outcomes it had.
   * Any other state would explain later lines that are wrong too, so the state before the step
   * stays only if the line fits it and fits no outcome.
   */
  private List<Candidate> withoutGuards(List<Attempt> disabled) {
    List<Candidate> fitting = new ArrayList<>();
    List<Candidate> others = new ArrayList<>();
    for (Attempt attempt : disabled) {
      List<State> ends = attempt.calls.stream().flatMap(call -> forced(attempt, call)).toList();
      for (State end : ends) (fits(attempt, end) ? fitting : others).add(corrected(attempt, end));
      if (ends.isEmpty() || fits(attempt, attempt.state)) {
        others.add(corrected(attempt, attempt.state));
      }
    }
    return fitting.isEmpty() ? others : fitting;
  }

  private static boolean fits(Attempt attempt, State end) {
    return Difference.after(attempt, end).isEmpty();
  }

  /** The step that the code really took, with the properties that it breaks. */
  private Candidate corrected(Attempt attempt, State end) {
    List<Difference> differences = Difference.after(attempt, end);
    Candidate guess = attempt.from.guess(Correction.of(end, differences, attempt), 0);
    boolean isOneStep = attempt.explanation.until() == null;
    List<Fields> broken = properties.brokenBy(line, attempt.state, guess.state(), isOneStep);
    if (!differences.isEmpty()) broken.forEach(fact -> fact.put("isCorrected", true));
    return new Candidate(guess.state(), guess.early(), guess.doubts(), guess.trail().then(broken));
  }

  /**
   * Where a disabled action would lead without its false guards. Its effects on unrecorded state
   * then survive. The branches that got furthest are opened first, until one ends as the line says.
   */
  private Stream<State> forced(Attempt attempt, Walk.Call call) {
    Set<SemanticNode> waived = new HashSet<>();
    List<State> nearest = List.of();
    for (int round = 0; round <= MAX_WAIVED_GUARDS; round++) {
      Walk walk = Walk.deep(plan, attempt.state, call, waived);
      List<State> ends = walk.steps.stream().map(Walk.Step::to).toList();
      if (ends.stream().anyMatch(end -> fits(attempt, end))) return ends.stream();
      if (nearest.isEmpty()) nearest = ends;
      List<Walk.Stop> guards = walk.stops.stream().filter(Walk.Stop::waivable).toList();
      if (guards.isEmpty()) break;
      int furthest = guards.stream().mapToInt(Walk.Stop::progress).max().orElseThrow();
      for (Walk.Stop guard : guards) if (guard.progress() == furthest) waived.add(guard.node());
    }
    return nearest.stream();
  }
}
