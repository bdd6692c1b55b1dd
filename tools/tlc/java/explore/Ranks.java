package tlafit.explore;

import java.util.HashMap;
import java.util.Map;
import java.util.TreeSet;
import tlafit.eval.Values;
import tlc2.value.impl.IntValue;
import tlc2.value.impl.RecordValue;
import tlc2.value.impl.SetEnumValue;
import tlc2.value.impl.Value;

/**
 * Hashes a variable's parts with each number replaced by its rank among those of the same field. So
 * a state looks the same when all its counters have moved on.
 */
final class Ranks {
  private final Map<Object, TreeSet<Integer>> numbers = new HashMap<>();
  private final Hashes hashes;
  int highest;

  Ranks(Value variable, Hashes hashes) {
    this.hashes = hashes;
    collect(variable, "");
  }

  private void collect(Value value, Object field) {
    if (value instanceof IntValue number) {
      highest = Math.max(highest, number.val);
      numbers.computeIfAbsent(field, name -> new TreeSet<>()).add(number.val);
    } else if (value instanceof SetEnumValue set) {
      for (int i = 0; i < set.elems.size(); i++) collect(set.elems.elementAt(i), field);
    } else {
      Value[] parts = Values.partsOf(value);
      for (int i = 0; parts != null && i < parts.length; i++)
        collect(parts[i], fieldOf(value, i, field));
    }
  }

  private static Object fieldOf(Value whole, int part, Object outer) {
    return whole instanceof RecordValue record ? record.names[part] : outer;
  }

  long of(Value value) {
    return of(value, "");
  }

  private long of(Value value, Object field) {
    if (value instanceof IntValue number) return numbers.get(field).headSet(number.val).size();
    long hash = 3;
    if (value instanceof SetEnumValue set) {
      for (int i = 0; i < set.elems.size(); i++)
        hash = Hashes.mix(hash, of(set.elems.elementAt(i), field));
      return hash;
    }
    Value[] parts = Values.partsOf(value);
    if (parts == null) return hashes.of(value);
    for (int i = 0; i < parts.length; i++)
      hash = Hashes.mix(hash, of(parts[i], fieldOf(value, i, field)));
    return hash;
  }
}
