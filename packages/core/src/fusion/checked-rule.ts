import { messageWithPlace } from '../container/attribute-errors.js';
import type { Provided } from '../container/registry.js';
import { InputError } from '../errors.js';
import type { FusionRule } from '../plugin.js';

/** A third party's rule is held to its contract, and named when it fails. */
export function checkedRule(
  name: string,
  { value: rule, provider }: Provided<FusionRule>,
): Required<FusionRule> {
  const attempt = <T>(work: () => T, isSound: (result: T) => boolean, contract: string): T => {
    if (provider.builtIn) return work();
    const refuse = (fault: string, cause?: unknown) =>
      new InputError(`fusion rule "${name}" of plug-in "${provider.plugin.name}": ${fault}`, { cause });
    let result: T;
    try {
      result = work();
    } catch (cause) {
      throw refuse(messageWithPlace(cause), cause);
    }
    if (isSound(result)) return result;
    throw refuse(contract);
  };
  return {
    fit: (episodes) =>
      attempt(
        () => rule.fit?.(episodes) ?? [],
        (parameters) => Array.isArray(parameters) && parameters.every(Number.isFinite),
        '"fit" must return an array of finite numbers.',
      ),
    fuse: (members, parameters) =>
      attempt(
        () => rule.fuse(members, parameters),
        (fused) =>
          fused?.cols === members[0].scores.cols &&
          fused.data?.length === members[0].scores.data.length &&
          fused.data.every(Number.isFinite),
        '"fuse" must return a matrix of finite numbers, shaped like those of the members.',
      ),
    toGraph: (graph, members, parameters) =>
      attempt(
        () => rule.toGraph?.(graph, members, parameters) as string,
        (fused) => typeof fused === 'string',
        'to be exported, it needs a "toGraph" that returns a value of the graph.',
      ),
  };
}
