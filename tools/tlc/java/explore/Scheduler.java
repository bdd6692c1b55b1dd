package tlafit.explore;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;
import tla2sany.semantic.SemanticNode;
import tlafit.eval.State;
import tlafit.eval.Values;
import tlafit.explore.Moves.Move;
import tlafit.explore.Stepper.Choice;
import tlc2.tool.StateVec;
import tlc2.value.impl.Value;

/**
 * Decides which step a walk takes next. Each walk draws a weight for each kind of move, and some
 * arguments to neglect, such as one node. A move that draws from a pool has a second weight, for
 * drawing any member at all, as when a message comes twice.
 */
final class Scheduler implements Stepper.Chooser {
  private static final double EAGER = 8;
  private static final double POOL_EAGER = 24;
  private static final double NEGLECTED = 0.001;

  /** In the other walks new members wait, so that the work of several inputs overlaps. */
  private static final double PROMPT_WALKS = 0.8;

  private final Moves moves;
  private final Stepper stepper;
  private final Hashes hashes;
  private final Dice dice;
  private final List<Habit> habits;
  private final boolean[] hasPool;

  /** A pool of numbers or names is a range of arguments, whose members are not used up. */
  private final boolean[] hasPlainPool;

  private final double[] weights;
  private Pools pools;
  private double tries;
  private Move move;
  private boolean drawsAny;

  Scheduler(Moves moves, Stepper stepper, Hashes hashes, Dice dice) {
    this.moves = moves;
    this.stepper = stepper;
    this.hashes = hashes;
    this.dice = dice;
    habits = Stream.generate(Habit::new).limit(moves.kinds()).toList();
    hasPool = new boolean[moves.kinds()];
    hasPlainPool = new boolean[moves.kinds()];
    weights = new double[2 * moves.all.size()];
  }

  /** Walks with the same `temper` differ only in which kinds are eager, which this returns. */
  boolean[] begin(Node start, long temper) {
    Dice own = new Dice(temper);
    boolean[] isEager = new boolean[habits.size()];
    double[] byKind = new double[2 * habits.size()];
    for (int kind = 0; kind < isEager.length; kind++) {
      isEager[kind] = dice.chance(habits.get(kind).chance());
      double usual = own.between(0.003, 0.5);
      double learnt = isEager[kind] ? EAGER : usual;
      boolean isQueue = hasPool[kind] && !hasPlainPool[kind];
      double prompt = own.chance(PROMPT_WALKS) ? POOL_EAGER : own.between(0.1, 3);
      byKind[2 * kind] = isQueue ? prompt : learnt;
      byKind[2 * kind + 1] = isQueue ? usual : hasPool[kind] ? learnt : 0;
    }
    List<Value> neglected = new ArrayList<>();
    for (double left = own.oneOf(0, 0, 0, 0, 1, 2); left > 0; left--) {
      own.oneOf(moves.all).arguments().stream().limit(1).forEach(neglected::add);
    }
    for (Move each : moves.all) {
      Value first = each.arguments().isEmpty() ? null : each.arguments().get(0);
      boolean isNeglected =
          first != null && neglected.stream().anyMatch(one -> Values.same(one, first));
      for (int any = 0; any < 2; any++) {
        weights[2 * each.index() + any] =
            byKind[2 * each.kind() + any] * (isNeglected ? NEGLECTED : 1);
      }
    }
    tries = own.oneOf(1, 32);
    pools = new Pools(start, hashes, own);
    return isEager;
  }

  /** `lead` is by how many standard deviations the first twin did better. */
  void learn(boolean[] first, boolean[] second, double lead) {
    for (int kind = 0; kind < first.length; kind++) {
      if (first[kind] != second[kind]) habits.get(kind).noteTwins(first[kind] ? lead : -lead);
    }
  }

  /** Null when no move was found to lead anywhere. */
  Node next(Node from) {
    double[] open = weights.clone();
    for (int index = dice.weighted(open); index >= 0; index = dice.weighted(open)) {
      move = moves.all.get(index / 2);
      drawsAny = index % 2 == 1;
      Node node = stepper.take(move, from, this);
      open[index] = 0;
      if (node == null) continue;
      Habit habit = habits.get(move.kind());
      if (habit.wantsTrial() && !hasPool[move.kind()])
        habit.noteTrial(stepper.take(move, node, this) != null);
      return node;
    }
    return null;
  }

  @Override
  public boolean choose(
      Choice choice, SemanticNode at, List<Value> options, Predicate<Value> take) {
    if (choice == Choice.POOL && !options.isEmpty()) {
      hasPool[move.kind()] = true;
      hasPlainPool[move.kind()] = Values.partsOf(options.get(0)) == null;
      if (!drawsAny) return pools.offer(move, options, take);
    }
    for (int tried = 0;
        !options.isEmpty() && (choice == Choice.DISJUNCT || tried < tries);
        tried++) {
      if (take.test(dice.remove(options))) return true;
    }
    return false;
  }

  @Override
  public int successor(StateVec successors, State from) {
    return dice.below(successors.size());
  }
}
