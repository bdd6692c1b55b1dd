package tlafit;

import tlc2.value.impl.FcnRcdValue;
import tlc2.value.impl.Value;
import tlc2.value.impl.ValueExcept;

/** Called by the class that except-mend.ts changes. */
public final class Excepts {
  /** Applying an EXCEPT uses up its path, so this applies copies. */
  public static Value applied(FcnRcdValue function, ValueExcept[] shared) {
    ValueExcept[] own = new ValueExcept[shared.length];
    for (int i = 0; i < own.length; i++) own[i] = new ValueExcept(shared[i], shared[i].idx);
    return function.takeExcept(own);
  }
}
