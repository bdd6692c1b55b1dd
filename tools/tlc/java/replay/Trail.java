package tlafit.replay;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import tlafit.eval.Fields;

/**
 * The ways in which a candidate state was reached, with what was seen on each. Only what lies on
 * the way to a surviving candidate is reported, so a branch that a later line rules out leaves no
 * coverage, slack or violation. A trail that no other leads to is a start.
 */
final class Trail {
  /** Each fact is a record of the reply. */
  private record Edge(Trail from, List<Fields> facts) {}

  private final List<Edge> edges = new ArrayList<>(1);

  Trail then(List<Fields> facts) {
    Trail next = new Trail();
    next.edges.add(new Edge(this, facts));
    return next;
  }

  void join(Trail other) {
    edges.add(new Edge(other, List.of()));
  }

  static Set<Fields> factsOn(Collection<Trail> ends) {
    Set<Fields> facts = new LinkedHashSet<>();
    search(
        ends,
        edge -> {
          facts.addAll(edge.facts);
          return true;
        });
    return facts;
  }

  /** Whether every way to the ends has a fact of some kind on it. */
  static boolean alwaysPasses(Collection<Trail> ends, Predicate<Fields> kind) {
    return search(ends, edge -> edge.facts.stream().noneMatch(kind)).stream()
        .noneMatch(trail -> trail.edges.isEmpty());
  }

  private static Set<Trail> search(Collection<Trail> ends, Predicate<Edge> passable) {
    Set<Trail> seen = new HashSet<>(ends);
    Deque<Trail> open = new ArrayDeque<>(ends);
    while (!open.isEmpty()) {
      for (Edge edge : open.remove().edges) {
        if (passable.test(edge) && seen.add(edge.from)) open.add(edge.from);
      }
    }
    return seen;
  }
}
