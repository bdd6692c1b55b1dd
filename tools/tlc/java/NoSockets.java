package tlafit;

import java.io.IOException;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketException;
import java.rmi.server.RMISocketFactory;
import java.util.concurrent.Semaphore;

/** TLC exports its fingerprint set over RMI even when it runs alone, which would listen on every interface. */
public final class NoSockets extends RMISocketFactory {
  @Override
  public Socket createSocket(String host, int port) throws IOException {
    throw new SocketException("tlafit runs TLC without a network");
  }

  @Override
  public ServerSocket createServerSocket(int port) throws IOException {
    return new ServerSocket() {
      private final Semaphore closed = new Semaphore(0);

      @Override
      public int getLocalPort() {
        return 1;
      }

      @Override
      public Socket accept() throws IOException {
        closed.acquireUninterruptibly();
        throw new SocketException("closed");
      }

      @Override
      public void close() throws IOException {
        super.close();
        closed.release();
      }
    };
  }
}
