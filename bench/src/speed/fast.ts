// `predict` from a `--fast` bundle of ten photos a class, against OpenVINO on the same DINOv2-small at 224 pixels.
// Each side's time includes loading its model. OpenVINO only embeds the photos, and names none.
import { join } from 'node:path';
import { bundle, init } from '@fewfold/app';
import { type Split, silentReporter } from '@fewfold/core';
import { readSource, sourceOf } from '@fewfold/datasets';
import { Cache, hubModel } from '@fewfold/vision';
import { writeWithFolder } from '../harness/cifar.js';
import { inOwnProcess } from '../harness/job.js';
import type { Contest, Row } from '../harness/row.js';
import { SETS, supportSets } from '../photos/sets.js';

export const row: Row = async ({ scratch, threads, peer }) => {
  const saved = (folder: string, classes: Split): string => {
    for (const { name, images } of classes) {
      for (const source of images.map(sourceOf))
        writeWithFolder(join(scratch, folder, name, source.name.replaceAll('/', '~')), readSource(source));
    }
    return join(scratch, folder);
  };
  const contests: Contest[] = [];
  for (const name of ['blood', 'signs', 'grocery']) {
    const photos = await SETS[name]();
    const [support, test] = [saved(`${name}-train`, supportSets(photos, 10)[0]), saved(name, photos.test)];
    const config = join(scratch, `${name}.json`);
    const { path, revision = 'main' } = (await init({ support, config })).encoder;
    const graph = await hubModel(
      path,
      revision,
      join(new Cache(undefined, console.warn).folder, 'hub'),
      silentReporter,
    );
    const side = async (fast: boolean) => {
      const { out, choices } = await bundle({
        config,
        support,
        fast,
        keep: 0.9,
        out: join(scratch, `${name}-${fast}`),
      });
      console.error(`${name}: ${choices?.[0]}`);
      const run = () => inOwnProcess('predict', { bundle: out, images: [test], reject: false, threads });
      return { name: fast ? 'fewfold, `--fast`' : 'fewfold', run };
    };
    contests.push({
      work: `${photos.test.flatMap(({ images }) => images).length} photos of ${name}`,
      ours: await side(true),
      peers: [{ name: 'OpenVINO', run: () => peer('openvino_photos.py', graph, test) }, await side(false)],
    });
  }
  return contests;
};
