package tlafit.explore;

import tlafit.eval.State;
import tlafit.eval.Values;
import tlc2.tool.TLCState;
import tlc2.value.impl.RecordValue;
import tlc2.value.impl.SetEnumValue;
import tlc2.value.impl.Value;

/**
 * Hashes what some variables show of a state. Functions on as many points are read point by point,
 * in no order, so that states look the same if they differ only in which process is which.
 */
final class Views {
  /** A set with more members is new at almost every change, so by ranks only its size counts. */
  private static final int MOST_MEMBERS = 8;

  /** What was last worked out for a variable. */
  private static final class Sight {
    Value value;
    long[] exact;
    long[] ranked;
    int highest;
  }

  private final Sight[] sights = new Sight[TLCState.Empty.getVars().length];
  private final Hashes hashes;

  Views(Hashes hashes) {
    this.hashes = hashes;
  }

  long keyOf(int[] variables, boolean isRanked, State state) {
    long whole = 0;
    long[] joint = null;
    for (int variable : variables) {
      long[] own = pointsOf(sightOf(variable, state), isRanked);
      if (joint == null && own.length > 1) joint = new long[own.length];
      if (joint != null && own.length == joint.length) {
        for (int i = 0; i < own.length; i++) joint[i] = Hashes.mix(joint[i], own[i]);
      } else for (long point : own) whole = Hashes.mix(whole, point);
    }
    if (joint != null) for (long point : joint) whole += point;
    return whole;
  }

  /** The largest number in a variable. */
  int highestIn(int variable, State state) {
    Sight sight = sightOf(variable, state);
    pointsOf(sight, true);
    return sight.highest;
  }

  private Sight sightOf(int variable, State state) {
    if (sights[variable] == null || sights[variable].value != state.get(variable)) {
      sights[variable] = new Sight();
      sights[variable].value = state.get(variable);
    }
    return sights[variable];
  }

  private long[] pointsOf(Sight sight, boolean isRanked) {
    long[] points = isRanked ? sight.ranked : sight.exact;
    if (points != null) return points;
    Value value = sight.value;
    if (isRanked && value instanceof SetEnumValue set && set.elems.size() > MOST_MEMBERS) {
      return sight.ranked = new long[] {Integer.highestOneBit(set.elems.size())};
    }
    Value[] parts = value instanceof RecordValue ? null : Values.partsOf(value);
    if (parts == null) parts = new Value[] {value};
    Ranks ranks = isRanked ? new Ranks(value, hashes) : null;
    points = new long[parts.length];
    for (int i = 0; i < parts.length; i++)
      points[i] = isRanked ? ranks.of(parts[i]) : hashes.of(parts[i]);
    if (!isRanked) return sight.exact = points;
    sight.highest = ranks.highest;
    return sight.ranked = points;
  }
}
