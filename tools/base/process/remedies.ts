/** Why bubblewrap is refused on the machines where that is usual, and what lifts it. */
import { existsSync, readFileSync } from 'node:fs';

const setting = (name: string) => {
  const path = `/proc/sys/${name.replace('.', '/')}`;
  return existsSync(path) ? readFileSync(path, 'utf8').trim() : undefined;
};

const APPARMOR = 'kernel.apparmor_restrict_unprivileged_userns';
const SWITCHES = { 'kernel.unprivileged_userns_clone': 1, 'user.max_user_namespaces': 15_000 };
const DOCKER_FLAGS = ['seccomp', 'apparmor', 'systempaths']
  .map((name) => `--security-opt ${name}=unconfined`)
  .join(' ');

export const ON_WINDOWS =
  'tlafit does not run on Windows itself. Install WSL 2 (wsl --install), and run it there, with the repository in its file system.';

/** `refusal` is what bubblewrap printed. AppArmor lets it make a namespace and then do nothing in it. */
export function remedyFor(refusal: string): string {
  const isPowerless = /setting up uid map|RTM_NEWADDR|RTM_NEWLINK/.test(refusal);
  const isContainer = ['/.dockerenv', '/run/.containerenv'].some((path) => existsSync(path));
  if (isPowerless || (!isContainer && setting(APPARMOR) === '1')) {
    const lift = `sudo sysctl -w ${APPARMOR}=0`;
    return process.env.GITHUB_ACTIONS
      ? `GitHub's Ubuntu runners restrict user namespaces through AppArmor. Add a step before this one: ${lift}`
      : `Ubuntu 24.04 and later restrict user namespaces through AppArmor. Lift that with ${lift}, and put the setting in /etc/sysctl.d to keep it.`;
  }
  const off = Object.entries(SWITCHES).find(([name]) => setting(name) === '0');
  if (off) return `The kernel has user namespaces turned off. Turn them on with sudo sysctl -w ${off.join('=')}`;
  return `${isContainer ? 'This container forbids' : 'Docker and other containers forbid'} new namespaces. Start it with ${DOCKER_FLAGS}, or let it be the sandbox and pass --no-sandbox.`;
}
