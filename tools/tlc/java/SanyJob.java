package tlafit;

import java.io.BufferedOutputStream;
import java.io.File;
import java.io.FileOutputStream;
import java.io.PrintStream;
import java.lang.reflect.Method;
import tla2sany.xml.XMLExporter;
import util.ToolIO;

/** Parses the module in the first argument, prints SANY's messages, and writes the tree as XML to the second. */
public final class SanyJob implements Launcher.Job {
  @Override
  public int run(String[] args) throws Exception {
    File module = new File(args[0]);
    ToolIO.setUserDir(module.getParent());
    // Without -o the exporter fetches a schema over HTTP.
    String[] flags = {"-o", module.getName()};
    try (PrintStream xml = new PrintStream(new BufferedOutputStream(new FileOutputStream(args[1])), false, "UTF-8")) {
      System.setOut(xml);
      try {
        // From 1.8.0 on, `main` ends the JVM. `run` does its work, and writes the tree where messages used to go.
        Method run = XMLExporter.class.getMethod("run", String[].class);
        ToolIO.out = xml;
        return (Integer) run.invoke(null, (Object) flags);
      } catch (NoSuchMethodException older) {
        XMLExporter.main(flags);
        return 0;
      }
    }
  }

  @Override
  public String progress() {
    return "{}";
  }

  @Override
  public void release() {}
}
