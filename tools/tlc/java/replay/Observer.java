package tlafit.conform;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * Notes what a matched step shows: the actions taken, slack, the guards that refusals rest on,
 * broken properties.
 */
final class Observer implements Search.Witness {
  private static final int MAX_FAULTS = 20;

  /**
   * For each action and trace, the steps at which the guards of the other branches are examined.
   */
  private static final int MAX_EXAMINED_STEPS = 20;

  private final Plan plan;
  private final Properties properties;

  /** Whether to look for slack and for exercised guards. */
  private final boolean thorough;

  private final Consumer<Fields> reply;
  private final Set<String> exercised = new HashSet<>();
  private final Map<String, Integer> taken = new HashMap<>();
  private final Set<Object> faulty = new HashSet<>();

  Observer(Plan plan, Properties properties, boolean thorough, Consumer<Fields> reply) {
    this.plan = plan;
    this.properties = properties;
    this.thorough = thorough;
    this.reply = reply;
  }

  @Override
  public List<Fields> see(int line, boolean silent, Attempt attempt, Attempt.Run run) {
    List<Fields> facts = new ArrayList<>();
    if (attempt.runsAreDistinct) {
      run.steps().forEach(step -> facts.addAll(properties.brokenBy(line, step)));
    } else facts.addAll(properties.brokenIn(line, run.end(), attempt.state));
    if (silent) return facts;
    facts.add(
        Fields.of("type", "match")
            .with("line", line)
            .with("case", attempt.explanation.id())
            .with("taken", run.steps().stream().map(Walk.Step::leaf).toList())
            .with(
                "changed",
                run.steps().stream()
                    .filter(step -> step.to().changedSince(step.from()))
                    .map(Walk.Step::leaf)
                    .toList())
            .with("refused", attempt.refused.stream().map(Walk.Call::name).distinct().toList()));
    if (!thorough) return facts;
    attempt.rejected.stream()
        .filter(stray -> stray.call() == run.call())
        .findFirst()
        .ifPresent(stray -> facts.add(slack(line, attempt, stray)));
    attempt.refused.forEach(
        call -> findExercisedGuards(attempt.state, call, List.of(attempt.state)));
    if (run.steps().size() == 1
        && taken.merge(run.last().leaf(), 1, Integer::sum) <= MAX_EXAMINED_STEPS) {
      List<State> ends =
          Stream.concat(attempt.accepted.stream(), attempt.rejected.stream())
              .map(Attempt.Run::end)
              .toList();
      findExercisedGuards(attempt.state, run.call(), ends);
    }
    return facts;
  }

  private Fields slack(int line, Attempt attempt, Attempt.Run stray) {
    Fields slack = new Diagnosis(plan).describe(stray);
    slack.putAll(
        Fields.of("type", "slack")
            .with("line", line)
            .with("diffs", Difference.json(Difference.after(attempt, stray.end()))));
    return slack;
  }

  /**
   * A line exercises a guard if without it the call could end somewhere new: the line would then be
   * too-permissive, or have slack.
   */
  private void findExercisedGuards(State state, Walk.Call call, List<State> ends) {
    for (Walk.Stop stop : Walk.deep(plan, state, call, Set.of()).stops) {
      if (!stop.waivable() || stop.leaf() == null) continue;
      String guard = stop.leaf() + " " + stop.node().getUid();
      if (exercised.contains(guard)) continue;
      Walk without = Walk.deep(plan, state, call, Set.of(stop.node()));
      if (without.firstError().isEmpty()
          && without.steps.stream()
              .noneMatch(step -> ends.stream().allMatch(step.to()::changedSince))) continue;
      exercised.add(guard);
      reply.accept(
          Fields.of("type", "guard")
              .with("leaf", stop.leaf())
              .with("at", Term.placeOf(stop.node())));
    }
  }

  @Override
  public void seeFault(int line, Attempt attempt) {
    Object source =
        attempt.fault.call() == null ? attempt.fault.operator() : attempt.fault.call().name();
    if (faulty.size() == MAX_FAULTS || !faulty.add(source)) return;
    Fields fault = new Diagnosis(plan).error(attempt);
    fault.putAll(
        Fields.of("type", "fault").with("line", line).with("case", attempt.explanation.id()));
    reply.accept(fault);
  }
}
