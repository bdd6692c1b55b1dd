package tlafit.replay;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import tlafit.eval.Fields;
import tlafit.eval.State;

/**
 * Follows one trace line by line, with every state that explains it so far, and goes on after a
 * mismatch.
 */
final class Replay {
  /** How many guesses that believe the spec are kept beside those that believe the trace. */
  private static final int MAX_DOUBTED = 8;

  /**
   * Wrong guesses multiply with each mismatch, and only cost later lines their match, so some can
   * be dropped.
   */
  private static final int MAX_GUESSES = 200;

  final List<Plan.Line> lines;

  /** The candidates before the line at `position`. */
  List<Candidate> candidates = List.of();

  int position;
  int mostCandidates;
  private final Plan plan;
  private final Search.Witness witness;
  private final Properties properties;
  private final Consumer<Fields> reply;

  /** For each line, the later lines whose intervals have begun by then. */
  final List<List<Plan.Line>> open = new ArrayList<>();

  Replay(
      Plan plan,
      List<Plan.Line> lines,
      Search.Witness witness,
      Properties properties,
      Consumer<Fields> reply) {
    this.plan = plan;
    this.lines = lines;
    this.witness = witness;
    this.properties = properties;
    this.reply = reply;
    lines.forEach(line -> open.add(new ArrayList<>(0)));
    for (Plan.Line line : lines) {
      for (int index = line.opens(); index < line.index(); index++) open.get(index).add(line);
    }
    if (!plan.windows) candidates = startsAt(lines.get(0));
  }

  List<Candidate> startsAt(Plan.Line line) {
    List<Candidate> starts = new ArrayList<>();
    for (State state : plan.starts.at(line)) {
      Trail trail = new Trail().then(properties.brokenAtStart(line.index(), state));
      starts.add(new Candidate(state, Set.of(), 0, trail));
    }
    return starts;
  }

  /** Takes the next line, and says whether it matched. */
  boolean step() {
    Plan.Line line = lines.get(position);
    boolean matched = plan.windows ? takeWindow(line) : take(line);
    mostCandidates = Math.max(mostCandidates, candidates.size());
    if (plan.windows || candidates.size() == 1 || position == lines.size() - 1) commit();
    position++;
    return matched;
  }

  private boolean takeWindow(Plan.Line line) {
    try {
      candidates = line.cases().isEmpty() ? List.of() : startsAt(line);
    } catch (Starts.Failure failure) {
      candidates = List.of();
      if (line.cases().stream().allMatch(one -> one.ignore() && one.when() == null)) return true;
      reply.accept(failure.json.with("type", "mismatch").with("line", line.index()));
      return false;
    }
    return take(line);
  }

  private boolean take(Plan.Line line) {
    List<Candidate> next =
        new Search(plan, witness, line, open.get(position)).advance(candidates, failed -> {});
    if (!next.isEmpty()) {
      candidates = withoutMostDoubted(next);
      return true;
    }
    commit();
    if (!plan.windows) properties.finish();
    recover(line);
    return false;
  }

  /**
   * Failed attempts are many and mostly of no interest, so they are made again here rather than
   * kept.
   */
  private void recover(Plan.Line line) {
    Map<Integer, List<Attempt>> byDoubts = new TreeMap<>();
    Consumer<Attempt> keep =
        failed ->
            byDoubts.computeIfAbsent(failed.from.doubts(), key -> new ArrayList<>()).add(failed);
    new Search(plan, Search.Witness.NONE, line, open.get(position)).advance(candidates, keep);
    Fields mismatch = Fields.of("type", "mismatch").with("line", line.index());
    List<Candidate> guesses = new ArrayList<>();
    Recovery recovery = new Recovery(plan, properties, line.index());
    for (List<Attempt> attempts : byDoubts.values()) {
      List<Attempt> furthest = Diagnosis.furthest(attempts);
      boolean isReported = guesses.isEmpty();
      if (isReported) mismatch.putAll(Diagnosis.ofClosest(furthest));
      guesses.addAll(recovery.guesses(oneForEachOriginIfNoneApplied(furthest)));
      if (isReported) mismatch.put("uncorrected", uncorrected(furthest.get(0), guesses));
    }
    reply.accept(mismatch);
    if (!guesses.isEmpty()) {
      candidates =
          withoutMostDoubted(Candidate.distinct(guesses)).stream().limit(MAX_GUESSES).toList();
      commit();
    }
  }

  /** The entries of `after` and `expect` on which even the first guess disagrees with the line. */
  private static List<String> uncorrected(Attempt attempt, List<Candidate> guesses) {
    State guess = Collections.min(guesses, Comparator.comparingInt(Candidate::doubts)).state();
    return Difference.after(attempt, guess).stream()
        .map(difference -> difference.operator().getName().toString())
        .toList();
  }

  /** Where no case applied there is an attempt for every choice, and the choice tells nothing. */
  private static List<Attempt> oneForEachOriginIfNoneApplied(List<Attempt> attempts) {
    if (attempts.get(0).stage != Attempt.Stage.WHEN) return attempts;
    Set<Candidate> seen = Collections.newSetFromMap(new IdentityHashMap<>());
    return attempts.stream().filter(attempt -> seen.add(attempt.from)).toList();
  }

  private static List<Candidate> withoutMostDoubted(List<Candidate> candidates) {
    if (candidates.size() == 1) return candidates;
    int least = candidates.stream().mapToInt(Candidate::doubts).min().orElseThrow();
    long trusted = candidates.stream().filter(candidate -> candidate.doubts() == least).count();
    return candidates.stream()
        .sorted(Comparator.comparingInt(Candidate::doubts))
        .limit(trusted + MAX_DOUBTED)
        .toList();
  }

  /** Reports what lies on the way to the present candidates, and starts their trails afresh. */
  void commit() {
    List<Trail> ends = candidates.stream().map(Candidate::trail).toList();
    int least = candidates.stream().mapToInt(Candidate::doubts).min().orElse(0);
    List<Trail> trusted =
        candidates.stream().filter(one -> one.doubts() == least).map(Candidate::trail).toList();
    Map<Object, Boolean> certainty = new HashMap<>();
    for (Fields fact : Trail.factsOn(ends)) {
      Object property = fact.get("property");
      if (property != null) {
        boolean certain =
            certainty.computeIfAbsent(
                property,
                name -> Trail.alwaysPasses(trusted, other -> name.equals(other.get("property"))));
        fact.put("certain", certain);
        if (certain) properties.drop(property);
      }
      reply.accept(fact);
    }
    candidates = candidates.stream().map(Candidate::withoutPast).toList();
  }
}
