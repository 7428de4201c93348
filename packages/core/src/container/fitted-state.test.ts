import { expect, it } from 'vitest';
import { cachedState, Trace } from './fitted-state.js';

it('opens nothing of an earlier fit that fitting anew would not, and remembers both fits', async () => {
  const fitted = cachedState(new Map());
  /** A fit reads a graph, and then a layer that only this graph has. */
  const run = async (graph) => {
    const [opened, fits] = [new Set(), []];
    const trace = new Trace(async ({ name }) => {
      opened.add(name);
      return name === 'graph' ? graph : name;
    });
    const fit = async () => {
      for (const name of ['graph', `layer of ${graph}`]) trace.add({ kind: 'graph', name });
      fits.push(graph);
      return Buffer.from(graph);
    };
    const bytes = await fitted({ label: '', identity: 'self', trace, fit });
    return [String(bytes), fits.length, [...opened], trace.inputs.length];
  };
  expect(await run('old')).toEqual(['old', 1, ['graph', 'layer of old'], 2]);
  expect(await run('new')).toEqual(['new', 1, ['graph', 'layer of new'], 2]);
  expect(await run('old')).toEqual(['old', 0, ['graph', 'layer of old'], 2]);
});
