package tlafit;

import java.lang.management.ManagementFactory;
import java.lang.reflect.Field;
import java.rmi.NoSuchObjectException;
import java.rmi.server.UnicastRemoteObject;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import javax.management.MBeanServer;
import javax.management.ObjectName;
import tlc2.TLC;
import tlc2.TLCGlobals;
import tlc2.output.EC;
import tlc2.tool.ModelChecker;
import tlc2.tool.Simulator;

/** TLC's own {@code main} on the request's {@code module} and {@code args}, without its exit and its mail. */
public final class TlcJob implements Launcher.Job {
  private static final long WORKER_PATIENCE_MS = 200;

  @Override
  public int run(Json request, Consumer<Object> reply) throws Exception {
    TLC tlc = new TLC();
    String folder = request.text("folder");
    List<String> flags = new ArrayList<>(request.texts("args"));
    // From 1.8.0 on, TLC writes a spec for every counterexample, which nobody here would read.
    if (TLC.class.getResource("TraceExplorationSpec.class") != null) flags.add("-noGenerateSpecTE");
    flags.addAll(List.of("-tool", "-metadir", folder + "/states", folder + "/" + request.text("module") + ".tla"));
    if (!tlc.handleParameters(flags.toArray(new String[0]))) return 1;
    tlc.setResolver(Modules.of(request));
    return EC.ExitStatus.errorConstantToExitStatus(tlc.process());
  }

  @Override
  public Map<String, Object> progress() {
    Map<String, Object> counts = Notes.all();
    if (TLCGlobals.mainChecker instanceof ModelChecker checker) {
      counts.put("states", checker.getStatesGenerated());
      counts.put("distinctStates", checker.getDistinctStatesGenerated());
      counts.put("queue", checker.getStateQueueSize());
    } else if (TLCGlobals.simulator != null) {
      counts.put("states", simulated("numOfGenStates"));
      counts.put("traces", simulated("numOfGenTraces"));
    }
    return counts;
  }

  private static long simulated(String counter) {
    try {
      Field field = Simulator.class.getDeclaredField(counter);
      field.setAccessible(true);
      return ((Number) field.get(TLCGlobals.simulator)).longValue();
    } catch (ReflectiveOperationException renamed) {
      return 0;
    }
  }

  @Override
  public void release() throws Exception {
    if (TLCGlobals.mainChecker instanceof ModelChecker checker) {
      checker.theStateQueue.finishAll();
      try {
        UnicastRemoteObject.unexportObject(checker.theFPSet, true);
      } catch (NoSuchObjectException notExported) {
        // Newer versions export the set only when they run on several machines.
      }
    }
    MBeanServer beans = ManagementFactory.getPlatformMBeanServer();
    for (ObjectName name : beans.queryNames(new ObjectName("tlc2*:*"), null)) beans.unregisterMBean(name);
    awaitWorkers();
  }

  /** A worker that outlives its job could print into the next job's output. */
  private static void awaitWorkers() throws InterruptedException {
    Thread[] threads = new Thread[Thread.activeCount() * 2];
    for (int i = Thread.enumerate(threads) - 1; i >= 0; i--) {
      Thread thread = threads[i];
      if (thread.isDaemon() || thread.getClass().getClassLoader() != TlcJob.class.getClassLoader()) continue;
      thread.join(WORKER_PATIENCE_MS);
      if (thread.isAlive()) throw new IllegalStateException(thread + " outlives its job");
    }
  }
}
