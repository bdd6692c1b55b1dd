/** Delivers each numbered packet once and in order, holding those that come early. */
export class Receiver {
  private next = 0;
  private readonly early = new Set<number>();

  constructor(
    private readonly window: number,
    private readonly deliver: (packet: number) => void,
  ) {}

  receive(packet: number): boolean {
    if (packet < this.next || packet >= this.next + this.window) return false;
    this.early.add(packet);
    while (this.early.has(this.next)) this.pass(this.next);
    return true;
  }

  private pass(packet: number): void {
    this.early.delete(packet);
    this.next = packet + 1;
    this.deliver(packet);
  }
}
