// The plotting libraries load only when a page is asked for.
import type { page } from './page/page.js';
import type { auditPage } from './photos/audit.js';
import type { evaluationPage } from './photos/evaluation.js';

export const renderReport: typeof page = async (...args) => (await import('./page/page.js')).page(...args);

export const renderEvaluation: typeof evaluationPage = async (...args) =>
  (await import('./photos/evaluation.js')).evaluationPage(...args);

export const renderAudit: typeof auditPage = async (...args) =>
  (await import('./photos/audit.js')).auditPage(...args);
