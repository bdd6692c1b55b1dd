package tlafit.explore;

import java.lang.management.ManagementFactory;
import java.lang.management.MemoryPoolMXBean;
import java.lang.management.MemoryUsage;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.function.Predicate;
import tlafit.eval.Formula;
import tlafit.eval.Formula.Part;
import tlafit.eval.State;
import tlafit.eval.Values;
import tlc2.util.IdThread;

/** One worker of a hunt. It takes short walks, most of them from places that are seldom seen. */
final class Explorer {
  private static final int WALK_STEPS = 50;

  // The chances that a walk starts in an initial state, and where the last one ended.
  private static final double AFRESH = 0.05;
  private static final double ONWARD = 0.1;

  /** The chance that a walk starts anywhere on a trace, whether or not the place is rare. */
  private static final double TRACED = 0.2;

  /** Some versions of TLC count a state's level in 16 bits. */
  private static final int DEEPEST = 30_000;

  /** Where few of an action's many arguments fit, a limit of steps alone would not bound the work. */
  private static final int TRIES_PER_STEP = 100;

  private static final double VARIANCE_MEMORY = 0.95;
  private static final double FULL_HEAP = 0.7;
  private static final List<MemoryPoolMXBean> HEAPS =
      ManagementFactory.getMemoryPoolMXBeans().stream()
          .filter(
              pool ->
                  pool.isUsageThresholdSupported() && pool.isCollectionUsageThresholdSupported())
          .toList();

  private final Hunt hunt;
  private final Dice dice;
  private final Hashes hashes = new Hashes();
  private final Stepper stepper;
  private final Scheduler scheduler;
  private final Shrinker shrinker;
  private final Retracer retracer;
  private final BitSet outcomes = new BitSet();
  private Novelty novelty;

  /** A walk that cannot take a step counts as one, so that a limit ends those too. */
  private long steps;

  private double variance = 1;

  Explorer(Hunt hunt, Dice dice) {
    this.hunt = hunt;
    this.dice = dice;
    Moves moves = new Moves(hunt);
    stepper = new Stepper(hunt.ground.evaluator, moves, hunt.ground.constraints);
    retracer = new Retracer(hunt, moves, stepper);
    scheduler = new Scheduler(moves, stepper, hashes, dice);
    shrinker = new Shrinker(stepper, hunt.lastMoment);
  }

  void run() {
    List<Node> starts = new ArrayList<>();
    for (State state : hunt.ground.initial) {
      IdThread.setCurrentState(state.tlc);
      if (stepper.isWithin(null, state)) starts.add(Node.initial(state));
    }
    if (starts.isEmpty()) throw new IllegalStateException("It has no state to start from.");
    for (Node start : starts) check(start);
    List<Node> traced = retracer.nodesAfter(starts);
    hunt.tracedStates = Math.max(hunt.tracedStates, traced.size());
    traced.forEach(this::arrive);
    while (!isOver()) {
      round(starts, traced);
      if (isHeapFull()) System.gc();
    }
  }

  private boolean isOver() {
    return Math.max(steps, stepper.tries / TRIES_PER_STEP) >= hunt.mostSteps || hunt.isOver();
  }

  /** Fills the archives for as long as the memory allows. The habits outlast them. */
  private void round(List<Node> starts, List<Node> traced) {
    novelty = new Novelty(hunt.ground.evaluator, hunt.ground.guides, hashes, dice);
    traced.forEach(novelty::note);
    novelty.settle();
    long end = steps + hunt.stepsPerRound;
    Node last = null;
    do {
      if (last == null || dice.chance(AFRESH)) {
        last = dice.oneOf(starts);
        novelty.note(last);
        novelty.settle();
      } else if (!traced.isEmpty() && dice.chance(TRACED)) last = dice.oneOf(traced);
      else if (!dice.chance(ONWARD)) last = novelty.pick(dice);
      last = walkTwins(last);
    } while (steps < end && !isOver() && !isHeapFull());
    novelty = null;
  }

