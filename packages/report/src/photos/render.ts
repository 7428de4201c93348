// The pages about a user's own photos. The plotting libraries load only when one is asked for.
import type { Reporter } from '@fewfold/core';
import type { Accuracies, Findings, Suspects } from './contents.js';

export type { Findings };

export async function renderEvaluation(
  result: Accuracies,
  findings: Findings,
  reporter: Reporter,
): Promise<string> {
  const { evaluationPage } = await import('./evaluation.js');
  return (await evaluationPage(result, findings, reporter)).source;
}

export async function renderAudit(
  suspects: Suspects,
  findings: Findings,
  reporter: Reporter,
): Promise<string> {
  const { auditPage } = await import('./audit.js');
  return (await auditPage(suspects, findings, reporter)).source;
}
