package tlafit.explore;

import tlafit.eval.State;
import tlafit.eval.Values;
import tlc2.tool.TLCState;
import tlc2.value.impl.RecordValue;
import tlc2.value.impl.SetEnumValue;
import tlc2.value.impl.Value;

/**
 * Hashes what some variables show of a state, exactly or by ranks. By ranks, functions on as many
 * points are read point by point in no order, so that it does not matter which process is which.
 */
final class Views {
  /** A set with more members is new at almost every change, so by ranks only its size counts. */
  private static final int MOST_MEMBERS = 8;

  /** What was last worked out for a variable. */
  private record Sight(Value value, long[] points, int highest) {}

  private final Sight[] sights = new Sight[TLCState.Empty.getVars().length];
  private final Hashes hashes;

  Views(Hashes hashes) {
    this.hashes = hashes;
  }

  long exactKeyOf(int[] variables, State state) {
    long key = 0;
    for (int variable : variables) key = Hashes.mix(key, hashes.of(state.get(variable)));
    return key;
  }

  long rankedKeyOf(int[] variables, State state) {
    long whole = 0;
    long[] joint = null;
    for (int variable : variables) {
      long[] own = sightOf(variable, state).points;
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
    return sightOf(variable, state).highest;
  }

  private Sight sightOf(int variable, State state) {
    Value value = state.get(variable);
    if (sights[variable] == null || sights[variable].value != value) {
      sights[variable] = sightOf(value);
    }
    return sights[variable];
  }

  private Sight sightOf(Value value) {
    if (value instanceof SetEnumValue set && set.elems.size() > MOST_MEMBERS) {
      return new Sight(value, new long[] {Integer.highestOneBit(set.elems.size())}, 0);
    }
    Value[] parts = value instanceof RecordValue ? null : Values.partsOf(value);
    if (parts == null) parts = new Value[] {value};
    Ranks ranks = new Ranks(value, hashes);
    long[] points = new long[parts.length];
    for (int i = 0; i < parts.length; i++) points[i] = ranks.of(parts[i]);
    return new Sight(value, points, ranks.highest);
  }
}
