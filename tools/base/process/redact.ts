const SECRET_NAME =
  /(^|_)((API|ACCESS|PRIVATE)?KEYS?|(AUTH)?TOKENS?|SECRETS?|PASS(WORD|WD|PHRASE)?|PAT|CREDENTIALS?|AUTH|COOKIE|DSN)(_|$)/i;
/** Names such as SSH_AUTH_SOCK say where a secret is, and are not one. */
const LOCATION_NAME = /_(FILE|PATH|DIR|SOCK|PROVIDERS?)$|^TLAFIT_PASS_ENV$|^GIT_CONFIG_KEY_/i;
/** A shorter value, such as "true" or a local server's placeholder key, would blot out ordinary words. */
const MIN_SECRET_LENGTH = 8;
const URL_CREDENTIALS = /(?<=[a-z]:\/\/)[^\s/"'\\<>]{1,4096}@/gi;
const MASK = '[redacted]';

const isSecretName = (name: string) => SECRET_NAME.test(name) && !LOCATION_NAME.test(name);

function secretValues(): string[] {
  return Object.entries(process.env).flatMap(([name, value = '']) =>
    isSecretName(name) && value.trim().length >= MIN_SECRET_LENGTH ? [value.trim()] : [],
  );
}

/** Whether a variable is a secret, or quotes one outside a URL's credentials. */
export function holdsSecret(name: string, value: string): boolean {
  return isSecretName(name) || secretValues().some((secret) => withoutCredentials(value).includes(secret));
}

/** Removes the user and password from each URL in a text. */
export function withoutCredentials(text: string): string {
  return text.replace(URL_CREDENTIALS, '');
}

/** Masks this process's secrets, as written, in JSON or in a URL, and any URL's credentials. JSON stays valid. */
export function redact(text: string): string {
  const spellings = secretValues()
    .flatMap((secret) => [secret, JSON.stringify(secret).slice(1, -1), encodeURIComponent(secret)])
    // One secret may contain another.
    .sort((a, b) => b.length - a.length);
  return spellings
    .reduce((masked, secret) => masked.replaceAll(secret, MASK), text)
    .replace(URL_CREDENTIALS, (credentials) => (credentials === 'git@' ? credentials : `${MASK}@`));
}
