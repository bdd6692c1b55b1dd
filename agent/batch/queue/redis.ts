import { Redis } from 'ioredis';
import { QUEUE_PASSWORD } from '../../../report/flags-schema.ts';
import { EnvironmentError, InputError, messageOf } from '../../../tools/base/errors.ts';

export const QUEUE_NAME = 'tlafit';
const RECONNECT_MS = 1_000;

/** A job carries little: the run's files, its task among them, lie in Redis under the job's id. */
export interface JobData {
  name: string;
  /** The batch's deadline. The worker keeps it even if the batch's own process has died. */
  until?: number;
}

export function keysOf(id: string) {
  const key = (name: string) => `${QUEUE_NAME}:run:${id}:${name}`;
  return {
    /** The files that a run only reads. */
    inputs: key('inputs'),
    /** The files that it writes, as of its last checkpoint. */
    checkpoint: key('checkpoint'),
    /** The one claim that may write checkpoints. */
    owner: key('owner'),
    /** Set when the batch wants the run to stop. */
    stop: key('stop'),
  };
}

/** Fails at once if Redis is not there. After that, commands wait for as long as it is away. */
export async function connect(url: string, progress?: (line: string) => void): Promise<Redis> {
  const address = URL.canParse(url) ? new URL(url) : undefined;
  if (!address?.host || !/^rediss?:$/.test(address.protocol)) {
    throw new InputError('The queue must be a Redis URL, such as redis://queue-host:6379');
  }
  address.password ||= encodeURIComponent(process.env[QUEUE_PASSWORD] ?? '');
  let connected = false;
  let failure: unknown;
  const redis = new Redis(address.href, {
    lazyConnect: true,
    maxRetriesPerRequest: null,
    retryStrategy: () => (connected ? RECONNECT_MS : null),
  });
  redis.on('error', (error) => {
    if (connected && !failure) progress?.(`Waiting for Redis at ${address.host}: ${messageOf(error)}`);
    failure = error;
  });
  redis.on('ready', () => {
    failure = undefined;
  });
  await redis.connect().catch((error) => {
    const cause = failure instanceof AggregateError ? failure.errors[0] : (failure ?? error);
    throw new EnvironmentError(`Cannot use Redis at ${address.host}: ${messageOf(cause)}`);
  });
  connected = true;
  return redis;
}
