package tlafit.replay;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.function.Function;
import tlafit.eval.Fields;
import tlafit.eval.State;

/**
 * Takes all candidates over one line, through the silent steps and the open intervals that may come
 * before it.
 */
final class Search {
  static final int MAX_CANDIDATES = 20_000;
  private static final int VARYING_SAMPLE = 200;

  /** Decides what goes on the trails. */
  interface Witness {
    Witness NONE = (line, silent, attempt) -> run -> new Trail();

    /** The trail at the end of each accepted run of an attempt that matched. */
    Function<Attempt.Run, Trail> see(int line, boolean silent, Attempt attempt);

    /** An evaluation error that need not end in a mismatch. */
    default void seeFault(int line, Attempt attempt) {}
  }

  /** More candidates than the limit. */
  static final class Overflow extends RuntimeException {
    final Fields json = Fields.of("type", "overflow").with("limit", MAX_CANDIDATES);
  }

  /** A candidate, and how many silent steps in a row led to it. */
  private record Reached(Candidate candidate, int silentSteps) {}

  private final Plan plan;
  private final Witness witness;
  private final Plan.Line line;

  /** The later lines whose intervals have begun. */
  private final List<Plan.Line> open;

  private final Map<Candidate.Key, Reached> seen = new LinkedHashMap<>();
  private final Deque<Reached> queue = new ArrayDeque<>();
  private final Map<Integer, Integer> growth = new HashMap<>();

  Search(Plan plan, Witness witness, Plan.Line line, List<Plan.Line> open) {
    this.plan = plan;
    this.witness = witness;
    this.line = line;
    this.open = open;
  }

  /** The candidates after the line. `failures` receives each attempt that failed. */
  List<Candidate> advance(List<Candidate> candidates, Consumer<Attempt> failures) {
    List<Candidate> next = new ArrayList<>();
    List<Candidate> waiting = new ArrayList<>();
    for (Candidate candidate : candidates) {
      if (!candidate.early().contains(line.index())) waiting.add(candidate);
      else next.add(candidate.toggled(line.index()));
    }
    List<Candidate> reached =
        line.cases().stream().allMatch(Plan.Case::ignore) ? waiting : reach(waiting);
    for (Plan.Case explanation : line.cases()) {
      for (Candidate from : explanation.ignore() ? waiting : reached) {
        take(explanation, from, line, next::add, failures);
      }
    }
    List<Candidate> distinct = Candidate.distinct(next);
    if (distinct.size() > MAX_CANDIDATES) throw overflow(distinct);
    return distinct;
  }

  /** Tries a case for the `event`, or a silent step if that is null. */
  private void take(
      Plan.Case explanation,
      Candidate from,
      Plan.Line event,
      Consumer<Candidate> successors,
      Consumer<Attempt> failures) {
    int index = (event == null ? line : event).index();
    Attempt.forEach(
        plan,
        explanation,
        from,
        event == null ? List.of() : List.of(event.event()),
        attempt -> {
          if (attempt.fault != null && index == line.index()) witness.seeFault(index, attempt);
          if (!attempt.matched()) {
            failures.accept(attempt);
            return;
          }
          Function<Attempt.Run, Trail> trails = witness.see(index, event == null, attempt);
          for (Attempt.Run run : attempt.accepted) {
            successors.accept(
                new Candidate(run.end(), from.early(), from.doubts(), trails.apply(run)));
          }
        });
  }

  private List<Candidate> reach(List<Candidate> candidates) {
    if (open.isEmpty() && (plan.silent.isEmpty() || plan.maxSilent == 0)) return candidates;
    candidates.forEach(candidate -> add(candidate.forked(), 0));
    while (!queue.isEmpty()) {
      Reached from = queue.remove();
      if (from.silentSteps < plan.maxSilent) plan.silent.forEach(step -> takeSilent(from, step));
      open.forEach(later -> takeEarly(from.candidate, later));
    }
    return seen.values().stream().map(Reached::candidate).toList();
  }

  private void takeSilent(Reached from, Plan.Case step) {
    Consumer<Candidate> use =
        next -> {
          if (!seen.containsKey(next.key())) growth.merge(step.id(), 1, Integer::sum);
          add(next, from.silentSteps + 1);
        };
    take(step, from.candidate, null, use, failed -> {});
  }

  private void takeEarly(Candidate from, Plan.Line later) {
    boolean threadIsReady =
        later.follows() < line.index() || from.early().contains(later.follows());
    if (!threadIsReady || from.early().contains(later.index())) return;
    for (Plan.Case explanation : later.cases()) {
      take(explanation, from, later, next -> add(next.toggled(later.index()), 0), failed -> {});
    }
  }

  private void add(Candidate candidate, int silentSteps) {
    Reached known = seen.get(candidate.key());
    if (known != null) {
      known.candidate.trail().join(candidate.trail());
      if (known.silentSteps <= silentSteps) return;
    }
    Reached reached = new Reached(known == null ? candidate : known.candidate, silentSteps);
    seen.put(candidate.key(), reached);
    queue.add(reached);
    if (seen.size() > MAX_CANDIDATES) {
      throw overflow(seen.values().stream().map(Reached::candidate).toList());
    }
  }

  /** Names the silent step that made the most candidates, and the variables that they differ in. */
  private Overflow overflow(List<Candidate> candidates) {
    Set<String> variables = new TreeSet<>();
    State first = candidates.get(0).state();
    for (int i = 0; i < candidates.size(); i += candidates.size() / VARYING_SAMPLE + 1) {
      for (int one : candidates.get(i).state().variablesThatDifferFrom(first)) {
        variables.add(State.nameOf(one));
      }
    }
    Overflow overflow = new Overflow();
    Integer culprit = growth.keySet().stream().max(Comparator.comparing(growth::get)).orElse(null);
    overflow.json.with("case", culprit).with("variables", variables);
    return overflow;
  }
}
