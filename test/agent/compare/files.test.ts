import { expect, it } from 'vitest';
import { filesFor } from '../../../agent/compare/contest.ts';
import { folderWith } from '../../support/folders.ts';

const counter = (name) => `package p\ntype ${name} struct { term int }\nfunc (s *${name}) Step() { s.term++ }\n`;

it.each([
  ['terms in lease.go', ['lease.go']],
  ['terms', ['lease.go', 'vote.go']],
])('a bare model is given the files that the focus names, or else the best: %s', async (focus, files) => {
  const root = folderWith({ 'lease.go': counter('Lease'), 'vote.go': counter('Vote') });
  expect((await filesFor(root, focus, {})).sort()).toEqual(files);
});
