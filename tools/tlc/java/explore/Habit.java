package tlafit.explore;

/**
 * Learns whether one kind of move should be eager, as the work that follows from a message should
 * and a timeout or a crash should not. Two things count: whether taking the move leaves nothing
 * more for it to do, and how twin walks fare that differ in whether it is eager.
 */
final class Habit {
  private static final double MEMORY = 0.999;
  private static final double LEAST_CHANCE = 0.03;
  private static final int TRIALS = 50;

  // These three are natural logarithms of the odds.
  private static final double PRIOR = -3;
  private static final double FOR_FINISHING = 2.5;
  private static final double FOR_EACH_DEVIATION = 1.5;

  private double evidence;
  private double variance = 1;
  private int trials;
  private int finished;

  double chance() {
    double finishing = (finished + 1.0) / (trials + 2);
    double deviations = evidence / Math.sqrt(variance);
    double against = Math.exp(-PRIOR - FOR_FINISHING * finishing - FOR_EACH_DEVIATION * deviations);
    return LEAST_CHANCE + (1 - 2 * LEAST_CHANCE) / (1 + against);
  }

  boolean wantsTrial() {
    return trials < TRIALS;
  }

  void noteTrial(boolean couldGoAgain) {
    trials++;
    if (!couldGoAgain) finished++;
  }

  /** `lead` is by how many standard deviations the eager twin did better than the other. */
  void noteTwins(double lead) {
    evidence = MEMORY * evidence + lead;
    variance = MEMORY * MEMORY * variance + 1;
  }
}
