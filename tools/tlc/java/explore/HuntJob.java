package tlafit.explore;

import java.util.Map;
import java.util.function.Consumer;
import tlafit.Json;
import tlafit.Launcher;
import tlafit.Notes;

/**
 * Hunts in each of a request's next-state relations in turn. tools/hunt/explorer.ts describes the
 * request and the replies.
 */
public final class HuntJob implements Launcher.Job {
  private volatile Hunt current;

  @Override
  public int run(Json request, Consumer<Object> reply) throws InterruptedException {
    Dice dice = new Dice(request.number("seed"));
    Ground ground = new Ground(request, dice);
    for (String relation : request.texts("relations")) {
      current = new Hunt(ground, relation, request, one -> reply.accept(one.with("in", relation)));
      current.run(dice);
    }
    return 0;
  }

  @Override
  public Map<String, Object> progress() {
    Map<String, Object> counts = Notes.all();
    Hunt hunt = current;
    if (hunt != null) counts.putAll(hunt.counts());
    return counts;
  }
}
