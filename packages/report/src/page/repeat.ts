import type { Report } from '../contents.js';
import { type Content, Markup, markup } from '../markup.js';
import type { Section } from './parts.js';

export function repeat({ comparison, provenance }: Report): Section {
  const { command, config, hashes, versions } = provenance;
  const facts = { Seed: comparison.seed, 'Fit seed': comparison.fitSeed, ...versions };
  const flags = command.split(/ (?=--)/).map((flag, i) => [i > 0 && ' ', markup`<span>${flag}</span>`]);
  return {
    id: 'repeat',
    title: 'Repeat this run',
    lead: 'The same command on the same files gives the same episodes and figures, with any number of threads.',
    body: markup`<pre id="command">${flags}</pre>${definitions(Object.entries(facts))}
      <h4>SHA-256</h4>${definitions([...hashes].map(([name, hash]) => [name, markup`<code>${hash}</code>`]))}
      <details><summary>The configuration</summary><pre>${json(config)}</pre></details>
      <details><summary>The results as JSON</summary><pre id="json">${json(comparison)}</pre></details>`,
  };
}

function definitions(entries: readonly (readonly [string, Content])[]): Content {
  return markup`<dl>${entries.map(([term, value]) => markup`<dt>${term}</dt><dd>${value}</dd>`)}</dl>`;
}

function json(value: unknown): Content {
  return JSON.stringify(value, null, 2)
    .split('\n')
    .map((line) => [line, new Markup('\n')]);
}
