package tlafit.eval;

import java.util.List;

/** The conjuncts that remain on a branch of the next-state relation. Null when none does. */
public record Rest(Term first, Rest more) {
  public static Rest of(List<Term> conjuncts, Rest more) {
    for (int i = conjuncts.size() - 1; i >= 0; i--) more = new Rest(conjuncts.get(i), more);
    return more;
  }
}
