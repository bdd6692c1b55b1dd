package tlafit.replay;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import tla2sany.semantic.ExprNode;
import tla2sany.semantic.OpDefNode;
import tlafit.Json;
import tlafit.Launcher;
import tlafit.eval.Evaluator;
import tlafit.eval.Fields;
import tlafit.eval.Term;
import tlafit.eval.Values;

/**
 * Replays traces against a harness with TLC's evaluator. Later requests can resume the job, to try
 * corruptions of the traces. tools/conform/replay/protocol.ts describes requests and replies.
 */
public final class Engine implements Launcher.Job {
  private static final Consumer<Fields> NOWHERE = record -> {};

  private final Map<String, Corruptions> replayed = new HashMap<>();
  private Consumer<Object> replies;
  private Plan plan;
  private volatile Replay current;

  @Override
  public int run(Json request, Consumer<Object> reply) {
    replies = reply;
    try {
      if (plan == null && !load(request)) return 0;
      for (Json trace : request.get("traces").map(one -> one)) serve(trace, request);
    } catch (Starts.Failure failure) {
      reply(failure.json.with("type", "noStart"));
    }
    return 0;
  }

  @Override
  public Map<String, Object> progress() {
    Replay replay = current;
    return Map.of("line", replay == null ? 0 : replay.position);
  }

  private void reply(Fields record) {
    replies.accept(record);
  }

  private void serve(Json trace, Json request) {
    current = null;
    reply(Fields.of("type", "trace").with("index", trace.number("index")));
    String file = trace.text("file");
    if (trace.has("corruptions")) corrupt(replayed.get(file), trace.get("corruptions"));
    else if (trace.has("inspect")) inspect(plan.linesOf(file), trace.get("inspect"));
    else check(file, request);
  }

  private boolean load(Json request) {
    Json json = request.get("plan");
    Evaluator evaluator;
    try {
      evaluator = Evaluator.load(request, json.text("module"), json.text("both"));
    } catch (RuntimeException | StackOverflowError error) {
      reply(Fields.of("type", "notLoaded").with("error", Evaluator.messageOf(error)));
      return false;
    }
    plan = new Plan(evaluator, json);
    for (ExprNode assumption : evaluator.brokenAssumptions()) {
      reply(Fields.of("type", "assumption").with("at", Term.placeOf(assumption)));
    }
    return true;
  }

  private void check(String file, Json request) {
    List<Plan.Line> lines = plan.linesOf(file);
    Corruptions corruptions = new Corruptions(plan, lines, this::reply);
    boolean thorough = request.flag("thorough");
    int spacing = request.number("checkpointSpacing");
    if (thorough) replayed.put(file, corruptions);
    Properties properties = new Properties(plan, request, this::reply);
    Observer observer = new Observer(plan, properties, thorough, this::reply);
    Replay replay = current = new Replay(plan, lines, observer, properties, this::reply);
    try {
      while (replay.position < lines.size()) {
        if (thorough && replay.position % spacing == 0) corruptions.saveCheckpoint(replay);
        if (!replay.step() && request.flag("firstMismatch")) break;
      }
    } catch (Search.Overflow overflow) {
      replay.commit();
      reply(overflow.json.with("line", replay.position));
    }
    properties.finish();
    reply(
        Fields.of("type", "end")
            .with("line", replay.position)
            .with("candidates", replay.mostCandidates));
  }

  private Replay unobserved(List<Plan.Line> lines, Consumer<Fields> reply) {
    Properties none = Properties.none(plan);
    return current = new Replay(plan, lines, Search.Witness.NONE, none, reply);
  }

  private void corrupt(Corruptions corruptions, Json copies) {
    try {
      corruptions.run(copies, unobserved(corruptions.lines, NOWHERE));
    } catch (Search.Overflow overflow) {
      // The plain check stopped at the same line, and has said so.
    }
  }

  private void inspect(List<Plan.Line> lines, Json question) {
    Replay replay = unobserved(lines, this::reply);
    Plan.Line line = lines.get(question.number("line"));
    OpDefNode operator = plan.evaluator.definition(question.text("operator"));
    Term asked = plan.evaluator.call(operator, List.of(line.event()));
    try {
      if (plan.windows) replay.position = line.index();
      while (replay.position < line.index()) replay.step();
      Set<String> before = values(asked, plan.windows ? replay.startsAt(line) : replay.candidates);
      replay.step();
      reply(
          Fields.of("type", "values")
              .with("before", before)
              .with("after", values(asked, replay.candidates)));
    } catch (Search.Overflow overflow) {
      reply(overflow.json);
    }
  }

  private Set<String> values(Term question, List<Candidate> candidates) {
    Set<String> values = new TreeSet<>();
    for (Candidate candidate : candidates) {
      if (candidate.doubts() > candidates.get(0).doubts()) continue;
      try {
        values.add(Values.whole(plan.evaluator.value(question, candidate.state())));
      } catch (RuntimeException | StackOverflowError error) {
        reply(Fields.of("type", "fault").with("error", Evaluator.messageOf(error)));
      }
    }
    return values;
  }
}
