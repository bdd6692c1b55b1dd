package tlafit;

import java.util.Map;
import java.util.StringJoiner;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.LongAdder;

/** The steps of each action in one job. TlafitCoverage cannot hold them: TLC takes its methods for operators. */
public final class Steps {
  private static final Map<Integer, LongAdder> TAKEN = new ConcurrentHashMap<>();

  public static void count(int action) {
    LongAdder taken = TAKEN.get(action);
    (taken != null ? taken : TAKEN.computeIfAbsent(action, key -> new LongAdder())).increment();
  }

  /** An object from an action's number to its count. */
  static String json() {
    StringJoiner json = new StringJoiner(",", "{", "}");
    TAKEN.forEach((action, taken) -> json.add("\"" + action + "\":" + taken));
    return json.toString();
  }
}
