package tlafit.explore;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import tlafit.eval.Values;
import tlafit.explore.Moves.Move;
import tlc2.value.impl.RecordValue;
import tlc2.value.impl.Value;

/**
 * What one walk makes of the sets that moves draw from, such as that of the messages. It offers
 * each member once, soon after it appears, so that old members do not crowd out new ones. Some it
 * loses or holds back: a share of all, and those that have a certain value in a certain field.
 */
final class Pools {
  private static final double NEVER = Double.POSITIVE_INFINITY;
  private static final int LONGEST_DELAY = 60;
  private static final int FILTER_DRAWS = 8;

  /** Time is counted in the scans of one move's pool. */
  private static final class Member {
    double due;
    double wait = 1;
    int lastSeen;
  }

  private record Filter(Object field, long value) {}

  private final Map<Long, Member> members = new HashMap<>();
  private final Map<Integer, Integer> scans = new HashMap<>();
  private final List<Filter> filters = new ArrayList<>();
  private final Hashes hashes;
  private final Dice dice;
  private final double loss;
  private final double delayed;

  /** The share that it offers of the unused members that are there when it starts. */
  private final double backlog;

  /** By how much the wait of a member grows each time that it leads to no step. */
  private final double backOff;

  private double filtersLeft;

  Pools(Node start, Hashes hashes, Dice dice) {
    this.hashes = hashes;
    this.dice = dice;
    loss = dice.oneOf(0, 0, 0.1, 0.3, 0.5);
    delayed = dice.oneOf(0, 0.5);
    backlog = dice.oneOf(0, 0.2, 1);
    backOff = dice.oneOf(2, 8, 1000);
    filtersLeft = dice.oneOf(0, 0, 0, 1, 2);
    for (Node node = start; node.move() != null; node = node.parent()) {
      if (node.drawn() == null) continue;
      members.computeIfAbsent(keyOf(node.move(), node.drawn()), key -> new Member()).due = NEVER;
    }
  }

  /** Offers the members that are due, until one is taken. */
  boolean offer(Move move, List<Value> pool, Predicate<Value> take) {
    for (; filtersLeft > 0 && pool.size() > 1; filtersLeft--) addFilter(pool);
    int scan = scans.merge(move.index(), 1, Integer::sum);
    List<Value> due = new ArrayList<>();
    for (Value value : pool) {
      long key = keyOf(move, value);
      Member member = members.get(key);
      // One that has left the pool and come back is another.
      if (member == null || member.lastSeen < scan - 1)
        members.put(key, member = admit(value, scan));
      member.lastSeen = scan;
      if (member.due <= scan) due.add(value);
    }
    while (!due.isEmpty()) {
      Value value = dice.remove(due);
      Member member = members.get(keyOf(move, value));
      boolean isTaken = take.test(value);
      member.due = isTaken ? NEVER : scan + (member.wait *= backOff);
      if (isTaken) return true;
    }
    return false;
  }

  private Member admit(Value value, int scan) {
    Member member = new Member();
    boolean isKept = dice.chance((1 - loss) * (scan == 1 ? backlog : 1));
    if (!isKept || filters.stream().anyMatch(filter -> matches(filter, value))) {
      member.due = dice.chance(delayed) ? scan + dice.below(LONGEST_DELAY) : NEVER;
    }
    return member;
  }

  private void addFilter(List<Value> pool) {
    for (int draw = 0; draw < FILTER_DRAWS; draw++) {
      Value sample = dice.oneOf(pool);
      Value[] parts = Values.partsOf(sample);
      if (parts == null || parts.length == 0) return;
      int part = dice.below(parts.length);
      Filter filter = new Filter(fieldOf(sample, part), hashes.of(parts[part]));
      if (pool.stream().allMatch(value -> matches(filter, value))) continue;
      filters.add(filter);
      return;
    }
  }

  private boolean matches(Filter filter, Value value) {
    Value[] parts = Values.partsOf(value);
    for (int i = 0; parts != null && i < parts.length; i++) {
      if (fieldOf(value, i).equals(filter.field)) return hashes.of(parts[i]) == filter.value;
    }
    return false;
  }

  private static Object fieldOf(Value whole, int part) {
    return whole instanceof RecordValue record ? record.names[part] : part;
  }

  private long keyOf(Move move, Value member) {
    return Hashes.mix(move.index(), hashes.of(member));
  }
}
