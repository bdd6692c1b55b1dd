package tlafit.conform;

import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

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
    return new Candidate(state, early, doubts, Trail.start());
  }

  /** Joins the candidates that have the same future, and keeps their order. */
  static List<Candidate> distinct(Collection<Candidate> candidates) {
    if (candidates.size() < 2) return List.copyOf(candidates);
    List<Candidate> distinct = new ArrayList<>();
    Map<Key, Integer> places = new HashMap<>();
    for (Candidate candidate : candidates) {
      Integer place = places.putIfAbsent(candidate.key(), distinct.size());
      if (place == null) distinct.add(candidate);
      else {
        Candidate first = distinct.get(place);
        Trail both = first.trail.then(List.of());
        both.join(candidate.trail);
        distinct.set(
            place,
            new Candidate(
                first.state, first.early, Math.min(first.doubts, candidate.doubts), both));
      }
    }
    return distinct;
  }
}
