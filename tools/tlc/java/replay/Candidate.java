package tlafit.replay;

import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import tlafit.eval.State;

/**
 * A state that explains a trace so far. `early` holds the later lines whose intervals let them take
 * effect already. `doubts` counts the mismatches at which it was guessed by believing the spec and
 * not the line.
 */
record Candidate(State state, Set<Integer> early, int doubts, Trail trail) {
  /** What decides a candidate's future. */
  record Key(State state, Set<Integer> early) {}

  Key key() {
    return new Key(state, early);
  }

  Candidate withoutPast() {
    return guess(state, 0);
  }

  Candidate guess(State next, int moreDoubts) {
    return new Candidate(next, early, doubts + moreDoubts, new Trail());
  }

  /** With a line added to the early ones, or taken out of them. */
  Candidate toggled(int line) {
    Set<Integer> lines = new HashSet<>(early);
    if (!lines.remove(line)) lines.add(line);
    return new Candidate(state, lines, doubts, trail);
  }

  /** With a trail of its own, which others can join. */
  Candidate forked() {
    return new Candidate(state, early, doubts, trail.then(List.of()));
  }

  /** Joins the candidates that have the same future, and keeps their order. */
  static List<Candidate> distinct(Collection<Candidate> candidates) {
    if (candidates.size() < 2) return List.copyOf(candidates);
    Map<Key, Candidate> distinct = new LinkedHashMap<>();
    for (Candidate one : candidates) distinct.merge(one.key(), one, Candidate::or);
    return List.copyOf(distinct.values());
  }

  private Candidate or(Candidate other) {
    Trail both = trail.then(List.of());
    both.join(other.trail);
    return new Candidate(state, early, Math.min(doubts, other.doubts), both);
  }
}
