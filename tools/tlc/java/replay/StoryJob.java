package tlafit.replay;

import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import tlafit.Json;
import tlafit.Launcher;
import tlafit.eval.Evaluator;
import tlafit.eval.Fields;
import tlafit.eval.Formula;
import tlafit.eval.Formula.Part;
import tlafit.eval.State;
import tlafit.eval.Term;
import tlafit.eval.Values;
import tlc2.tool.TLCState;
import tlc2.value.impl.Value;

/**
 * Says what makes a property false, at the end of a counterexample or at a line of a trace. For a
 * trace it also gives the behaviour that leads there. See tools/conform/retell.ts.
 */
public final class StoryJob implements Launcher.Job {
  /** A step that explains a line, or a silent one before it. */
  private record Link(int line, boolean silent, Walk.Call call, Walk.Step step) {}

  /** States go by identity, so that a behaviour that passes a state twice is not cut short. */
  private final Map<State, Link> links = new IdentityHashMap<>();

  private Evaluator evaluator;
  private Formula formula;

  @Override
  public int run(Json request, Consumer<Object> reply) {
    String both = request.has("plan") ? request.get("plan").text("both") : null;
    evaluator = Evaluator.load(request, request.text("module"), both);
    if (request.has("property")) formula = new Formula(evaluator, request.get("property"));
    reply.accept(request.has("plan") ? ofTrace(request) : ofStates(request));
    return 0;
  }

  private Fields ofStates(Json request) {
    Term listed = evaluator.call(evaluator.definition(request.text("states")), List.of());
    List<String> variables = request.texts("variables");
    State before = null;
    State last = null;
    for (Value tuple : Values.partsOf(evaluator.value(listed, null))) {
      TLCState tlc = TLCState.Empty.createEmpty();
      for (int i = 0; i < variables.size(); i++) {
        tlc.bind(State.keyOf(State.indexOf(variables.get(i))), Values.partsOf(tuple)[i]);
      }
      before = last;
      last = new State(tlc, before);
    }
    return Fields.of("blame", blameOf(before, last));
  }

  private Fields ofTrace(Json request) {
    Plan plan = new Plan(evaluator, request.get("plan"));
    Properties none = Properties.none(plan);
    Search.Witness linking =
        (line, silent, attempt) ->
            run -> {
              for (Walk.Step step : run.steps()) {
                links.put(step.to(), new Link(line, silent, run.call(), step));
              }
              return attempt.from.trail();
            };
    Replay replay = new Replay(plan, plan.linesOf(request.text("file")), linking, none, any -> {});
    int line = request.number("line");
    // Later lines may rule out some of the states that explain this one.
    while (replay.position < replay.lines.size()
        && (replay.position <= line || replay.candidates.size() > 1)) replay.step();

    for (Candidate candidate : replay.candidates) {
      List<Link> way = wayTo(candidate.state());
      State start = way.isEmpty() ? candidate.state() : way.get(0).step.from();
      Fields blame = line == 0 ? blameOf(null, start) : null;
      int taken = 0;
      while (blame == null && taken < way.size()) {
        Link link = way.get(taken++);
        if (link.line == line) blame = blameOf(link.step.from(), link.step.to());
      }
      if (blame != null) return storyOf(way.subList(0, taken), request).with("blame", blame);
    }
    List<Link> way = wayTo(replay.candidates.get(0).state());
    return storyOf(way.stream().filter(link -> link.line <= line).toList(), request);
  }

  /** The steps that changed something, from the first. */
  private List<Link> wayTo(State end) {
    List<Link> way = new ArrayList<>();
    for (Link link = links.get(end); link != null; link = links.get(link.step.from())) {
      if (link.step.to().changedSince(link.step.from())) way.add(link);
    }
    Collections.reverse(way);
    return way;
  }

  private Fields storyOf(List<Link> way, Json request) {
    int earlier = way.size() > request.number("most") ? way.size() - request.number("last") : 0;
    List<Fields> steps = new ArrayList<>();
    for (Link link : way.subList(earlier, way.size())) {
      steps.add(
          Fields.of("line", link.silent ? null : link.line)
              .with("action", link.step.leaf() == null ? link.call.name() : link.step.leaf())
              .with("arguments", argumentsOf(link).stream().map(Values::whole).toList())
              .with("state", link.step.to().tlc.toString()));
    }
    String start = way.isEmpty() ? null : way.get(earlier).step.from().tlc.toString();
    return Fields.of("earlier", earlier).with("start", start).with("steps", steps);
  }

  private List<Value> argumentsOf(Link link) {
    if (link.step.site() == null) return link.call.arguments();
    try {
      return link.step.site().allArguments().stream()
          .map(argument -> evaluator.argument(argument, link.step.from()))
          .toList();
    } catch (RuntimeException primed) {
      return List.of();
    }
  }

  /** Null where the property holds. `from` is null for the first state. */
  private Fields blameOf(State from, State to) {
    if (formula == null) return null;
    Term term = formula.firstFalse(Part.STATE, to, null);
    if (term == null && from == null) term = formula.firstFalse(Part.FIRST_STATE, to, null);
    if (term != null) return new Explainer(evaluator, to, null).whyFalse(term).json();
    term = from == null ? null : formula.firstFalse(Part.STEP, from, to);
    return term == null
        ? null
        : new Explainer(evaluator, from, to).whyFalse(term.argument(0)).json();
  }
}
