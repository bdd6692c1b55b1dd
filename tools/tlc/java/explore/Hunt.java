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
import tlafit.Launcher;
import tlafit.Notes;
import tlafit.eval.Evaluator;
import tlafit.eval.Fields;
import tlafit.eval.Formula;
import tlafit.eval.State;
import tlafit.eval.Term;
import tlc2.tool.TLCState;
import tlc2.util.IdThread;
import tlc2.value.RandomEnumerableValues;

/**
 * Looks for behaviours that break a property, with several explorers that share only what they
 * find. tools/search/hunt/explorer.ts describes the request and the replies.
 */
public final class Hunt implements Launcher.Job {
  private static final int KEPT_INITIAL_STATES = 5_000;
  private static final int SEEN_INITIAL_STATES = 200_000;
  private static final long BYTES_PER_STEP = 1_000;

  /** With this many errors, and more than one in ten steps, there is no getting past them. */
  private static final int MANY_ERRORS = 200;

  /** A property to break, or something to reach, which is stated as its own negation. */
  record Claim(Formula formula, boolean isProperty, AtomicBoolean isSettled) {}

  Evaluator evaluator;
  Term next;
  List<String> actions;
  List<Formula> constraints;
  List<Formula> guides;
  List<Claim> claims;
  final List<State> initial = new ArrayList<>();
  final LongAdder walks = new LongAdder();
  long stepsPerRound;

  /** When a shrinking has to end. It may go on after the walks have ended. */
  long lastMoment;

  private final LongAdder steps = new LongAdder();
  private final LongAccumulator depth = new LongAccumulator(Math::max, 0);
  private final Set<Integer> branches = ConcurrentHashMap.newKeySet();
  private final AtomicLong errors = new AtomicLong();
  private Consumer<Object> reply;
  private long deadline;
  private int wanted;
  private volatile boolean isDone;

  @Override
  public int run(Json request, Consumer<Object> reply) throws InterruptedException {
    this.reply = reply;
    Dice dice = new Dice(request.number("seed"));
    load(request, dice);
    deadline = System.nanoTime() + request.number("searchMs") * 1_000_000L;
    lastMoment = deadline + request.number("shrinkMs") * 1_000_000L;
    int workers = request.number("workers");
    stepsPerRound = Runtime.getRuntime().maxMemory() / BYTES_PER_STEP / workers;
    List<Thread> threads = new ArrayList<>();
    for (int id = 0; id < workers; id++) {
      Dice own = new Dice(dice.random().split());
      Thread thread = new IdThread(() -> new Explorer(this, own).run(), "explorer", id);
      thread.setUncaughtExceptionHandler((broken, error) -> giveUp(error));
      threads.add(thread);
      thread.start();
    }
    for (Thread thread : threads) thread.join();
    return 0;
  }

  private void load(Json request, Dice dice) {
    RandomEnumerableValues.setSeed(request.number("seed"));
    evaluator = Evaluator.load(request, request.text("module"), "TlafitBoth");
    if (!evaluator.brokenAssumptions().isEmpty())
      throw new IllegalStateException("An ASSUME fails.");
    next = evaluator.call(evaluator.definition("TlafitNext"), List.of());
    actions = request.texts("actions");
    constraints = request.get("constraints").map(json -> new Formula(evaluator, json));
    guides = request.get("guides").map(json -> new Formula(evaluator, json));
    claims =
        request
            .get("claims")
            .map(
                json ->
                    new Claim(
                        new Formula(evaluator, json),
                        json.flag("isProperty"),
                        new AtomicBoolean()));
    wanted = request.number("findings");
    int[] seen = {0};
    try {
      evaluator.tool.getInitStates(state -> sample(state, ++seen[0], dice));
    } catch (RuntimeException error) {
      if (seen[0] <= SEEN_INITIAL_STATES) throw error;
    }
  }

  /** Keeps an even sample of the initial states, and stops TLC when it has listed enough. */
  private Object sample(TLCState state, int number, Dice dice) {
    if (number > SEEN_INITIAL_STATES) throw new IllegalStateException("enough");
    int place = dice.below(number);
    if (number <= KEPT_INITIAL_STATES) initial.add(new State(state.copy(), null));
    else if (place < KEPT_INITIAL_STATES) initial.set(place, new State(state.copy(), null));
    return null;
  }

  boolean isOver() {
    return isDone || System.nanoTime() > deadline;
  }

  void count(Node node) {
    steps.increment();
    depth.accumulate(node.depth());
    Notes.counter(node.action()).increment();
    node.outcomes().stream().filter(one -> !branches.contains(one)).forEach(branches::add);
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

  private static Fields lead(String type, Claim claim, Node last) {
    List<Node> nodes = last.behaviour();
    return Fields.of("type", type)
        .with("name", claim == null ? null : claim.formula.name)
        .with("states", nodes.stream().map(node -> node.state().tlc.toString()).toList())
        .with("actions", nodes.stream().skip(1).map(Node::action).toList());
  }

  @Override
  public Map<String, Object> progress() {
    Map<String, Object> counts = Notes.all();
    counts.putAll(
        Map.of(
            "states",
            steps.sum(),
            "traces",
            walks.sum(),
            "depth",
            depth.get(),
            "branches",
            branches));
    return counts;
  }
}
