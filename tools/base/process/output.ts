import type { Readable } from 'node:stream';

export interface OutputRules {
  /** Caps all the output if it is kept, and otherwise each line. */
  maxBytes: number;
  keep: boolean;
  onLine(line: string): void;
  onFlood(): void;
}

/** Reads streams line by line, holding no more than the cap even if a line never ends. Returns what was kept so far. */
export function collectOutput(streams: Readable[], { maxBytes, keep, onLine, onFlood }: OutputRules): () => string {
  let kept = '';
  let heldBytes = 0;
  const deliver = (raw: string) => {
    const line = raw.endsWith('\r') ? raw.slice(0, -1) : raw;
    if (keep) kept += `${line}\n`;
    else heldBytes -= Buffer.byteLength(raw) + 1;
    onLine(line);
  };
  for (const stream of streams) {
    let partial = '';
    stream.setEncoding('utf8').on('data', (chunk: string) => {
      for (const piece of chunk.split(/(?<=\n)/)) {
        const room = maxBytes - heldBytes;
        if (room < 0) return;
        heldBytes += Buffer.byteLength(piece);
        partial += piece.slice(0, room);
        if (heldBytes > maxBytes) return onFlood();
        if (!piece.endsWith('\n')) continue;
        deliver(partial.slice(0, -1));
        partial = '';
      }
    });
    const flush = () => {
      if (partial === '') return;
      // Half a line from a flood is worth showing, and would only mislead a parser.
      if (heldBytes <= maxBytes) deliver(partial);
      else if (keep) kept += `${partial}\n`;
      partial = '';
    };
    // A process counts as done before a stream that has ended closes, and one that is destroyed never ends.
    stream.on('end', flush).on('close', flush);
  }
  return () => kept;
}
