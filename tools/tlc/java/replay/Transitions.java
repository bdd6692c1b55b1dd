package tlafit.replay;

import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import tlafit.Json;
import tlafit.eval.Evaluator;
import tlafit.eval.Fields;
import tlafit.eval.State;
import tlafit.eval.Transition;

/** The steps of the spec that explain some traces, each trace as far as its first mismatch. */
public final class Transitions {
  public final Set<State> starts = new LinkedHashSet<>();
  public final List<Transition> all = new ArrayList<>();

  /** `request` has a `plan`, and the `files` of the traces. */
  public Transitions(Evaluator evaluator, Json request) {
    Plan plan = new Plan(evaluator, request.get("plan"));
    Properties none = new Properties(plan, new Json(null), record -> {});
    Consumer<Fields> keep =
        record -> {
          if (record.get("step") instanceof Transition step) all.add(step);
        };
    for (String file : request.texts("files")) {
      Replay replay = new Replay(plan, plan.linesOf(file), Transitions::see, none, keep);
      replay.candidates.forEach(candidate -> starts.add(candidate.state()));
      try {
        boolean matches = true;
        while (matches && replay.position < replay.lines.size()) matches = replay.step();
      } catch (Search.Overflow overflow) {
        replay.commit();
      }
    }
  }

  private static Function<Attempt.Run, Trail> see(int line, boolean silent, Attempt attempt) {
    return run -> {
      List<Fields> facts = new ArrayList<>();
      for (Walk.Step step : run.steps()) {
        Transition one =
            new Transition(step.leaf(), run.call().arguments(), step.from(), step.to());
        facts.add(Fields.of("step", one));
      }
      return attempt.from.trail().then(facts);
    };
  }
}
