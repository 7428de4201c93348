// The GBRFF paper's table and the findings of its supplement, on $FEWFOLD_SHARED/data/uci. Prints Markdown.
// Usage: npm run bench:uci [-- table | findings] [--threads N]
import { parseArgs } from 'node:util';
import { printFindings } from './uci/findings.js';
import { printTable } from './uci/table.js';

const { positionals, values } = parseArgs({
  allowPositionals: true,
  options: { threads: { type: 'string' } },
});
const [part] = positionals;
if (!process.env.FEWFOLD_SHARED || ![undefined, 'table', 'findings'].includes(part)) {
  console.error('Usage: FEWFOLD_SHARED=FOLDER npm run bench:uci -- [table | findings] [--threads N]');
  process.exit(2);
}
const threads = values.threads ? Number(values.threads) : undefined;
if (part !== 'findings') await printTable(threads);
if (part !== 'table') await printFindings(threads);
