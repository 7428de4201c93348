import type { ServeOptions, Server } from '@fewfold/app';
import type { Command } from 'commander';
import { command, integer, names, run } from '../command.js';
import { count, printable } from '../terminal/text.js';

const SIGNALS = ['SIGINT', 'SIGTERM'] as const;

export function serveCommand(): Command {
  const idle = ['config', 'seed', 'fit-seed', 'cache-dir'];
  return withAddress(command('serve', 'put a bundle behind HTTP, with a page to try it on', idle))
    .requiredOption('--bundle <file>', 'the classifier')
    .option('--edit', 'let the page correct answers and change classes, and save them to the bundle')
    .option('--plugin <module>', 'a plug-in that the bundle needs', names)
    .action(({ plugin, ...flags }: ServeOptions & { plugin?: string[] }) =>
      run(
        { ...flags, pluginModules: plugin },
        async (api, options) => closedOnSignal(await api.serve(options)),
        (server) => serverLines(server, flags.bundle),
      ),
    );
}

export function withAddress(command: Command): Command {
  return command
    .option('--port <n>', 'the port, or 0 for any free one (default: 8080)', integer)
    .option('--host <address>', 'the address to listen on, or 0.0.0.0 for all (default: 127.0.0.1)');
}

/** The first signal closes the server, and the process then ends by itself. A second ends it at once. */
export function closedOnSignal<T extends Pick<Server, 'close'>>(server: T): T {
  const stop = (): Promise<void> => {
    for (const signal of SIGNALS) process.off(signal, stop);
    return server.close();
  };
  for (const signal of SIGNALS) process.on(signal, stop);
  return server;
}

function serverLines({ url, editUrl, classes }: Server, bundle: string): string[] {
  return [
    `Serving ${printable(bundle)}, with ${count(classes.length, 'class', 'classes')}, at ${url}`,
    ...(editUrl ? [`To edit it, open ${editUrl}`] : []),
    `Try: curl --data-binary @photo.jpg ${url}/classify`,
  ];
}
