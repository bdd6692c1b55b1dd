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

/** The steps of the spec that explain some traces. */
public final class Transitions {
  public final Set<State> starts = new LinkedHashSet<>();
  private final Plan plan;

  public Transitions(Evaluator evaluator, Json plan) {
    this.plan = new Plan(evaluator, plan);
  }

  /** Says whether every line matched. After a mismatch the states are a guess. */
  public boolean along(String file, boolean pastMismatches, Consumer<Transition> use) {
    Properties none = Properties.none(plan);
    Consumer<Fields> keep =
        record -> {
          if (record.get("step") instanceof Transition step) use.accept(step);
        };
    Replay replay = new Replay(plan, plan.linesOf(file), Transitions::see, none, keep);
    replay.candidates.forEach(candidate -> starts.add(candidate.state()));
    boolean matches = true;
    try {
      while ((matches || pastMismatches) && replay.position < replay.lines.size()) {
        matches &= replay.step();
      }
    } catch (Search.Overflow overflow) {
      replay.commit();
      return false;
    }
    return matches;
  }

  private static Function<Attempt.Run, Trail> see(int line, boolean silent, Attempt attempt) {
    return run -> {
      List<Fields> facts = new ArrayList<>();
      for (Walk.Step step : run.steps()) {
        Transition one =
            new Transition(
                step.leaf(), step.site(), run.call().arguments(), step.from(), step.to());
        facts.add(Fields.of("step", one));
      }
      return attempt.from.trail().then(facts);
    };
  }
}
