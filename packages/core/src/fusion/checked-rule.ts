import { messageWithPlace } from '../container/attribute-errors.js';
import type { Provided } from '../container/registry.js';
import { InputError } from '../errors.js';
import type { FusionRule } from '../plugin.js';

/** A third party's rule is held to its contract, and named when it fails. */
export function checkedRule(name: string, { value: rule, provider }: Provided<FusionRule>): FusionRule {
  if (provider.builtIn) return rule;
  const refusal = (fault: string, cause?: unknown) =>
    new InputError(`fusion rule "${name}" of plug-in "${provider.plugin.name}": ${fault}`, { cause });
  const run = <T>(work: () => T): T => {
    try {
      return work();
    } catch (cause) {
      throw refusal(messageWithPlace(cause), cause);
    }
  };
  return {
    fit(episodes) {
      const parameters = run(() => rule.fit?.(episodes) ?? []);
      if (Array.isArray(parameters) && parameters.every(Number.isFinite)) return parameters;
      throw refusal('"fit" must return an array of finite numbers.');
    },
    fuse(members, parameters) {
      const fused = run(() => rule.fuse(members, parameters));
      const { cols, data } = members[0].scores;
      const hasShape = fused?.cols === cols && fused.data?.length === data.length;
      if (hasShape && fused.data.every(Number.isFinite)) return fused;
      throw refusal('"fuse" must return a matrix of finite numbers, shaped like those of the members.');
    },
    toGraph(graph, members, parameters) {
      const fused = run(() => rule.toGraph?.(graph, members, parameters));
      if (typeof fused === 'string') return fused;
      throw refusal('to be exported, it needs a "toGraph" that returns a value of the graph.');
    },
  };
}
