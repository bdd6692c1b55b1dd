package tlafit.replay;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import tlafit.Json;
import tlafit.eval.Fields;

/**
 * Tries changed copies of a trace. Each branches off from the true replay where it first differs,
 * and runs beside it until it is rejected, until it has all the true candidates again and so never
 * can be, or for a limited stretch.
 */
final class Corruptions {
  private static final int LOOK_AHEAD = 100;
  private static final int MAX_SAVED_CANDIDATES = 100;

  /** In the copy, `lines` stand for the `count` lines from index `from`. */
  private static final class Copy {
    final int id;
    final int from;
    final int count;
    final List<Plan.Line> lines;

    /** The index of the true line at which the copy first can differ. */
    final int branchesAt;

    List<Candidate> candidates;

    Copy(Plan plan, Json json) {
      id = json.number("id");
      from = json.number("from");
      count = json.number("count");
      lines = json.get("lines").map(line -> plan.lineOf(from, line));
      branchesAt = lines.stream().mapToInt(Plan.Line::opens).min().orElse(from);
    }
  }

  final List<Plan.Line> lines;
  private final Plan plan;
  private final Consumer<Fields> reply;

  /** The candidates before some lines, so that a copy need not replay all that comes before it. */
  private final TreeMap<Integer, List<Candidate>> checkpoints = new TreeMap<>();

  private Replay replay;

  Corruptions(Plan plan, List<Plan.Line> lines, Consumer<Fields> reply) {
    this.plan = plan;
    this.lines = lines;
    this.reply = reply;
  }

  void saveCheckpoint(Replay first) {
    if (first.candidates.size() > MAX_SAVED_CANDIDATES) return;
    checkpoints.put(first.position, first.candidates.stream().map(Candidate::withoutPast).toList());
  }

  /** Moves the replay forward, as near to the line as it can without passing it. */
  private void skipTowards(int line) {
    Map.Entry<Integer, List<Candidate>> nearest = checkpoints.floorEntry(line);
    if (nearest == null || nearest.getKey() <= replay.position) return;
    replay.position = nearest.getKey();
    replay.candidates = nearest.getValue();
  }

  void run(Json corruptions, Replay fresh) {
    replay = fresh;
    List<Copy> running = new ArrayList<>();
    TreeMap<Integer, List<Copy>> waiting =
        corruptions.map(json -> new Copy(plan, json)).stream()
            .collect(
                Collectors.groupingBy(copy -> copy.branchesAt, TreeMap::new, Collectors.toList()));
    while (replay.position < lines.size() && !(waiting.isEmpty() && running.isEmpty())) {
      if (running.isEmpty()) skipTowards(waiting.firstKey());
      int index = replay.position;
      for (Copy copy : waiting.getOrDefault(index, List.of())) {
        copy.candidates = replay.candidates;
        running.add(copy);
      }
      waiting.remove(index);
      boolean matched = replay.step();
      running.removeIf(copy -> isDecided(copy, index, matched));
    }
  }

  private boolean isDecided(Copy copy, int index, boolean trueLineMatched) {
    // Beside a real mismatch, a rejection would prove nothing.
    if (!trueLineMatched) return index < copy.from + copy.count || decide(copy, false);
    try {
      if (index == copy.from) copy.lines.forEach(line -> take(copy, line));
      else if (index < copy.from || index >= copy.from + copy.count) take(copy, lines.get(index));
    } catch (Search.Overflow overflow) {
      return true;
    } catch (Starts.Failure failure) {
      return decide(copy, true);
    }
    if (copy.candidates.isEmpty()) return decide(copy, true);
    if (index < copy.from + copy.count - 1) return false;
    boolean isLast = plan.windows || index == lines.size() - 1 || index >= copy.from + LOOK_AHEAD;
    return (isLast || hasAllOf(copy.candidates, replay.candidates)) && decide(copy, false);
  }

  private void take(Copy copy, Plan.Line line) {
    List<Plan.Line> open = new ArrayList<>(replay.open.get(line.index()));
    if (copy.lines.size() == 1)
      open.replaceAll(one -> one.index() == copy.from ? copy.lines.get(0) : one);
    List<Candidate> from = plan.windows ? replay.startsAt(line) : copy.candidates;
    copy.candidates = new Search(plan, Search.Witness.NONE, line, open).advance(from, failed -> {});
  }

  /**
   * A lone candidate is compared by value, since its fingerprint would cost the whole size of a
   * state.
   */
  private static boolean hasAllOf(List<Candidate> candidates, List<Candidate> others) {
    if (candidates.size() < others.size()) return false;
    if (candidates.size() == 1) {
      Candidate only = candidates.get(0);
      return only.early().equals(others.get(0).early())
          && !only.state().changedSince(others.get(0).state());
    }
    return candidates.stream()
        .map(Candidate::key)
        .collect(Collectors.toSet())
        .containsAll(others.stream().map(Candidate::key).toList());
  }

  private boolean decide(Copy copy, boolean rejected) {
    reply.accept(Fields.of("type", "corruption").with("id", copy.id).with("rejected", rejected));
    return true;
  }
}
