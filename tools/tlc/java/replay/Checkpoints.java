package tlafit.conform;

import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * The candidates at intervals along a replayed trace, so that a corruption need not replay all that
 * comes before it.
 */
final class Checkpoints {
  private static final int MAX_CANDIDATES = 100;

  final List<Plan.Line> lines;
  private final int spacing;
  private final TreeMap<Integer, List<Candidate>> saved = new TreeMap<>();

  Checkpoints(List<Plan.Line> lines, int spacing) {
    this.lines = lines;
    this.spacing = spacing;
  }

  void offer(Replay replay) {
    if (replay.position % spacing != 0 || replay.candidates.size() > MAX_CANDIDATES) return;
    saved.put(replay.position, replay.candidates.stream().map(Candidate::withoutPast).toList());
  }

  /** Moves a replay forward, as near to the line as it can without passing it. */
  void skipTowards(int line, Replay replay) {
    Map.Entry<Integer, List<Candidate>> nearest = saved.floorEntry(line);
    if (nearest == null || nearest.getKey() <= replay.position) return;
    replay.position = nearest.getKey();
    replay.candidates = nearest.getValue();
  }
}
