package tlc2.module;

import tlafit.Notes;
import tlc2.value.impl.BoolValue;
import tlc2.value.impl.Enumerable;
import tlc2.value.impl.IntValue;
import tlc2.value.impl.SetEnumValue;
import tlc2.value.impl.TupleValue;
import tlc2.value.impl.Value;
import tlc2.value.impl.ValueVec;

/**
 * TLC finds this class by its name and package, and uses it for the operators of TlafitNotes.tla. TLC evaluates depth
 * first, so the action that a worker marked last is the one whose step it is now completing.
 */
public final class TlafitNotes {
  private static final int MOST_MEMBERS = 1000;
  private static final ThreadLocal<Value> MARK = new ThreadLocal<>();

  public static Value TlafitMark(Value action) {
    MARK.set(action);
    return BoolValue.ValTrue;
  }

  public static Value TlafitMarked(Value otherwise) {
    Value mark = MARK.get();
    return mark == null ? otherwise : mark;
  }

  public static Value TlafitCount(Value counter) {
    Notes.counter(((IntValue) counter).val).increment();
    return BoolValue.ValTrue;
  }

  public static Value TlafitCounted(Value counter) {
    return IntValue.gen(Notes.counter(((IntValue) counter).val).intValue());
  }

  public static Value TlafitTried(Value depth, Value action) {
    Notes.TRIED.put(((IntValue) depth).val, ((IntValue) action).val);
    return BoolValue.ValTrue;
  }

  /** Returns the condition, and notes the outcome `number` if it is true and the next if not. */
  public static Value TlafitBranch(Value number, Value condition) {
    if (condition instanceof BoolValue truth) Notes.BRANCHES.get().add(((IntValue) number).val + (truth.val ? 0 : 1));
    return condition;
  }

  public static Value TlafitNoted(Value any) {
    return IntValue.gen(Notes.BRANCHES.get().size);
  }

  /** Returns `holds`, and if that is false forgets the outcomes that were noted since there were `noted`. */
  public static Value TlafitKeep(Value noted, Value holds) {
    if (holds instanceof BoolValue truth && !truth.val) Notes.BRANCHES.get().size = ((IntValue) noted).val;
    return holds;
  }

  /** A set too large to list stands for those of its members that are among the tuples of `samples`, one for each type. */
  public static Value TlafitAmong(Value set, Value samples) {
    if (isListable(set)) return set;
    ValueVec members = new ValueVec();
    for (Value ofOneType : ((TupleValue) samples).elems) {
      try {
        for (Value sample : ((TupleValue) ofOneType).elems) if (set.member(sample)) members.addElement(sample);
      } catch (RuntimeException anotherType) {
        // TLC refuses to look for a string among numbers.
      }
    }
    return new SetEnumValue(members, false);
  }

  private static boolean isListable(Value set) {
    try {
      return set instanceof SetEnumValue || set instanceof Enumerable && set.size() <= MOST_MEMBERS;
    } catch (RuntimeException infinite) {
      return false;
    }
  }

  /** Equality as TLC applies it to states. Unlike {@code =}, it can compare a string with a number. */
  public static Value TlafitSame(Value a, Value b) {
    return a.fingerPrint(0) == b.fingerPrint(0) ? BoolValue.ValTrue : BoolValue.ValFalse;
  }
}
