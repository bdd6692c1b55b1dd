import { existsSync } from 'node:fs';
import { InputError } from '../../base/errors.ts';

const SCHEME = /^([a-z][a-z0-9+.-]*):\/\//i;
const SCP_FORM = /^[^/:\s]+:/;
const TRANSPORTS = ['https', 'http', 'ssh', 'git', 'file'];

/** Whether a source is a git URL, as opposed to a folder on this machine. */
export function isRemote(source: string): boolean {
  return SCHEME.test(source) || (SCP_FORM.test(source) && !existsSync(source));
}

/** A source as it may be shown and stored. An ssh URL keeps its user, which names an account and is no secret. */
export function publicUrl(source: string): string {
  return source.replace(/^([a-z][a-z0-9+.-]*:\/\/)([^/]*)@/i, (_, scheme: string, credentials: string) =>
    scheme === 'ssh://' ? `${scheme}${credentials.split(':')[0]}@` : scheme,
  );
}

/** Refuses a source or a ref that git, or ssh after it, could take for an option or a command. */
export function checkAddress(source: string, ref?: string): void {
  if (source.trim() === '') throw new InputError('the repository is empty: give a git URL or a folder');
  if (source.startsWith('-') || (isRemote(source) && /^([^/]*:\/\/)?([^/]*@)?-/.test(source))) {
    throw new InputError(`${publicUrl(source)} looks like a git option, not a repository`);
  }
  if (isRemote(source)) checkUrl(source);
  if (ref?.startsWith('-')) throw new InputError(`the ref ${ref} looks like a git option`);
  if (ref !== undefined && !/^[^\s:*+\p{Cc}][^\s:*\p{Cc}]*$/u.test(ref)) {
    throw new InputError(`the ref ${JSON.stringify(ref)} is not a branch, a tag or a commit`);
  }
}

function checkUrl(url: string): void {
  const transport = (SCHEME.exec(url) ?? /^([^/:]+)::/.exec(url))?.[1];
  if (transport !== undefined && !(TRANSPORTS.includes(transport) && SCHEME.test(url))) {
    throw new InputError(`the transport ${transport} is not supported: use one of ${TRANSPORTS.join(', ')}`);
  }
  // Such a URL is not repeated, since there is no telling where its password ends.
  if (/\p{Cc}/u.test(url) || (/^https?:/.test(url) && !URL.canParse(url))) {
    throw new InputError('the URL is not valid. Special characters in a password must be percent-encoded');
  }
}
