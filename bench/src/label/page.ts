import { type LabelOptions, label } from '@fewfold/app';
import type { LabelState } from '@fewfold/serve';

/** Answers the page's questions over HTTP, as a person would. Gives the last state, and each answer's seconds. */
export async function answerPage(
  options: Omit<LabelOptions, 'next'>,
  count: number,
  truthOf: (file: string) => string,
): Promise<{ state: LabelState; seconds: number[]; cpuSeconds: number[] }> {
  const { url, token, close } = await label({ ...options, port: 0 });
  const call = async (method: string, path: string): Promise<LabelState> => {
    const response = await fetch(`${url}/${path}`, { method, headers: { authorization: `Bearer ${token}` } });
    if (!response.ok) throw new Error(await response.text());
    return response.json();
  };
  try {
    let state = await call('GET', 'state');
    const [seconds, cpuSeconds]: number[][] = [[], []];
    while (seconds.length < count) {
      const [[{ file }], started, cpu] = [state.next, performance.now(), process.cpuUsage()];
      state = await call('POST', `answer?${new URLSearchParams({ file, class: truthOf(file) })}`);
      seconds.push((performance.now() - started) / 1000);
      const { user, system } = process.cpuUsage(cpu);
      cpuSeconds.push((user + system) / 1e6);
    }
    return { state, seconds, cpuSeconds };
  } finally {
    await close();
  }
}
