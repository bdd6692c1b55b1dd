package tlafit.explore;

import java.util.IdentityHashMap;
import java.util.Map;
import tlc2.util.FP64;
import tlc2.value.impl.IntValue;
import tlc2.value.impl.SetEnumValue;
import tlc2.value.impl.Value;

/** Hashes of values. A state shares most of its parts with the one before, so they are kept. */
final class Hashes {
  private static final int MOST_KEPT = 1 << 15;

  private final Map<Value, Long> kept = new IdentityHashMap<>();

  static long mix(long first, long second) {
    long mixed = (first * 0x9E3779B97F4A7C15L + second) * 0xBF58476D1CE4E5B9L;
    return (mixed ^ mixed >>> 31) * 0x94D049BB133111EBL ^ mixed >>> 29;
  }

  long of(Value value) {
    if (value instanceof IntValue number) return mix(1, number.val);
    Long known = kept.get(value);
    if (known != null) return known;
    long hash = 2;
    if (value instanceof SetEnumValue set && set.isNormalized()) {
      for (int i = 0; i < set.elems.size(); i++) hash = mix(hash, of(set.elems.elementAt(i)));
    } else hash = value.fingerPrint(FP64.New());
    if (kept.size() > MOST_KEPT) kept.clear();
    kept.put(value, hash);
    return hash;
  }
}
