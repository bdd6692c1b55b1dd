package tlafit.explore;

import java.util.List;
import java.util.SplittableRandom;

/** The draws of one explorer. */
record Dice(SplittableRandom random) {
  Dice(long seed) {
    this(new SplittableRandom(seed));
  }

  int below(int bound) {
    return random.nextInt(bound);
  }

  boolean chance(double probability) {
    return random.nextDouble() < probability;
  }

  double oneOf(double... options) {
    return options[below(options.length)];
  }

  <T> T oneOf(List<T> options) {
    return options.get(below(options.size()));
  }

  /** Each order of magnitude between the two is as likely as any other. */
  double between(double low, double high) {
    return low * Math.pow(high / low, random.nextDouble());
  }

  <T> T remove(List<T> options) {
    int last = options.size() - 1;
    T option = options.set(below(last + 1), options.get(last));
    options.remove(last);
    return option;
  }

  /** An index in proportion to its weight, or -1 when all are 0. */
  int weighted(double[] weights) {
    double total = 0;
    for (double weight : weights) total += weight;
    double left = random.nextDouble() * total;
    int last = -1;
    for (int i = 0; i < weights.length && left >= 0; i++) {
      if (weights[i] == 0) continue;
      left -= weights[i];
      last = i;
    }
    return last;
  }
}
