package tlafit;

import java.io.File;
import util.FilenameToStream;
import util.SimpleFilenameToStream;
import util.ToolIO;

/** Finds a job's modules in its folder, and leaves their Java to the job's class loader. */
public final class Modules implements FilenameToStream {
  /** Not a superclass, since the type that its `resolve` returns differs between versions of TLC. */
  private final FilenameToStream usual = new SimpleFilenameToStream();

  public static Modules of(Json request) {
    ToolIO.setUserDir(request.text("folder"));
    return new Modules();
  }

  /** Given any file for a class, TLC 1.8.0 would take it from the application's loader, which holds another job's. */
  @Override
  public File resolve(String name, boolean isModule) {
    return name.endsWith(".class") ? null : usual.resolve(name, isModule);
  }

  @Override
  public String getFullPath() {
    return usual.getFullPath();
  }

  @Override
  public boolean isStandardModule(String name) {
    return usual.isStandardModule(name);
  }
}
