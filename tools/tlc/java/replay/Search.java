package tlafit.conform;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;

/**
 * Takes all candidates over one line, through the silent steps and the open intervals that may come
 * before it.
 */
final class Search {
  static final int MAX_CANDIDATES = 20_000;

  /** Decides what goes on the trail for one accepted run. */
  interface Witness {
    Witness NONE = (line, silent, attempt, run) -> List.of();

    List<Fields> see(int line, boolean silent, Attempt attempt, Attempt.Run run);

    /** An evaluation error that need not end in a mismatch. */
    default void seeFault(int line, Attempt attempt) {}
  }

  /**
   * More candidates than the limit. `silentCase` made the most of them, or is null if no silent
   * step made any.
   */
  static final class Overflow extends RuntimeException {
    final transient Collection<Candidate> candidates;
    final Integer silentCase;

    Overflow(Collection<Candidate> candidates, Integer silentCase) {
      this.candidates = candidates;
      this.silentCase = silentCase;
    }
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

  /**
   * The candidates after the line. `failures` receives each attempt that failed, with where it
   * started.
   */
  List<Candidate> advance(List<Candidate> candidates, BiConsumer<Candidate, Attempt> failures) {
    List<Candidate> next = new ArrayList<>();
    List<Candidate> waiting = new ArrayList<>();
    for (Candidate candidate : candidates) {
      if (!candidate.early().contains(line.index())) waiting.add(candidate);
      else {
        next.add(
            new Candidate(
                candidate.state(),
                without(candidate.early()),
                candidate.doubts(),
                candidate.trail()));
      }
    }
    List<Candidate> reached =
        line.cases().stream().allMatch(Plan.Case::ignore) ? waiting : reach(waiting);
    for (Plan.Case explanation : line.cases()) {
      for (Candidate from : explanation.ignore() ? waiting : reached) {
        Attempt.forEach(
            plan,
            explanation,
            from.state(),
            List.of(line.event()),
            attempt -> {
              if (attempt.fault != null) witness.seeFault(line.index(), attempt);
              if (attempt.matched()) {
                next.addAll(successors(from, from.early(), line.index(), false, attempt));
              } else failures.accept(from, attempt);
            });
      }
    }
    List<Candidate> distinct = Candidate.distinct(next);
    if (distinct.size() > MAX_CANDIDATES) throw overflow(distinct);
    return distinct;
  }

  private Set<Integer> without(Set<Integer> early) {
    Set<Integer> rest = new HashSet<>(early);
    rest.remove(line.index());
    return rest;
  }

  private List<Candidate> successors(
      Candidate from, Set<Integer> early, int index, boolean silent, Attempt attempt) {
    List<Candidate> successors = new ArrayList<>();
    for (Attempt.Run run : attempt.accepted) {
      Trail trail = from.trail().then(witness.see(index, silent, attempt, run));
      successors.add(new Candidate(run.end(), early, from.doubts(), trail));
    }
    return successors;
  }

  private List<Candidate> reach(List<Candidate> candidates) {
    if (open.isEmpty() && (plan.silent.isEmpty() || plan.maxSilent == 0)) return candidates;
    for (Candidate one : candidates) {
      add(new Candidate(one.state(), one.early(), one.doubts(), one.trail().then(List.of())), 0);
    }
    while (!queue.isEmpty()) {
      Reached from = queue.remove();
      if (from.silentSteps < plan.maxSilent) plan.silent.forEach(step -> takeSilent(from, step));
      open.forEach(later -> takeEarly(from.candidate, later));
    }
    return seen.values().stream().map(Reached::candidate).toList();
  }

  private void takeSilent(Reached reached, Plan.Case step) {
    Candidate from = reached.candidate;
    Attempt.forEach(
        plan,
        step,
        from.state(),
        List.of(),
        attempt -> {
          if (attempt.fault != null) witness.seeFault(line.index(), attempt);
          for (Candidate next : successors(from, from.early(), line.index(), true, attempt)) {
            if (!seen.containsKey(next.key())) growth.merge(step.id(), 1, Integer::sum);
            add(next, reached.silentSteps + 1);
          }
        });
  }

  private void takeEarly(Candidate from, Plan.Line later) {
    boolean threadIsReady =
        later.follows() < line.index() || from.early().contains(later.follows());
    if (!threadIsReady || from.early().contains(later.index())) return;
    Set<Integer> early = new HashSet<>(from.early());
    early.add(later.index());
    for (Plan.Case explanation : later.cases()) {
      Attempt.forEach(
          plan,
          explanation,
          from.state(),
          List.of(later.event()),
          attempt -> {
            if (attempt.matched()) {
              successors(from, early, later.index(), false, attempt).forEach(next -> add(next, 0));
            }
          });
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

  private Overflow overflow(Collection<Candidate> candidates) {
    Integer culprit =
        growth.entrySet().stream()
            .max(Map.Entry.comparingByValue())
            .map(Map.Entry::getKey)
            .orElse(null);
    return new Overflow(candidates, culprit);
  }
}
