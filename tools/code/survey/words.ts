/** Lower-case words with one space between them: `sendVoteRPC` and `send_vote_rpc` are both `send vote rpc`. */
export function wordsOf(text: string): string {
  return text
    .replace(/(?<=[a-z\d])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])/g, ' ')
    .replace(/[^\p{L}\d]+/gu, ' ')
    .trim()
    .toLowerCase();
}

/** Matches any of these whole words or phrases in the output of `wordsOf`. */
export function anyWord(...alternatives: string[]): RegExp {
  return new RegExp(`\\b(${alternatives.join('|')})\\b`);
}
