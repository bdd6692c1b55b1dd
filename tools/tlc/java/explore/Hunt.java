package tlafit.explore;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.LongAccumulator;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Consumer;
import tlafit.Json;
import tlafit.Notes;
import tlafit.eval.Evaluator;
import tlafit.eval.Fields;
import tlafit.eval.Formula;
import tlafit.eval.Term;
import tlc2.util.IdThread;

/**
 * Looks for behaviours of one relation that break a property, with several explorers that share
 * only what they find.
 */
final class Hunt {
  private static final long BYTES_PER_STEP = 1_000;

  /** With this many errors, and more than one in ten steps, there is no getting past them. */
  private static final int MANY_ERRORS = 200;

  /** A property to break, or something to reach, which is stated as its own negation. */
  record Claim(Formula formula, boolean isProperty, AtomicBoolean isSettled) {
    Claim(Evaluator evaluator, Json json) {
      this(new Formula(evaluator, json), json.flag("isProperty"), new AtomicBoolean());
    }
  }

  final Ground ground;
  final Term next;
  final List<Claim> claims;

  /** Of a mutant it is only asked which properties it breaks, and not how. */
  final boolean isMutant;

  /** For each explorer. */
  final long mostSteps;

  final long stepsPerRound;

  /** When a shrinking has to end. It may go on after the walks have ended. */
  final long lastMoment;

  final LongAdder walks = new LongAdder();
  volatile int tracedStates;

  private final LongAdder steps = new LongAdder();
  private final LongAccumulator depth = new LongAccumulator(Math::max, 0);
  private final Set<Integer> branches = ConcurrentHashMap.newKeySet();
  private final Set<Integer> targets = ConcurrentHashMap.newKeySet();
  private final AtomicLong errors = new AtomicLong();
  private final Consumer<Fields> reply;
  private final long halfTime;
  private final long deadline;
  private final int workers;
  private int wanted;
  private volatile boolean isDone;

  Hunt(Ground ground, String relation, Json request, Consumer<Fields> reply) {
    Evaluator evaluator = ground.evaluator;
    this.ground = ground;
    this.reply = reply;
    next = evaluator.call(evaluator.definition(relation), List.of());
    claims = request.get("claims").map(json -> new Claim(evaluator, json));
    targets.addAll(request.get("targets").map(json -> (Integer) json.value()));
    isMutant = request.flag("areMutants");
    wanted = request.number("findings");
    workers = request.number("workers");
    mostSteps = request.has("steps") ? request.number("steps") / workers : Long.MAX_VALUE;
    stepsPerRound = Runtime.getRuntime().maxMemory() / BYTES_PER_STEP / workers;
    deadline = System.nanoTime() + request.number("searchMs") * 1_000_000L;
    halfTime = deadline - request.number("searchMs") * 500_000L;
    lastMoment = deadline + request.number("shrinkMs") * 1_000_000L;
  }

  void run(Dice dice) throws InterruptedException {
    List<Thread> threads = new ArrayList<>();
    for (int id = 0; id < workers; id++) {
      Dice own = new Dice(dice.random().split());
      Thread thread = new IdThread(() -> new Explorer(this, own).run(), "explorer", id);
      thread.setUncaughtExceptionHandler((broken, error) -> giveUp(error));
      threads.add(thread);
      thread.start();
    }
    for (Thread thread : threads) thread.join();
    reply.accept(Fields.of("type", "ended").with("isLate", !isDone && isOver()));
  }

  boolean isOver() {
    return isDone || System.nanoTime() > deadline;
  }

  boolean isHalfOver() {
    return isDone || System.nanoTime() > halfTime;
  }

  void count(Node node) {
    steps.increment();
    depth.accumulate(node.depth());
    Notes.counter(node.action()).increment();
  }

  /** Says whether the outcome is a target, which it then no longer is. */
  boolean took(int outcome) {
    branches.add(outcome);
    return targets.remove(outcome);
  }

  /**
   * Tells a way to a target, with each step's arguments. It serves for the others that it takes.
   */
  void led(int outcome, List<Node> nodes, List<List<String>> arguments) {
    List<Integer> outcomes = new ArrayList<>(List.of(outcome));
    nodes.forEach(node -> node.outcomes().stream().filter(targets::remove).forEach(outcomes::add));
    reply.accept(
        Fields.of("type", "way")
            .with("outcomes", outcomes)
            .with("start", nodes.get(0).state().tlc.toString())
            .with("actions", nodes.stream().skip(1).map(Node::action).toList())
            .with("arguments", arguments));
    if (targets.isEmpty()) isDone = true;
  }

  synchronized void found(Claim claim, Node last) {
    reply.accept(lead("violation", claim, last));
    if (--wanted == 0) isDone = true;
  }

  void reached(Claim claim, Node node) {
    reply.accept(
        Fields.of("type", "reached").with("name", claim.formula.name).with("depth", node.depth()));
  }

  /** Counts an error. Only the first is told. */
  boolean isFirstError() {
    long count = errors.incrementAndGet();
    if (count > MANY_ERRORS && count > steps.sum() / 10) isDone = true;
    return count == 1;
  }

  /** `claim` is null for an error in an action. */
  void failed(Claim claim, Node last, Throwable error) {
    reply.accept(lead("error", claim, last).with("error", Evaluator.messageOf(error)));
  }

  private void giveUp(Throwable error) {
    isDone = true;
    reply.accept(Fields.of("type", "unfit").with("error", Evaluator.messageOf(error)));
  }

  private Fields lead(String type, Claim claim, Node last) {
    List<Node> nodes = isMutant ? List.of() : last.behaviour();
    return Fields.of("type", type)
        .with("name", claim == null ? null : claim.formula.name)
        .with("states", nodes.stream().map(node -> node.state().tlc.toString()).toList())
        .with("actions", nodes.stream().skip(1).map(Node::action).toList());
  }

  Map<String, Object> counts() {
    return Fields.of("states", steps.sum())
        .with("traces", walks.sum())
        .with("depth", depth.get())
        .with("branches", branches)
        .with("tracedStates", tracedStates);
  }
}
