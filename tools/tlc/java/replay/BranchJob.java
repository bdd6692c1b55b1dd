package tlafit.replay;

import java.util.BitSet;
import java.util.List;
import java.util.function.Consumer;
import tlafit.Json;
import tlafit.Launcher;
import tlafit.Notes;
import tlafit.eval.Evaluator;
import tlafit.eval.Fields;
import tlafit.eval.Term;
import tlafit.eval.Transition;

/**
 * Says which outcomes of the spec's conditions each trace takes. It evaluates each step once more,
 * with both its states known, in a copy of its action that notes them. See
 * tools/conform/branches.ts.
 */
public final class BranchJob implements Launcher.Job {
  @Override
  public int run(Json request, Consumer<Object> reply) {
    Json plan = request.get("plan");
    Evaluator evaluator = Evaluator.load(request, plan.text("module"), plan.text("both"));
    Transitions transitions = new Transitions(evaluator, plan);
    Term relation = evaluator.call(evaluator.definition("TlafitNext"), List.of());
    String suffix = request.text("suffix");
    Notes.Branches notes = Notes.BRANCHES.get();
    for (String file : request.texts("files")) {
      BitSet taken = new BitSet();
      Consumer<Transition> note =
          step -> {
            Term copy = step.site() == null ? relation : evaluator.expandCopy(step.site(), suffix);
            notes.size = 0;
            if (copy != null && evaluator.valueOrNull(copy, step.from(), step.to()) != null) {
              taken.or(notes.outcomes());
            }
          };
      boolean conforms = transitions.along(file, true, note);
      reply.accept(
          Fields.of("conforms", conforms).with("outcomes", taken.stream().boxed().toList()));
    }
    return 0;
  }
}
