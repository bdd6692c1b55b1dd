package tlafit.explore;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The places that one view of the states has shown, each with two behaviours to it. */
final class Archive {
  private static final int CONTESTANTS = 12;
  private static final int LONGEST_CLIMB = 100;
  private static final int PATIENCE = 24;
  private static final double NEWEST = 0.2;
  private static final double SPARE_COST = 30;
  private static final double MEAN_MEMORY = 0.95;

  private static final class Place {
    Node cheapest;

    /** What the view does not show, such as a setting or a message under way, may differ here. */
    Node latest;

    double cost;
    int wear;
  }

  /** Its share of the walks' starts. */
  final double share;

  private final Map<Long, Place> byKey = new HashMap<>();
  private final List<Place> places = new ArrayList<>();
  private int idlePicks;
  private double gain;
  private double meanGain;

  Archive(double share) {
    this.share = share;
  }

  int size() {
    return places.size();
  }

  /** Whether it has few places, and going back to them has lately led to more. */
  boolean isClimbing() {
    return places.size() < LONGEST_CLIMB && idlePicks < PATIENCE;
  }

  /** Whether the place is new. */
  boolean visit(long key, Node node, double cost) {
    Place place = byKey.get(key);
    boolean isNew = place == null;
    if (isNew) {
      byKey.put(key, place = new Place());
      places.add(place);
      idlePicks = 0;
    }
    if (isNew || cost < place.cost) {
      place.cheapest = node;
      place.cost = cost;
    }
    if (cost <= place.cost + SPARE_COST) place.latest = node;
    gain += 1 / Math.sqrt(++place.wear);
    return isNew;
  }

  /** How rare the places since the last call were, against what is usual. */
  double settle() {
    meanGain = MEAN_MEMORY * meanGain + (1 - MEAN_MEMORY) * gain;
    double relative = gain == 0 ? 0 : Math.log1p(gain / meanGain);
    gain = 0;
    return relative;
  }

  /** The least worn of a few places, which are sometimes drawn from the newest. */
  Node pick(Dice dice) {
    int among = dice.chance(NEWEST) ? (int) dice.between(1, places.size() + 1) : places.size();
    Place best = null;
    for (int i = 0; i < CONTESTANTS; i++) {
      Place place = places.get(places.size() - 1 - dice.below(Math.min(among, places.size())));
      if (best == null || place.wear < best.wear) best = place;
    }
    best.wear++;
    idlePicks++;
    return dice.chance(0.5) ? best.latest : best.cheapest;
  }
}
