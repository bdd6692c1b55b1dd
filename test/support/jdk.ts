/** Leaves out the optimising compiler and the parallel collector, which in a short run only cost time. */
export const QUICK_JVM = '-XX:TieredStopAtLevel=1 -XX:+UseSerialGC';

export const java = `java ${QUICK_JVM}`;
export const javac = `javac ${QUICK_JVM.replaceAll('-XX', '-J-XX')}`;
