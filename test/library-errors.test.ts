import { compare, evaluate, fitGbrff, InputError } from 'fewfold';
import { expect, it, vi } from 'vitest';
import { petProject } from './support/pets.js';

const { toy, support } = await petProject();

it('an error of the library names the option for each flag that it mentions', async () => {
  const error = await compare({ ...toy.options, saveEpisodes: toy.options.config }).catch((error) => error);
  expect(error).toBeInstanceOf(InputError);
  expect(error.message).toMatch(
    /another path\. In the library, --save-episodes is the option "saveEpisodes"\.$/,
  );
  await expect(evaluate({ ...toy.options, support, keep: 7 })).rejects.toThrow('--keep is the option "keep"');
});

it('the name of a file is not taken for a flag, and the command line names only flags', async () => {
  await expect(compare({ config: toy.path('my --own.json') })).rejects.toThrow(
    /In the library, --config is the option "config"\.$/,
  );
  const { stderr } = toy.run('compare', '--save-episodes', 'adapters.json');
  expect(stderr).toMatch(/Give it another path\.\s*$/);
});

it('fitGbrff warns of an option that its variant does not have', () => {
  const warn = vi.spyOn(process, 'emitWarning').mockImplementation(() => {});
  const rows = [[0], [1], [2], [3]];
  fitGbrff(rows, [0, 0, 1, 1], { rounds: 2, lambda: 0.5 });
  fitGbrff(rows, [0, 0, 1, 1], { rounds: 2, cost: 3 });
  expect(warn.mock.calls).toEqual([['"cost" has no effect on gbrff2.']]);
});
