// Prints the model's turns of a run, or of one try of a comparison, as a recording for `--model replay/<file>`.
//   npx tsx scripts/record.ts runs/<id> > examples/election/turns.jsonl
import { toRecording } from '../agent/providers/replay.ts';
import { entriesOf, type JournalEntry } from '../agent/store/journal.ts';
import { readJournal } from '../agent/store/jsonl.ts';
import { layoutOf } from '../agent/store/store.ts';

const entries = readJournal<JournalEntry>(layoutOf(process.argv[2] ?? '.').transcript);
process.stdout.write(toRecording(entriesOf(entries, 'turn').map(({ turn }) => turn)));
