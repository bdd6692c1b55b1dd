package tlafit;

import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.LongAdder;

/** What a search notes beside its states, in all its workers. TLC would take methods of TlafitNotes for operators. */
public final class Notes {
  private static final Map<Integer, LongAdder> COUNTERS = new ConcurrentHashMap<>();

  /** The action that was tried last at each depth. After an error, TLC goes through the depths above it again. */
  public static final Map<Integer, Integer> TRIED = new ConcurrentHashMap<>();

  public static final ThreadLocal<Branches> BRANCHES = ThreadLocal.withInitial(Branches::new);

  public static LongAdder counter(int number) {
    LongAdder counter = COUNTERS.get(number);
    return counter != null ? counter : COUNTERS.computeIfAbsent(number, key -> new LongAdder());
  }

  /** The outcomes of conditions that a thread has met in the step that it is taking. */
  public static final class Branches {
    private int[] met = new int[64];
    public int size;

    public void add(int outcome) {
      if (size == met.length) met = Arrays.copyOf(met, 2 * size);
      met[size++] = outcome;
    }

    public BitSet outcomes() {
      BitSet outcomes = new BitSet();
      for (int i = 0; i < size; i++) outcomes.set(met[i]);
      return outcomes;
    }
  }

  public static Map<String, Object> all() {
    return new HashMap<>(Map.of("counters", byNumber(COUNTERS), "tried", byNumber(TRIED)));
  }

  private static Map<String, Object> byNumber(Map<Integer, ? extends Number> notes) {
    Map<String, Object> json = new HashMap<>();
    notes.forEach((number, note) -> json.put(number.toString(), note.longValue()));
    return json;
  }
}
