package tlafit.explore;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import tlafit.eval.Evaluator;
import tlafit.eval.Formula;
import tlafit.eval.State;
import tlc2.tool.TLCState;

/**
 * Tells what is new about a step, and where to go back to. Each view has an archive of its own: the
 * variables of a property, alone, in pairs and together; the pattern in which the property holds;
 * each other variable; and the branches that a step took.
 */
final class Novelty {
  private static final int MOST_PAIRS = 16;
  private static final int MOST_PATTERNS = 6;
  private static final int FEW_PLACES = 30;

  /** How many steps a behaviour may be longer, if it keeps one counter lower by one. */
  private static final double THRIFT = 10;

  // What each kind of view gets of the walks' starts.
  private static final double PATTERN_SHARE = 0.5;
  private static final double RANKED_SHARE = 0.45;
  private static final double OTHER_SHARE = 0.15;
  private static final double PATH_SHARE = 0.1;
  private static final double EXACT_SHARE = 0.05;
  private static final double STATE_SHARE = 0.1;

  /** The chance to press on with a property's variable that gains its values one by one. */
  private static final double CLIMB = 0.4;

  /** Up to this many, whole states are places too, so that a small model is soon covered. */
  private static final int FEW_STATES = 10_000;

  /** `guide` is the property that reads just these variables, or null. */
  private record View(
      int[] variables, boolean isRanked, Archive archive, Formula guide, Archive patterns) {}

  private final List<View> views = new ArrayList<>();
  private final List<Archive> archives = new ArrayList<>();
  private final List<Archive> ladders = new ArrayList<>();
  private final Archive paths = archive(PATH_SHARE);
  private final Archive states = archive(STATE_SHARE);
  private final int[] all = IntStream.range(0, TLCState.Empty.getVars().length).toArray();
  private final Views sights;
  private final Patterns patterns;
  private final int[] read;

  /** With many properties it draws some of the views, and the next one draws others. */
  Novelty(Evaluator evaluator, List<Formula> guides, Hashes hashes, Dice dice) {
    sights = new Views(hashes);
    patterns = new Patterns(evaluator);
    read = guides.stream().flatMapToInt(guide -> Arrays.stream(guide.reads)).distinct().toArray();
    List<Formula> some = some(guides, MOST_PATTERNS, dice);
    for (Formula guide : some) {
      Archive whole = archive(EXACT_SHARE / some.size());
      views.add(new View(guide.reads, false, whole, guide, archive(PATTERN_SHARE / some.size())));
    }
    Set<List<Integer>> groups = new LinkedHashSet<>();
    for (Formula guide : guides) {
      List<Integer> reads = Arrays.stream(guide.reads).sorted().boxed().toList();
      if (reads.size() > 1) groups.add(reads);
      for (int first : reads)
        for (int second : reads) if (first < second) groups.add(List.of(first, second));
    }
    List<List<Integer>> subsets = some(List.copyOf(groups), MOST_PAIRS, dice);
    for (int variable : read) subsets.add(List.of(variable));
    for (List<Integer> subset : subsets) {
      int[] variables = subset.stream().mapToInt(one -> one).toArray();
      add(variables, true, RANKED_SHARE / subsets.size());
      if (variables.length == 1) ladders.add(add(variables, false, EXACT_SHARE / read.length));
    }
    int[] others = Arrays.stream(all).filter(one -> !subsets.contains(List.of(one))).toArray();
    // A property of one or two variables says little of how they come to change.
    double share = read.length < 3 ? 4 * OTHER_SHARE : OTHER_SHARE;
    for (int variable : others) add(new int[] {variable}, true, share / others.length);
  }

  private static <T> List<T> some(List<T> all, int most, Dice dice) {
    List<T> some = new ArrayList<>(all);
    while (some.size() > most) dice.remove(some);
    return some;
  }

  private Archive add(int[] variables, boolean isRanked, double share) {
    Archive archive = archive(share);
    views.add(new View(variables, isRanked, archive, null, null));
    return archive;
  }

  private Archive archive(double share) {
    archives.add(new Archive(share));
    return archives.get(archives.size() - 1);
  }

  void note(Node node) {
    State state = node.state();
    State before = node.parent() == null ? null : node.parent().state();
    // Counters are bounded, so a behaviour that has used less of them has more left to do.
    double cost = node.depth();
    for (int variable : read) cost += THRIFT * sights.highestIn(variable, state);
    paths.visit(Hashes.mix(node.action(), node.outcomes().hashCode()), node, cost);
    if (states.size() < FEW_STATES) states.visit(sights.exactKeyOf(all, state), node, cost);
    for (View view : views) {
      if (before != null && !state.differsIn(view.variables, before)) continue;
      long key =
          view.isRanked
              ? sights.rankedKeyOf(view.variables, state)
              : sights.exactKeyOf(view.variables, state);
      if (!view.archive.visit(key, node, cost)) continue;
      if (view.guide != null) view.patterns.visit(patterns.of(view.guide, state), node, cost);
    }
  }

  /** How rare the steps since the last call were. The branches count about as much as the rest. */
  double settle() {
    double gain = 0;
    for (Archive archive : archives)
      gain += archive.settle() * (archive == paths ? 1 : archive.share);
    return gain;
  }

  /** An archive with few places gets less than its share, since they are soon worn out. */
  Node pick(Dice dice) {
    List<Archive> climbing = ladders.stream().filter(Archive::isClimbing).toList();
    if (!climbing.isEmpty() && dice.chance(CLIMB)) return dice.oneOf(climbing).pick(dice);
    double[] weights =
        archives.stream()
            .mapToDouble(one -> one.share * Math.min(one.size(), FEW_PLACES))
            .toArray();
    if (states.size() == FEW_STATES) weights[archives.indexOf(states)] = 0;
    return archives.get(dice.weighted(weights)).pick(dice);
  }
}
