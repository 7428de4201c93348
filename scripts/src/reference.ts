// The two reference pages of the manual, made from the commands' definitions and the configuration's schema.
import type { Command, Option } from 'commander';

/** The parts of JSON Schema that the configuration uses. */
export interface Schema {
  readonly type?: string | readonly string[];
  readonly description?: string;
  readonly default?: unknown;
  readonly const?: unknown;
  readonly enum?: readonly unknown[];
  readonly items?: Schema;
  readonly required?: readonly string[];
  readonly properties?: Readonly<Record<string, Schema>>;
  readonly additionalProperties?: Schema | boolean;
  readonly allOf?: readonly { readonly if: Schema; readonly then: Schema }[];
}

const NOTICE = '<!-- Written by `npm run docs:reference`. Change the code, and run that again. -->';
const KINDS: Readonly<Record<string, string>> = {
  string: 'text',
  integer: 'whole number',
  boolean: '`true`, `false`',
  array: 'list',
};

export function flagsPage({ commands }: Command): string {
  const common = commands[0].options.filter(({ helpGroupHeading }) => helpGroupHeading?.startsWith('Common'));
  const isCommon = (option: Option) =>
    common.some(({ flags, description }) => option.flags === flags && option.description === description);
  const rows = (options: readonly Option[]) =>
    options.map(({ flags, description, argChoices }) => [
      code(flags),
      prose(argChoices ? `${description} (${argChoices.join(', ')})` : description),
    ]);
  const sections = commands.flatMap((command) => {
    const shown = command.options.filter(({ hidden }) => !hidden);
    const own = [
      ...command.registeredArguments.map((each) => [code(each.name()), prose(each.description)]),
      ...rows(shown.filter((option) => !isCommon(option))),
    ];
    const idle = common.filter(({ flags }) => !shown.some((option) => option.flags === flags));
    return [
      `## ${command.name()}`,
      `${code(`fewfold ${command.name()} ${command.usage()}`)}: ${prose(command.description())}.`,
      ...table(['Argument or flag', 'Meaning'], own),
      ...(idle.length > 0 ? [`It has no use for ${idle.map(({ long }) => code(long)).join(', ')}.`] : []),
    ];
  });
  return page('Flags', [
    'This page lists every command and flag, as `fewfold COMMAND --help` does. [Running fewfold](../commands.md) ' +
      'explains output, exit status and the cache.',
    commands.map((command) => `[${command.name()}](#${command.name()})`).join(' · '),
    '## Common flags',
    ...table(['Flag', 'Meaning'], rows(common)),
    ...sections,
  ]);
}

export function keysPage(root: Schema): string {
  const entryOf = (section: string) => root.properties?.[section].additionalProperties as Schema;
  const [encoder, scorer] = [entryOf('encoders'), entryOf('scorers')];
  const types = (scorer.allOf ?? []).flatMap((branch) => [
    `### ${branch.if.properties?.type.const}`,
    ...keyTable(branch.then, (key) => key in (scorer.properties ?? {})),
  ]);
  return page('Configuration keys', [
    'This page lists every key of `adapters.json`. [Configuration](../configuration.md) shows how to write the file.',
    '## The file',
    ...keyTable(root),
    '## Encoders',
    ...keyTable(encoder, (key) => key.startsWith('preprocess.')),
    '## Preprocessing',
    'These are the keys of `preprocess`, in the order in which they apply.',
    ...keyTable(encoder.properties?.preprocess ?? {}),
    '## Scorers',
    'Every scorer takes these keys, and those of its type below.',
    ...keyTable(scorer),
    ...types,
  ]);
}

function keyTable(schema: Schema, isElsewhere = (_: string) => false): string[] {
  const rowsOf = ({ properties = {}, required = [] }: Schema, prefix: string): string[][] =>
    Object.entries(properties).flatMap(([name, each]) => {
      const key = prefix + name;
      if (isElsewhere(key)) return [];
      const fallback = each.default === undefined ? '' : literal(each.default);
      const row = [code(key), valuesOf(each), required.includes(name) ? 'required' : fallback];
      const inner = name === 'preprocess' ? [] : rowsOf(each, `${key}.`);
      return [[...row, prose(each.description ?? '')], ...inner];
    });
  return table(['Key', 'Value', 'Default', 'Meaning'], rowsOf(schema, ''));
}

function valuesOf(schema: Schema): string {
  if (schema.const !== undefined) return literal(schema.const);
  if (schema.enum) return schema.enum.map(literal).join(', ');
  if (schema.items?.enum) return `list of ${valuesOf(schema.items)}`;
  return [schema.type ?? []]
    .flat()
    .map((type) => KINDS[type] ?? type)
    .join(' or ');
}

/** Columns are padded as the formatter pads them, so that it leaves the pages as they are. */
function table(header: readonly string[], rows: readonly (readonly string[])[]): string[] {
  const body = rows.map((cells) => cells.map((cell) => cell.replaceAll('|', '\\|')));
  const widths = header.map((title, i) => Math.max(title.length, ...body.map((cells) => cells[i].length)));
  const line = (cells: readonly string[]) =>
    `| ${cells.map((cell, i) => cell.padEnd(widths[i])).join(' | ')} |`;
  const rule = widths.map((width) => '-'.repeat(width));
  return rows.length > 0 ? [[header, rule, ...body].map(line).join('\n')] : [];
}

const page = (title: string, blocks: readonly string[]) =>
  `${[`# ${title}`, NOTICE, ...blocks].join('\n\n')}\n`;
const code = (text?: string) => `\`${text}\``;
const literal = (value: unknown) => code(typeof value === 'string' ? value : JSON.stringify(value));
const prose = (text: string) => text.replace(/[<*_~]/g, '\\$&');
