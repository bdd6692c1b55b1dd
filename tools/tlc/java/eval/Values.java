package tlafit.eval;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import tlc2.util.FP64;
import tlc2.value.impl.BoolValue;
import tlc2.value.impl.Enumerable;
import tlc2.value.impl.FcnRcdValue;
import tlc2.value.impl.IntValue;
import tlc2.value.impl.RecordValue;
import tlc2.value.impl.SetEnumValue;
import tlc2.value.impl.StringValue;
import tlc2.value.impl.TupleValue;
import tlc2.value.impl.Value;
import tlc2.value.impl.ValueEnumeration;
import tlc2.value.impl.ValueVec;
import util.UniqueString;

/** Makes, compares and shows TLC's values. */
public final class Values {
  private static final int MAX_WHOLE_LENGTH = 50_000;
  private static final int MAX_BRIEF_LENGTH = 2_000;
  private static final int MAX_BRIEF_MEMBERS = 12;
  private static final int FIRST_BRIEF_MEMBERS = 3;

  private Values() {}

  /** The value of a trace's JSON, in which `nothing` stands for null. */
  public static Value of(Object json, Value nothing) {
    if (json == null) return nothing;
    if (json instanceof Integer number) return IntValue.gen(number);
    if (json instanceof Boolean truth) return truth ? BoolValue.ValTrue : BoolValue.ValFalse;
    if (json instanceof String text) return new StringValue(text);
    if (json instanceof List<?> items) return new TupleValue(all(items, nothing));
    Map<?, ?> object = (Map<?, ?>) json;
    if (object.isEmpty()) return new TupleValue(new Value[0]);
    if (object.size() == 1 && object.get("$set") instanceof List<?> members) {
      return new SetEnumValue(all(members, nothing), false);
    }
    if (object.size() == 1 && object.get("$map") instanceof List<?> pairs) {
      return new FcnRcdValue(column(pairs, 0, nothing), column(pairs, 1, nothing), false);
    }
    UniqueString[] names =
        object.keySet().stream()
            .map(key -> UniqueString.uniqueStringOf((String) key))
            .toArray(UniqueString[]::new);
    return new RecordValue(names, all(new ArrayList<>(object.values()), nothing), false);
  }

  private static Value[] all(List<?> items, Value nothing) {
    Value[] values = new Value[items.size()];
    Arrays.setAll(values, i -> of(items.get(i), nothing));
    return values;
  }

  private static Value[] column(List<?> pairs, int index, Value nothing) {
    return all(pairs.stream().map(pair -> ((List<?>) pair).get(index)).toList(), nothing);
  }

  /** TLC's equality, without looking into the members that two sorted sets share. */
  public static boolean equal(Value a, Value b) {
    if (a == b) return true;
    if (!(a instanceof SetEnumValue first
        && b instanceof SetEnumValue second
        && first.isNormalized()
        && second.isNormalized())) return a.equals(b);
    if (first.elems.size() != second.elems.size()) return false;
    for (int i = 0; i < first.elems.size(); i++) {
      if (!equal(first.elems.elementAt(i), second.elems.elementAt(i))) return false;
    }
    return true;
  }

  /** Equality in which values that TLC refuses to compare, such as 1 and "a", differ. */
  public static boolean same(Value a, Value b) {
    try {
      return equal(a, b);
    } catch (RuntimeException incomparable) {
      return false;
    }
  }

  public static List<Value> members(Value set) {
    if (!(set instanceof Enumerable enumerable)) {
      throw new IllegalArgumentException("TLC cannot list the members of " + brief(set));
    }
    set.normalize();
    List<Value> members = new ArrayList<>();
    ValueEnumeration all = enumerable.elements();
    for (Value member = all.nextElement(); member != null; member = all.nextElement()) {
      members.add(member);
    }
    return members;
  }

  /** `function[argument]`, or null where there is no such thing. */
  public static Value select(Value function, Value argument) {
    try {
      return ((FcnRcdValue) function.toFcnRcd()).select(argument);
    } catch (RuntimeException notApplicable) {
      return null;
    }
  }

