package tlafit.replay;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import tlafit.eval.Fields;
import tlafit.eval.State;
import tlafit.eval.Term;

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

  /** For each action, how many of the states that it was taken from are remembered. */
  private static final int MAX_ORIGINS = 10;

  private final Plan plan;
  private final Properties properties;

  /** Whether to look for slack and for exercised guards. */
  private final boolean thorough;

  private final Consumer<Fields> reply;
  private final Set<String> exercised = new HashSet<>();
  private final Map<String, Integer> examined = new HashMap<>();
  private final Map<String, Deque<State>> origins = new HashMap<>();
  private final Set<Object> faulty = new HashSet<>();

  Observer(Plan plan, Properties properties, boolean thorough, Consumer<Fields> reply) {
    this.plan = plan;
    this.properties = properties;
    this.thorough = thorough;
    this.reply = reply;
  }

  @Override
  public Function<Attempt.Run, Trail> see(int line, boolean silent, Attempt attempt) {
    Set<String> refused = new LinkedHashSet<>();
    Map<String, String> hollow = new HashMap<>();
    for (Walk walk : attempt.refused) {
      List<String> tested = testedBy(walk, attempt.state);
      refused.addAll(tested);
      if (tested.isEmpty()) hollow.computeIfAbsent(walk.call.name(), name -> walk.call.toString());
      else if (thorough) findExercisedGuards(attempt.state, walk.call, List.of(attempt.state));
    }
    Map<List<Attempt.Run>, Trail> junctions = new IdentityHashMap<>(1);
    return run -> {
      Trail trail = along(run, line, attempt.from.trail(), junctions);
      List<String> taken = new ArrayList<>();
      List<String> changed = new ArrayList<>();
      for (Walk.Step step : run.steps()) {
        remember(step.leaf(), step.from());
        taken.add(step.leaf());
        if (step.to().changedSince(step.from())) changed.add(step.leaf());
      }
      if (silent) return trail;
      Fields match =
          Fields.of("type", "match")
              .with("line", line)
              .with("case", attempt.explanation.id())
              .with("taken", taken)
              .with("changed", changed)
              .with("refused", refused)
              .with("hollow", hollow.isEmpty() ? null : hollow);
      Fields slack = thorough && run.last() != null ? examine(line, attempt, run) : null;
      return trail.then(slack == null ? List.of(match) : List.of(match, slack));
    };
  }

  /** Every way to the end of a run, with the properties that its steps break. */
  private Trail along(
      Attempt.Run run, int line, Trail start, Map<List<Attempt.Run>, Trail> junctions) {
    if (run.last() == null) return start;
    Trail from = run.before().isEmpty() ? start : junctions.get(run.before());
    if (from == null) {
      junctions.put(run.before(), from = new Trail());
      for (Attempt.Run earlier : run.before()) from.join(along(earlier, line, start, junctions));
    }
    return from.then(properties.brokenBy(line, run.last().from(), run.end(), true));
  }

  private void remember(String action, State origin) {
    Deque<State> states = origins.computeIfAbsent(action, name -> new ArrayDeque<>());
    if (states.peekFirst() != origin) states.addFirst(origin);
    if (states.size() > MAX_ORIGINS) states.removeLast();
  }

  /**
   * The operator of a refused call and the actions that the call tested: those that it got into, or
   * else the one that a guard kept it from. None if the next-state relation does not give an action
   * these arguments. A set that reads the state is a guard too, if it had them when the action was
   * taken before.
   */
  private List<String> testedBy(Walk refused, State state) {
    Walk.Call call = refused.call;
    List<String> tested = refused.entered();
    if (tested.isEmpty()) {
      Walk blind = Walk.blind(plan, state, call);
      if (!blind.isOffered()) blind = offeredEarlier(call);
      if (blind == null) return tested;
      tested = blind.entered();
    }
    tested.add(call.name());
    return tested;
  }

  private Walk offeredEarlier(Walk.Call call) {
    for (String action : origins.keySet()) {
      if (!plan.structure.reaches(call.term(), action)) continue;
      for (State origin : origins.get(action)) {
        Walk walk = Walk.blind(plan, origin, call);
        if (walk.isOffered()) return walk;
      }
    }
    return null;
  }

  /** Looks at the guards of the branches that a run did not take, and returns its slack or null. */
  private Fields examine(int line, Attempt attempt, Attempt.Run run) {
    if (run.before().isEmpty()
        && examined.merge(run.last().leaf(), 1, Integer::sum) <= MAX_EXAMINED_STEPS) {
      List<State> ends =
          Stream.concat(attempt.accepted.stream(), attempt.rejected.stream())
              .map(Attempt.Run::end)
              .toList();
      findExercisedGuards(attempt.state, run.call(), ends);
    }
    return attempt.rejected.stream()
        .filter(stray -> stray.call() == run.call())
        .findFirst()
        .map(stray -> new Diagnosis(attempt).ending(stray).with("type", "slack").with("line", line))
        .orElse(null);
  }

  /**
   * A line exercises a guard if without it the call could end somewhere new: the line would then be
   * too-permissive, or have slack.
   */
  private void findExercisedGuards(State state, Walk.Call call, List<State> ends) {
    for (Walk.Stop stop : Walk.deep(plan, state, call, Set.of()).stops) {
      String leaf = stop.branch().leaf();
      if (!stop.waivable() || leaf == null) continue;
      String guard = leaf + " " + stop.node().getUid();
      if (exercised.contains(guard)) continue;
      Walk without = Walk.deep(plan, state, call, Set.of(stop.node()));
      if (without.firstError().isEmpty()
          && without.steps.stream()
              .noneMatch(step -> ends.stream().allMatch(step.to()::changedSince))) continue;
      exercised.add(guard);
      reply.accept(
          Fields.of("type", "guard").with("leaf", leaf).with("at", Term.placeOf(stop.node())));
    }
  }

  @Override
  public void seeFault(int line, Attempt attempt) {
    Object source =
        attempt.fault.call() == null ? attempt.fault.operator() : attempt.fault.call().name();
    if (faulty.size() == MAX_FAULTS || !faulty.add(source)) return;
    Fields fault = new Diagnosis(attempt).error().with("type", "fault");
    reply.accept(fault.with("line", line).with("case", attempt.explanation.id()));
  }
}