  private static boolean isHeapFull() {
    for (MemoryPoolMXBean heap : HEAPS) {
      MemoryUsage live = heap.getCollectionUsage();
      if (live.getMax() > 0 && live.getUsed() > FULL_HEAP * live.getMax()) return true;
    }
    return false;
  }

  /** Two walks from one start tell more about the habits than two from different ones. */
  private Node walkTwins(Node start) {
    long temper = dice.random().nextLong();
    boolean[] first = scheduler.begin(start, temper);
    walk(start);
    double lead = novelty.settle();
    boolean[] second = scheduler.begin(start, temper);
    Node last = walk(start);
    lead -= novelty.settle();
    variance = VARIANCE_MEMORY * variance + (1 - VARIANCE_MEMORY) * lead * lead + Double.MIN_NORMAL;
    scheduler.learn(first, second, lead / Math.sqrt(variance));
    return last;
  }

  private Node walk(Node start) {
    Node node = start;
    int end = Math.min(DEEPEST, start.depth() + WALK_STEPS);
    while (node.depth() < end && !isOver()) {
      Node next = step(node);
      if (next == null) break;
      node = next;
      steps++;
      novelty.note(node);
      arrive(node);
    }
    if (node == start) steps++;
    hunt.walks.increment();
    return node;
  }

  private Node step(Node from) {
    try {
      return scheduler.next(from);
    } catch (RuntimeException | StackOverflowError error) {
      Node attempt = stepper.attempt();
      fail(attempt.parent(), null, error, one -> shrinker.repeat(attempt, one) != null);
      return null;
    }
  }

  private void arrive(Node node) {
    hunt.count(node);
    BitSet taken = node.outcomes();
    for (int one = taken.nextSetBit(0); one >= 0; one = taken.nextSetBit(one + 1)) {
      if (!outcomes.get(one) && hunt.took(one)) tellWay(node, one);
    }
    outcomes.or(taken);
    check(node);
  }

  private void tellWay(Node last, int outcome) {
    List<Node> nodes = shrinker.shrink(last, one -> one.outcomes().get(outcome)).behaviour();
    List<List<String>> arguments = new ArrayList<>();
    for (Node node : nodes.subList(1, nodes.size())) {
      if (shrinker.repeat(node, node.parent()) == null) return;
      arguments.add(stepper.arguments().stream().map(Values::whole).toList());
    }
    hunt.led(outcome, nodes, arguments);
  }

  private Node shrunk(Node last, Predicate<Node> isFault) {
    return hunt.isMutant ? last : shrinker.shrink(last, isFault);
  }

  private void check(Node node) {
    for (Hunt.Claim claim : hunt.claims) {
      if (claim.isSettled().get()) continue;
      Predicate<Node> breaks = one -> breaks(one, claim.formula());
      try {
        if (!breaks.test(node) || claim.isSettled().getAndSet(true)) continue;
        if (claim.isProperty()) hunt.found(claim, shrunk(node, breaks));
        else hunt.reached(claim, node);
      } catch (RuntimeException | StackOverflowError error) {
        if (claim.isProperty()) fail(node, claim, error, breaks);
      }
    }
  }

  /** `evaluation` is what has thrown the error at that node. */
  private void fail(Node node, Hunt.Claim claim, Throwable error, Predicate<Node> evaluation) {
    if (!hunt.isFirstError()) return;
    Predicate<Node> throwsToo =
        one -> {
          try {
            evaluation.test(one);
            return false;
          } catch (RuntimeException | StackOverflowError again) {
            return true;
          }
        };
    hunt.failed(claim, shrunk(node, throwsToo), error);
  }

  private static boolean breaks(Node node, Formula formula) {
    State state = node.state();
    IdThread.setCurrentState(state.tlc);
    if (node.parent() == null) {
      return !formula.holds(Part.FIRST_STATE, state, null)
          || !formula.holds(Part.STATE, state, null);
    }
    State before = node.parent().state();
    return formula.isTouched(before, state)
        && (!formula.holds(Part.STATE, state, null) || !formula.holds(Part.STEP, before, state));
  }
}