  public static Value select(Value value, List<Value> path) {
    for (Value step : path) value = select(value, step);
    return value;
  }

  /**
   * The member that agrees with a record or a tuple in the most places, or null if none agrees
   * anywhere.
   */
  public static Value nearest(Value value, Value set) {
    if (!(set instanceof SetEnumValue) || !(value.toFcnRcd() instanceof FcnRcdValue parts)) {
      return null;
    }
    List<Value> keys = members(parts.getDomain());
    Value nearest = null;
    long most = 0;
    for (Value member : members(set)) {
      long shared =
          keys.stream().filter(key -> same(parts.select(key), select(member, key))).count();
      if (shared > most) nearest = member;
      most = Math.max(most, shared);
    }
    return nearest;
  }

  /**
   * Normalises a variable's new value and forces its lazy parts, as TLC does when it stores a
   * state. Parts shared with the old value are skipped, so that a log or a network that grows does
   * not cost its whole size at each step.
   */
  public static Value settle(Value value, Value old) {
    if (value == old) return value;
    if (grewFrom(value, old)) return insertNew(((SetEnumValue) value).elems, old.size());
    Value[] parts = partsOf(value);
    if (parts == null) value.fingerPrint(FP64.New());
    else {
      value.normalize();
      Value[] oldParts = partsOf(old);
      for (int i = 0; i < parts.length; i++) {
        parts[i] = settle(parts[i], oldParts != null && i < oldParts.length ? oldParts[i] : null);
      }
    }
    return value;
  }

  public static Value[] partsOf(Value value) {
    if (value instanceof FcnRcdValue function) return function.values;
    if (value instanceof RecordValue record) return record.values;
    return value instanceof TupleValue tuple ? tuple.elems : null;
  }

  /** Whether a value is the unsorted union of a sorted set and more members. */
  public static boolean grewFrom(Value value, Value old) {
    if (!(value instanceof SetEnumValue set && old instanceof SetEnumValue base)) return false;
    if (set.isNormalized() || !base.isNormalized() || set.elems.size() < base.elems.size()) {
      return false;
    }
    for (int i = 0; i < base.elems.size(); i++) {
      if (set.elems.elementAt(i) != base.elems.elementAt(i)) return false;
    }
    return true;
  }

  private static Value insertNew(ValueVec members, int sortedCount) {
    List<Value> sorted = new ArrayList<>(members.size());
    for (int i = 0; i < sortedCount; i++) sorted.add(members.elementAt(i));
    for (int i = sortedCount; i < members.size(); i++) {
      Value member = settle(members.elementAt(i), null);
      int place = Collections.binarySearch(sorted, member, Value::compareTo);
      if (place < 0) sorted.add(-place - 1, member);
    }
    return new SetEnumValue(sorted.toArray(Value[]::new), true);
  }

  /** As TLA+, for a structural diff. */
  public static String whole(Value value) {
    try {
      value.deepNormalize();
    } catch (RuntimeException unordered) {
      // A set of values that cannot be compared is shown in the order in which it was made.
    }
    return clip(value.toString(), MAX_WHOLE_LENGTH);
  }

  /** As TLA+, with a large set cut down to its size and its first members. */
  public static String brief(Value value) {
    if (!(value instanceof SetEnumValue set) || set.elems.size() <= MAX_BRIEF_MEMBERS) {
      return clip(whole(value), MAX_BRIEF_LENGTH);
    }
    StringJoiner text = new StringJoiner(", ", "{", ", ... " + set.elems.size() + " members}");
    for (int i = 0; i < FIRST_BRIEF_MEMBERS; i++) text.add(brief(set.elems.elementAt(i)));
    return text.toString();
  }

  public static String clip(String text, int maxLength) {
    return text.length() <= maxLength ? text : text.substring(0, maxLength) + " ...";
  }
}
