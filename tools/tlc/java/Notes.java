package tlafit;

import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.LongAdder;

/** What a search notes beside its states, in all its workers. TLC would take methods of TlafitNotes for operators. */
public final class Notes {
  private static final Map<Integer, LongAdder> COUNTERS = new ConcurrentHashMap<>();

  /** The action that was tried last at each depth. After an error, TLC goes through the depths above it again. */
  public static final Map<Integer, Integer> TRIED = new ConcurrentHashMap<>();

  public static LongAdder counter(int number) {
    LongAdder counter = COUNTERS.get(number);
    return counter != null ? counter : COUNTERS.computeIfAbsent(number, key -> new LongAdder());
  }

  static Map<String, Object> all() {
    return new HashMap<>(Map.of("counters", byNumber(COUNTERS), "tried", byNumber(TRIED)));
  }

  private static Map<String, Object> byNumber(Map<Integer, ? extends Number> notes) {
    Map<String, Object> json = new HashMap<>();
    notes.forEach((number, note) -> json.put(number.toString(), note.longValue()));
    return json;
  }
}
