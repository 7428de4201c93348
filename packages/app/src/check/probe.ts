// A probe holds images and what the original model made of them, so it tests preprocessing, graph and adapter at once.
import {
  compareScores,
  type Finding,
  type ImageRef,
  type Matrix,
  matrix,
  readJson,
  type Scorer,
  scoreTask,
  supportSet,
  validate,
} from '@fewfold/core';
import { imageFromBytes } from '@fewfold/datasets';
import type { Workspace } from '../workspace/workspace.js';

const list = (items: object) => ({ type: 'array', minItems: 1, items });
const IMAGES = list({ type: 'string' });
const NUMBERS = list(list({ type: 'number' }));
const schemaOf = (properties: object) => ({
  type: 'object',
  required: ['version', ...Object.keys(properties)],
  properties: { version: { const: 1 }, ...properties },
});
const SCORER_PROBE = schemaOf({ support: list(IMAGES), queries: IMAGES, scores: NUMBERS });
const ENCODER_PROBE = schemaOf({ images: IMAGES, embeddings: NUMBERS });

type ScorerProbe = { support: string[][]; queries: string[]; scores: number[][] };

const ENCODER_ADVICE = 'Check "preprocess", "output" and "pool".';
const SCORER_ADVICE = 'Check "preprocess", and options such as "distance" and "temperature".';

/** Compares the scorer's encoders, and then the scorer, with whichever probes the configuration names. */
export async function checkProbes(workspace: Workspace, scorer: Scorer): Promise<Finding> {
  const { config, models } = workspace;
  const read = <T>(path: string, schema: object): T =>
    validate<T>(schema, readJson(workspace.resolve(path), 'probe'), `the probe ${path}`);
  const findings: Finding[] = [];

  for (const { name } of await scorer.encoders()) {
    const { probe, flip, views } = config.encoders?.[name] ?? {};
    if (probe === undefined || flip || views) continue;
    const { images, embeddings } = read<{ images: string[]; embeddings: number[][] }>(probe, ENCODER_PROBE);
    const found = await (await models.encoder(name)).embed(imagesOf(images));
    const fault = `encoder "${name}" differs from the original`;
    findings.push(compareScores(found, matrixOf(embeddings), fault, ENCODER_ADVICE));
  }

  const probe = config.scorers?.[scorer.name]?.probe;
  if (probe !== undefined) {
    const { support, queries, scores } = read<ScorerProbe>(probe, SCORER_PROBE);
    const task = { support: supportSet(support.map(imagesOf)), queries: imagesOf(queries) };
    const found = await scoreTask(scorer.model, task);
    findings.push(
      compareScores(found, matrixOf(scores), 'its scores differ from the original', SCORER_ADVICE),
    );
  }
  return (
    findings.find(({ status }) => status === 'failed') ??
    findings[0] ?? {
      status: 'skipped',
      message: 'there are no saved scores from the original model to compare with',
    }
  );
}

function imagesOf(encoded: readonly string[]): ImageRef[] {
  return encoded.map((text, i) => imageFromBytes(Buffer.from(text, 'base64'), `${i + 1} of the probe`));
}

function matrixOf(rows: readonly number[][]): Matrix {
  return matrix(rows.length, rows[0].length, (row, col) => rows[row][col]);
}
