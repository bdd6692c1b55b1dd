package tlafit;

import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.LongAdder;

/** What a search notes beside its states, in all its workers. TLC would take methods of TlafitNotes for operators. */
public final class Notes {
  private static final Map<Integer, LongAdder> COUNTERS = new ConcurrentHashMap<>();

  /** The action that was tried last. */
  public static volatile Integer tried;

  public static LongAdder counter(int number) {
    LongAdder counter = COUNTERS.get(number);
    return counter != null ? counter : COUNTERS.computeIfAbsent(number, key -> new LongAdder());
  }

  static Map<String, Object> all() {
    Map<String, Object> counters = new HashMap<>();
    COUNTERS.forEach((number, counter) -> counters.put(number.toString(), counter.sum()));
    Map<String, Object> all = new HashMap<>(Map.of("counters", counters));
    all.put("tried", tried);
    return all;
  }
}
